// Questions about values, and small edits, that the C interface lacks.
#include "shim.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ProfDataUtils.h"
#include "llvm/IR/RuntimeLibcalls.h"
#include "llvm/IR/ValueHandle.h"

using namespace llvm;

extern "C" {

WeakVH *inlay_handle_new(Value *value) { return new WeakVH(value); }
Value *inlay_handle_get(WeakVH *handle) { return *handle; }
void inlay_handle_delete(WeakVH *handle) { delete handle; }

const Value *inlay_underlying_object(const Value *pointer) { return getUnderlyingObjectAggressive(pointer); }
uint64_t inlay_text_size(Value *pointer) { return GetStringLength(pointer); }
bool inlay_constant_text(Value *pointer, Text *text) {
  StringRef found;
  return getConstantStringInfo(pointer, found) && (*text = found, true);
}
unsigned inlay_argument_index(Argument *argument) { return argument->getArgNo(); }

Value *inlay_strip_offsets(Module *module, Value *pointer, bool in_bounds, int64_t *offset) {
  APInt sum(module->getDataLayout().getIndexTypeSizeInBits(pointer->getType()), 0);
  Value *base = pointer->stripAndAccumulateConstantOffsets(module->getDataLayout(), sum, !in_bounds);
  *offset = sum.getSExtValue();
  return base;
}

uint64_t inlay_known_alignment(Module *module, Value *pointer) {
  return pointer->getPointerAlignment(module->getDataLayout()).value();
}

uint64_t inlay_known_size(Module *module, Value *pointer) {
  bool may_be_null, may_be_freed;
  uint64_t size = pointer->getPointerDereferenceableBytes(module->getDataLayout(), may_be_null, may_be_freed);
  return may_be_null ? 0 : size;
}

bool inlay_call_may_keep(CallBase *call, unsigned index) { return capturesAnyProvenance(call->getCaptureInfo(index)); }

bool inlay_call_may_keep_to_write(CallBase *call, unsigned index) {
  return capturesFullProvenance(call->getCaptureInfo(index));
}

uint64_t inlay_call_argument_alignment(CallBase *call, unsigned index) {
  return call->getParamAlign(index).valueOrOne().value();
}

Constant *inlay_fold(Instruction *inst, Constant **operands, size_t count) {
  return ConstantFoldInstOperands(inst, ArrayRef(operands, count), inst->getDataLayout(), nullptr, false);
}

Constant *inlay_fold_load(LoadInst *load, Constant *pointer) {
  return ConstantFoldLoadFromConstPtr(pointer, load->getType(), load->getDataLayout());
}

bool inlay_may_read(Instruction *inst) { return inst->mayReadFromMemory(); }
bool inlay_may_write(Instruction *inst) { return inst->mayWriteToMemory(); }
bool inlay_may_unwind(Instruction *inst) { return inst->mayThrow(); }
bool inlay_is_atomic(Instruction *inst) { return inst->isAtomic(); }
bool inlay_is_volatile(Instruction *inst) { return inst->isVolatile(); }
bool inlay_is_speculatable(Instruction *inst) { return isSafeToSpeculativelyExecuteWithVariableReplaced(inst); }
bool inlay_always_continues(Instruction *inst) { return isGuaranteedToTransferExecutionToSuccessor(inst); }
bool inlay_comes_before(Instruction *a, Instruction *b) { return a->comesBefore(b); }
bool inlay_is_static_alloca(AllocaInst *alloca) { return alloca->isStaticAlloca(); }
MDNode *inlay_type_tag(Instruction *inst) { return inst->getMetadata(LLVMContext::MD_tbaa); }
bool inlay_has_branch_weights(Instruction *inst) { return hasBranchWeightMD(*inst); }

bool inlay_is_marker(Instruction *inst) {
  auto *intrinsic = dyn_cast<IntrinsicInst>(inst);
  return intrinsic && intrinsic->isAssumeLikeIntrinsic();
}

uint64_t inlay_alloca_size(AllocaInst *alloca) {
  auto size = alloca->getAllocationSize(alloca->getDataLayout());
  return size ? size->getKnownMinValue() : 0;
}

// The ModRefInfo bits for memory reached through arguments, hidden from the module, `errno`, and the rest.
void inlay_call_memory(CallBase *call, uint8_t *bits) {
  MemoryEffects effects = call->getMemoryEffects();
  for (auto place : {IRMemLocation::ArgMem, IRMemLocation::InaccessibleMem, IRMemLocation::ErrnoMem, IRMemLocation::Other})
    *bits++ = uint8_t(effects.getModRef(place));
}

bool inlay_call_only_reads(CallBase *call, unsigned index) { return call->onlyReadsMemory(index); }
bool inlay_call_has(CallBase *call, Text name) { return call->hasFnAttr(Attribute::getAttrKindFromName(name)); }

bool inlay_call_argument_has(CallBase *call, unsigned index, Text name) {
  return call->paramHasAttr(index, Attribute::getAttrKindFromName(name));
}

bool inlay_is_interposable(GlobalValue *global) { return global->isInterposable(); }
bool inlay_is_exact(GlobalValue *global) { return global->hasExactDefinition(); }
bool inlay_is_local(GlobalValue *global) { return global->hasLocalLinkage(); }
bool inlay_is_dso_local(GlobalValue *global) { return global->isDSOLocal(); }
bool inlay_is_address_taken(Function *function) { return function->hasAddressTaken(); }

bool inlay_is_runtime_call(Function *function) {
  return !RTLIB::RuntimeLibcallsInfo::lookupLibcallImplName(function->getName()).empty();
}
bool inlay_block_is_address_taken(BasicBlock *block) { return block->hasAddressTaken(); }

bool inlay_entry_count(Function *function, uint64_t *count) {
  auto profiled = function->getEntryCount();
  *count = profiled ? profiled->getCount() : 0;
  return profiled.has_value();
}

void inlay_set_entry_count(Function *function, uint64_t count) { function->setEntryCount(count); }
void inlay_copy_flags(Instruction *to, Instruction *from) { to->copyIRFlags(from); }

DILocation *inlay_function_location(Function *function) {
  DISubprogram *scope = function->getSubprogram();
  return scope ? DILocation::get(function->getContext(), scope->getLine(), 0, scope) : nullptr;
}

// Fills in the directory, the file and the function's name.
void inlay_location_names(DILocation *location, Text *names) {
  DISubprogram *function = location->getScope()->getSubprogram();
  names[0] = location->getDirectory();
  names[1] = location->getFilename();
  names[2] = function->getLinkageName().empty() ? function->getName() : function->getLinkageName();
}

// A call without a location is invalid in a function that has debug information.
void inlay_position_builder(IRBuilder<> *builder, BasicBlock *block, Instruction *before) {
  BasicBlock::iterator place = before ? before->getIterator() : block->end();
  // Ahead of the debug records too, which a phi must not take over.
  place.setHeadBit(before != nullptr);
  builder->SetInsertPoint(block, place);
  builder->SetCurrentDebugLocation(before ? before->getDebugLoc() : DebugLoc());
  if (DISubprogram *scope = block->getParent()->getSubprogram(); scope && !builder->getCurrentDebugLocation())
    builder->SetCurrentDebugLocation(DILocation::get(block->getContext(), 0, 0, scope));
}

void inlay_unlink(Instruction *inst) {
  BasicBlock *block = inst->getParent();
  inst->removeFromParent();
  // The debug records of a terminator that was replaced must not end up behind the new one.
  block->flushTerminatorDbgRecords();
  inst->dropAllReferences();
}

void inlay_move_before(Instruction *inst, Instruction *before) { inst->moveBefore(before->getIterator()); }
void inlay_drop_assumptions(Instruction *inst) { inst->dropUBImplyingAttrsAndMetadata(); }
void inlay_drop_poison_flags(Instruction *inst) { inst->dropPoisonGeneratingAnnotations(); }
void inlay_phi_remove(PHINode *phi, BasicBlock *from) { phi->removeIncomingValue(from, false); }

void inlay_set_weights(Instruction *inst, uint32_t *weights, size_t count) {
  setBranchWeights(*inst, ArrayRef(weights, count), false);
}

void inlay_copy_call_attributes(CallBase *to, CallBase *from) {
  to->setAttributes(from->getAttributes());
  to->setCallingConv(from->getCallingConv());
}

// Gives a call the convention of its callee, and the attributes that say how values are passed.
void inlay_match_callee(CallBase *call) {
  Function *callee = call->getCalledFunction();
  call->setCallingConv(callee->getCallingConv());
  call->setAttributes(callee->getAttributes().removeFnAttributes(call->getContext()));
}
}
