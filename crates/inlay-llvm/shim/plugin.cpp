// Extension points, pass pipelines, and the alias analysis that Rust answers.
#include "shim.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include <map>

using namespace llvm;

namespace {

struct Query {
  const MemoryLocation &location;
  AAQueryInfo &info;
};

struct OracleAA : AnalysisInfoMixin<OracleAA> {
  struct Result : AAResultBase {
    const Oracle &oracle;
    explicit Result(const Oracle &oracle) : oracle(oracle) {}
    bool invalidate(Function &, const PreservedAnalyses &, FunctionAnalysisManager::Invalidator &) { return false; }
    using AAResultBase::getModRefInfo;
    ModRefInfo getModRefInfo(const CallBase *call, const MemoryLocation &location, AAQueryInfo &info) {
      Query query{location, info};
      return oracle.answer ? ModRefInfo(oracle.answer(oracle.state, call, &query)) : ModRefInfo::ModRef;
    }
  };
  static inline AnalysisKey Key;
  const Oracle &oracle;
  explicit OracleAA(const Oracle &oracle) : oracle(oracle) {}
  Result run(Function &, FunctionAnalysisManager &) { return Result(oracle); }
};

// The caller's analysis managers have their alias analyses fixed already, so each stage gets its own.
struct Managers {
  LoopAnalysisManager loop_manager;
  FunctionAnalysisManager function_manager;
  CGSCCAnalysisManager scc_manager;
  ModuleAnalysisManager module_manager;
};

struct Session : Managers, Host {
  PassBuilder &builder;
  std::map<std::string, FunctionPassManager> pipelines;
  std::string message;

  Session(Module &module, PassBuilder &builder) : Host{module, function_manager, {}}, builder(builder) {
    functions.registerPass([&] { return OracleAA(oracle); });
    functions.registerPass([&] {
      AAManager analyses = builder.buildDefaultAAPipeline();
      analyses.registerFunctionAnalysis<OracleAA>();
      return analyses;
    });
    builder.registerModuleAnalyses(module_manager);
    builder.registerCGSCCAnalyses(scc_manager);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loop_manager);
    builder.crossRegisterProxies(loop_manager, functions, scc_manager, module_manager);
    forget();
  }

  void forget() {
    functions.clear();
    module_manager.clear();
    module_manager.getResult<FunctionAnalysisManagerModuleProxy>(module);
    module_manager.getResult<ProfileSummaryAnalysis>(module);
  }

  Text say(std::string text) { return StringRef(message = std::move(text)); }
};

using Hook = void (*)(Host *, unsigned stage);

struct HookPass : PassInfoMixin<HookPass> {
  PassBuilder &builder;
  Hook hook;
  unsigned stage;
  HookPass(PassBuilder &builder, Hook hook, unsigned stage) : builder(builder), hook(hook), stage(stage) {}
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    Session session(module, builder);
    hook(&session, stage);
    return PreservedAnalyses::none();
  }
};

} // namespace

extern "C" {

// The stage numbers are those of `Stage` in plugin.rs.
void inlay_register(PassBuilder *builder, Hook hook) {
  auto at = [=](unsigned stage) {
    return [=](ModulePassManager &passes, auto...) { passes.addPass(HookPass(*builder, hook, stage)); };
  };
  builder->registerPipelineStartEPCallback(at(0));
  builder->registerFullLinkTimeOptimizationEarlyEPCallback(at(1));
  builder->registerFullLinkTimeOptimizationLastEPCallback(at(2));
  auto after_thin_link = [=](unsigned stage) {
    return [=](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase phase) {
      if (phase == ThinOrFullLTOPhase::ThinLTOPostLink)
        at(stage)(passes);
    };
  };
  builder->registerPipelineEarlySimplificationEPCallback(after_thin_link(3));
  builder->registerOptimizerLastEPCallback(after_thin_link(4));
  builder->registerPipelineParsingCallback(
      [=](StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement>) {
        return name == "inlay-backend" && (at(5)(passes), true);
      });
}

Module *inlay_module(Host *host) { return &host->module; }
void inlay_fail(Host *host, Text message) { host->module.getContext().emitError(StringRef(message)); }
void inlay_forget_analyses(Host *host) { host->functions.clear(); }
void inlay_set_oracle(Host *host, Oracle oracle) { host->oracle = oracle; }

// These three return an error message, or an empty text.
Text inlay_run_module_passes(Host *host, Text pipeline) {
  auto &session = static_cast<Session &>(*host);
  ModulePassManager passes;
  if (Error error = session.builder.parsePassPipeline(passes, pipeline))
    return session.say(toString(std::move(error)));
  passes.run(session.module, session.module_manager);
  session.forget();
  return StringRef();
}

Text inlay_run_function_passes(Host *host, Function *function, Text pipeline) {
  auto &session = static_cast<Session &>(*host);
  auto [entry, fresh] = session.pipelines.try_emplace(StringRef(pipeline).str());
  if (fresh)
    if (Error error = session.builder.parsePassPipeline(entry->second, pipeline))
      return session.say(toString(std::move(error)));
  entry->second.run(*function, session.functions);
  session.functions.clear();
  return StringRef();
}

Text inlay_verify(Host *host, Function *function) {
  std::string faults;
  raw_string_ostream stream(faults);
  function ? verifyFunction(*function, &stream) : verifyModule(host->module, &stream);
  return static_cast<Session &>(*host).say(faults);
}

const Value *inlay_query_pointer(const Query *query) { return query->location.Ptr; }

bool inlay_query_may_have_tag(const Query *query, MDNode *tag) {
  MemoryLocation tagged;
  tagged.AATags.TBAA = tag;
  return TypeBasedAAResult(false).alias(tagged, query->location, query->info, nullptr) != AliasResult::NoAlias;
}

bool inlay_query_may_alias(const Query *query, const Value *base) {
  return query->info.AAR.alias(MemoryLocation::getBeforeOrAfter(base), query->location, query->info) !=
         AliasResult::NoAlias;
}

bool inlay_query_may_be_errno(const Query *query, const Module *module) {
  return query->info.AAR.aliasErrno(query->location, module) != AliasResult::NoAlias;
}

bool inlay_query_size(const Query *query, uint64_t *size) {
  LocationSize known = query->location.Size;
  if (!known.hasValue() || known.isScalable())
    return false;
  *size = known.getValue();
  return true;
}
}
