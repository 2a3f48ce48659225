// One job of distributed ThinLTO, configured as lld configures its own.
#include "shim.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/LTO/LTOBackend.h"
#include "llvm/Support/Caching.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

// `BackendJob` in backend.rs.
struct Job {
  Text input, index, output, plugin;
};

static lto::Config configure(const Job &job, LLVMContext &host) {
  lto::Config config;
  config.Options = codegen::InitTargetOptionsFromCodeGenFlags(Triple());
  config.RelocModel = codegen::getExplicitRelocModel();
  config.CodeModel = codegen::getExplicitCodeModel();
  config.CPU = codegen::getCPUStr();
  config.MAttrs = codegen::getMAttrs();
  config.OptLevel = 3;
  config.CGOptLevel = CodeGenOptLevel::Aggressive;
  config.PTO.LoopVectorization = config.PTO.SLPVectorization = true;
  config.PassPlugins.emplace_back(StringRef(job.plugin));
  config.DiagHandler = [&host](const DiagnosticInfo &diagnostic) { host.diagnose(diagnostic); };
  return config;
}

static Error run(const Job &job, LLVMContext &host) {
  lto::Config config = configure(job, host);
  lto::LTOLLVMContext context(config);
  auto index = getModuleSummaryIndexForFile(job.index);
  if (!index)
    return createFileError(StringRef(job.index), index.takeError());
  auto bytes = MemoryBuffer::getFile(StringRef(job.input));
  if (!bytes)
    return createFileError(StringRef(job.input), bytes.getError());
  auto bitcode = lto::findThinLTOModule(**bytes);
  auto module = bitcode ? bitcode->parseModule(context) : bitcode.takeError();
  if (!module)
    return createFileError(StringRef(job.input), module.takeError());

  FunctionImporter::ImportIDTable ids;
  FunctionImporter::ImportMapTy imports(ids);
  if (!lto::initImportList(**module, **index, imports))
    return createStringError("the index does not fit the module");
  DenseMap<StringRef, GVSummaryMapTy> defined;
  (*index)->collectDefinedGVSummariesPerModule(defined);
  auto open = [&](unsigned, const Twine &) -> Expected<std::unique_ptr<CachedFileStream>> {
    std::error_code error;
    auto stream = std::make_unique<raw_fd_ostream>(job.output, error);
    if (error)
      return createFileError(StringRef(job.output), error);
    return std::make_unique<CachedFileStream>(std::move(stream));
  };
  return lto::thinBackend(config, 0, open, **module, **index, imports, defined[(*module)->getModuleIdentifier()],
                          /*ModuleMap=*/nullptr, /*CodeGenOnly=*/false);
}

extern "C" void inlay_run_backend(Module *host, const Job *job) {
  if (Error error = run(*job, host->getContext()))
    host->getContext().emitError(toString(std::move(error)));
}
