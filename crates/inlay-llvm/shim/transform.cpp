// LLVM's utilities for cloning, inlining and repairing SSA form.
#include "shim.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

extern "C" {

BasicBlock *inlay_split_block(Instruction *at) { return at->getParent()->splitBasicBlock(at); }
void inlay_remove_unreachable(Function *function) { removeUnreachableBlocks(*function); }
void inlay_add_constructor(Function *function, int priority) { appendToGlobalCtors(*function->getParent(), function, priority); }

// Each copy has its original's instructions, one for one.
void inlay_clone_blocks(BasicBlock **blocks, size_t count, BasicBlock **copies) {
  ValueToValueMapTy map;
  for (size_t i = 0; i < count; i++)
    map[blocks[i]] = copies[i] = CloneBasicBlock(blocks[i], map, "", blocks[i]->getParent());
  remapInstructionsInBlocks(ArrayRef(copies, count), map);
}

void inlay_renew_scopes(BasicBlock **blocks, size_t count) {
  SmallVector<MDNode *> scopes;
  identifyNoAliasScopesToClone(ArrayRef(blocks, count), scopes);
  cloneAndAdaptNoAliasScopes(scopes, ArrayRef(blocks, count), blocks[0]->getContext(), "");
}

// `type` starts with the original's parameters. The copy has its blocks and instructions, one for one.
Function *inlay_clone_function(Function *original, FunctionType *type, Text name) {
  Function *copy = Function::Create(type, original->getLinkage(), StringRef(name), original->getParent());
  ValueToValueMapTy map;
  for (Argument &argument : original->args())
    map[&argument] = copy->getArg(argument.getArgNo());
  SmallVector<ReturnInst *> returns;
  CloneFunctionInto(copy, original, map, CloneFunctionChangeType::LocalChangesOnly, returns);
  copy->setComdat(nullptr);
  copy->setLinkage(GlobalValue::InternalLinkage);
  copy->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return copy;
}

// Makes each use of one of `values` see whichever of them was defined last. `values[i]` is defined in `blocks[i]`.
void inlay_merge_definitions(Value **values, BasicBlock **blocks, size_t count) {
  SSAUpdater updater;
  updater.Initialize(values[0]->getType(), "");
  SmallVector<Use *> uses;
  for (size_t i = 0; i < count; i++) {
    updater.AddAvailableValue(blocks[i], values[i]);
    if (auto *definition = dyn_cast<Instruction>(values[i]); definition && definition->getParent() == blocks[i])
      for (Use &use : definition->uses())
        if (auto *user = cast<Instruction>(use.getUser()); isa<PHINode>(user) || user->getParent() != blocks[i])
          uses.push_back(&use);
  }
  for (Use *use : uses)
    updater.RewriteUse(*use);
  for (size_t i = 0; i < count; i++)
    if (auto *definition = dyn_cast<Instruction>(values[i]); definition && definition->getParent() == blocks[i])
      updater.UpdateDebugValues(definition);
}

void inlay_promote_allocas(AllocaInst **allocas, size_t count) {
  DominatorTree dominators(*allocas[0]->getFunction());
  PromoteMemToReg(ArrayRef(allocas, count), dominators);
}

bool inlay_inline(Host *host, CallBase *call) {
  InlineFunctionInfo info;
  std::optional<ProfileSummaryInfo> summary;
  if (call->getCaller()->hasProfileData()) {
    info.PSI = &summary.emplace(host->module);
    info.CallerBFI = &host->get<BlockFrequencyAnalysis>(call->getCaller());
    info.CalleeBFI = &host->get<BlockFrequencyAnalysis>(call->getCalledFunction());
  }
  return InlineFunction(*call, info, true, &host->get<AAManager>(call->getCalledFunction())).isSuccess();
}

bool inlay_can_promote_call(CallBase *call, Function *target) { return isLegalToPromote(*call, target); }
CallBase *inlay_promote_call(CallBase *call, Function *target) { return &promoteCallWithIfThenElse(*call, target); }
}
