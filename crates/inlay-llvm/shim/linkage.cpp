// What a module tells the linker: its flags, and the names that must stay.
#include "shim.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

extern "C" {

void inlay_remove_module_flag(Module *module, Text key) {
  NamedMDNode *flags = module->getModuleFlagsMetadata();
  if (!flags)
    return;
  SmallVector<MDNode *> all(flags->operands());
  flags->clearOperands();
  for (MDNode *flag : all)
    if (cast<MDString>(flag->getOperand(1))->getString() != StringRef(key))
      flags->addOperand(flag);
}

void inlay_set_module_flag(Module *module, Text key, uint32_t value) {
  module->setModuleFlag(Module::Error, key, value);
}

bool inlay_emits_debug_info(Module *module) { return !module->debug_compile_units().empty(); }

bool inlay_has_symbol(Module *module, Text name) { return module->getNamedValue(name); }

void inlay_keep_symbol(Module *module, Text name) {
  if (GlobalValue *symbol = module->getNamedValue(name))
    appendToCompilerUsed(*module, symbol);
}
}
