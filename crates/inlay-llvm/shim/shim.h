// The shim forwards to the parts of LLVM that have no C interface. It decides nothing.
#pragma once
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PassManager.h"

// Rust reads a StringRef through this layout.
struct Text {
  const char *data;
  size_t size;
  Text(llvm::StringRef text) : data(text.data()), size(text.size()) {}
  operator llvm::StringRef() const { return {data, size}; }
};

// Rust's answer to what a call does to a location, as the bits of a ModRefInfo.
struct Oracle {
  const void *state = nullptr;
  uint8_t (*answer)(const void *state, const llvm::CallBase *, const void *query) = nullptr;
};

// What the Rust `Module` points to.
struct Host {
  llvm::Module &module;
  llvm::FunctionAnalysisManager &functions;
  Oracle oracle;

  template <class Analysis> typename Analysis::Result &get(llvm::Function *function) {
    return functions.getResult<Analysis>(*function);
  }
};
