// Loads what translate_module has made into this process, through LLVM's ORC.
#pragma once

#include <llvm-c/LLJIT.h>

#include <string_view>

#include "device/cpu/abi.h"

namespace texscope::cpu {

class Jit {
  public:
    /// Throws SystemError.
    explicit Jit(std::string_view translation);
    Jit(const Jit&) = delete;
    Jit& operator=(const Jit&) = delete;
    ~Jit();

    const LoadedCode& code() const { return code_; }

  private:
    LLVMOrcLLJITRef jit_ = nullptr;
    LoadedCode code_;
};

}  // namespace texscope::cpu
