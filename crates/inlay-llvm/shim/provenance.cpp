// Which files code came from, and notes that travel from a compile to the link.
#include "shim.h"
#include "llvm/IR/DebugInfoMetadata.h"

using namespace llvm;

extern "C" {

// Fills in the directory and the name of the compiled file, and the MD5 of the location's own file. Returns the
// line of its function.
unsigned inlay_location_origin(DILocation *location, Text *texts) {
  DISubprogram *function = location->getScope()->getSubprogram();
  if (DICompileUnit *unit = function->getUnit()) {
    texts[0] = unit->getDirectory();
    texts[1] = unit->getFilename();
  }
  if (DIFile *file = location->getFile())
    if (auto checksum = file->getChecksum(); checksum && checksum->Kind == DIFile::CSK_MD5)
      texts[2] = checksum->Value;
  return function->getLine();
}

void inlay_add_note(Module *module, Text key, Text note) {
  LLVMContext &context = module->getContext();
  module->getOrInsertNamedMetadata(key)->addOperand(MDNode::get(context, MDString::get(context, StringRef(note))));
}

bool inlay_note(Module *module, Text key, size_t index, Text *note) {
  NamedMDNode *notes = module->getNamedMetadata(key);
  if (!notes || index >= notes->getNumOperands())
    return false;
  *note = cast<MDString>(notes->getOperand(index)->getOperand(0))->getString();
  return true;
}

void inlay_remove_notes(Module *module, Text key) {
  if (NamedMDNode *notes = module->getNamedMetadata(key))
    notes->eraseFromParent();
}

void inlay_remove_loop_metadata(Instruction *inst) { inst->setMetadata(LLVMContext::MD_loop, nullptr); }
bool inlay_holds_floats(Type *type) { return type->isFPOrFPVectorTy(); }
}
