// Loops, dominators, frequencies, aliasing, scalar evolution and inline costs.
#include "shim.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/Analysis/Loads.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

extern "C" {

bool inlay_dominates(Host *host, BasicBlock *a, BasicBlock *b) {
  return host->get<DominatorTreeAnalysis>(a->getParent()).dominates(a, b);
}

BasicBlock *inlay_dominator(Host *host, BasicBlock *block) {
  DomTreeNode *node = host->get<DominatorTreeAnalysis>(block->getParent()).getNode(block);
  return node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
}

Loop *inlay_loop_of(Host *host, BasicBlock *block) {
  return host->get<LoopAnalysis>(block->getParent()).getLoopFor(block);
}

BasicBlock *inlay_loop_header(Loop *loop) { return loop->getHeader(); }
BasicBlock *inlay_loop_preheader(Loop *loop) { return loop->getLoopPreheader(); }
BasicBlock *inlay_loop_latch(Loop *loop) { return loop->getLoopLatch(); }
Loop *inlay_loop_parent(Loop *loop) { return loop->getParentLoop(); }
bool inlay_loop_is_innermost(Loop *loop) { return loop->isInnermost(); }
bool inlay_loop_contains(Loop *loop, BasicBlock *block) { return loop->contains(block); }
bool inlay_loop_asks_for_vectors(Loop *loop) { return hasVectorizeTransformation(loop) & TM_Enable; }
DILocation *inlay_loop_location(Loop *loop) { return loop->getStartLoc().get(); }

double inlay_block_frequency(Host *host, BasicBlock *block) {
  auto &frequencies = host->get<BlockFrequencyAnalysis>(block->getParent());
  return double(frequencies.getBlockFreq(block).getFrequency()) / frequencies.getEntryFreq().getFrequency();
}

double inlay_edge_probability(Host *host, BasicBlock *block, unsigned successor) {
  auto probability = host->get<BranchProbabilityAnalysis>(block->getParent()).getEdgeProbability(block, successor);
  return double(probability.getNumerator()) / probability.getDenominator();
}

uint8_t inlay_mod_ref(Host *host, Instruction *inst, Value *place, bool is_access, bool use_types) {
  auto location = is_access ? MemoryLocation::get(cast<Instruction>(place)) : MemoryLocation::getBeforeOrAfter(place);
  if (!use_types)
    location.AATags = AAMDNodes();
  location.AATags.Scope = location.AATags.NoAlias = nullptr;
  BatchAAResults aliasing(host->get<AAManager>(inst->getFunction()));
  aliasing.enableCrossIterationMode();
  return uint8_t(aliasing.getModRefInfo(inst, location));
}

bool inlay_is_dereferenceable(Host *host, Value *pointer, uint64_t size, Instruction *at) {
  Function *function = at->getFunction();
  const DataLayout &layout = function->getDataLayout();
  return isDereferenceableAndAlignedPointer(pointer, Align(1), APInt(layout.getIndexSizeInBits(0), size), layout, at,
                                            &host->get<AssumptionAnalysis>(function),
                                            &host->get<DominatorTreeAnalysis>(function));
}

bool inlay_is_library_call(Host *host, CallBase *call) {
  LibFunc known;
  auto &library = host->get<TargetLibraryAnalysis>(call->getFunction());
  return library.getLibFunc(*call, known) && library.has(known);
}

// Why the call cannot be inlined, or an empty text.
Text inlay_inline_obstacle(Host *host, CallBase *call) {
  Function *callee = call->getCalledFunction();
  auto library = [&](Function &function) -> const TargetLibraryInfo & {
    return host->get<TargetLibraryAnalysis>(&function);
  };
  auto decision = getAttributeBasedInliningDecision(*call, callee, host->get<TargetIRAnalysis>(callee), library);
  InlineResult result = decision ? *decision : isInlineViable(*callee);
  return result.isSuccess() ? StringRef() : StringRef(result.getFailureReason());
}

ScalarEvolution *inlay_evolution(Host *host, Function *function) {
  return &host->get<ScalarEvolutionAnalysis>(function);
}

const SCEV *inlay_scev_of(ScalarEvolution *evolution, Value *value) {
  return evolution->isSCEVable(value->getType()) ? evolution->getSCEV(value) : nullptr;
}

const SCEV *inlay_scev_most_backedges(ScalarEvolution *evolution, Loop *loop) {
  const SCEV *count = evolution->getSymbolicMaxBackedgeTakenCount(loop);
  return isa<SCEVCouldNotCompute>(count) ? nullptr : count;
}

bool inlay_scev_is_invariant(ScalarEvolution *evolution, const SCEV *expression, Loop *loop) {
  return evolution->isLoopInvariant(expression, loop);
}

const Loop *inlay_scev_recurrence(const SCEV *expression, const SCEV **start, const SCEV **step) {
  auto *recurrence = dyn_cast<SCEVAddRecExpr>(expression);
  if (!recurrence || !recurrence->isAffine())
    return nullptr;
  *start = recurrence->getStart();
  *step = recurrence->getOperand(1);
  return recurrence->getLoop();
}

const SCEV *inlay_scev_base(ScalarEvolution *evolution, const SCEV *pointer, const SCEV **offset) {
  *offset = evolution->removePointerBase(pointer);
  return evolution->getPointerBase(pointer);
}

bool inlay_scev_range(ScalarEvolution *evolution, const SCEV *expression, int64_t *least, int64_t *most) {
  ConstantRange range = evolution->getSignedRange(expression);
  if (range.getBitWidth() > 64 || range.isEmptySet())
    return false;
  *least = range.getSignedMin().getSExtValue();
  *most = range.getSignedMax().getSExtValue();
  return true;
}

// 1 if the comparison can only turn from false to true, -1 for the reverse, or 0.
int inlay_scev_monotonic(ScalarEvolution *evolution, const SCEV *left, unsigned predicate) {
  auto *recurrence = dyn_cast<SCEVAddRecExpr>(left);
  if (!recurrence)
    return 0;
  auto type = evolution->getMonotonicPredicateType(recurrence, CmpInst::Predicate(predicate));
  return !type ? 0 : *type == ScalarEvolution::MonotonicallyIncreasing ? 1 : -1;
}

bool inlay_scev_can_expand(ScalarEvolution *evolution, const SCEV *expression, Instruction *at) {
  return SCEVExpander(*evolution, "").isSafeToExpandAt(expression, at);
}

Value *inlay_scev_expand(ScalarEvolution *evolution, const SCEV *expression, Instruction *at) {
  return SCEVExpander(*evolution, "", false).expandCodeFor(expression, nullptr, at);
}
}
