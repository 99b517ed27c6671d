#include "device/cpu/worker/jit.h"

#include <llvm-c/Core.h>

#include "core/error.h"

namespace texscope::cpu {
namespace {

void require_llvm(LLVMErrorRef error) {
    if (error == nullptr) return;
    const std::unique_ptr<char, void (*)(char*)> text(LLVMGetErrorMessage(error),
                                                      LLVMDisposeErrorMessage);
    throw SystemError(text.get());
}

}  // namespace

Jit::Jit(std::string_view object) {
    require_llvm(LLVMOrcCreateLLJIT(&jit_, nullptr));
    LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit_);
    // For an instruction that the processor lacks, such as FMA, the code calls the C library.
    LLVMOrcDefinitionGeneratorRef process = nullptr;
    require_llvm(
        LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&process, 0, nullptr, nullptr));
    LLVMOrcJITDylibAddGenerator(library, process);
    require_llvm(LLVMOrcLLJITAddObjectFile(
        jit_, library,
        LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "kernel")));
    const auto address_of = [&](const char* name) {
        LLVMOrcExecutorAddress address = 0;
        require_llvm(LLVMOrcLLJITLookup(jit_, &address, name));
        return address;
    };
    code_ = {reinterpret_cast<RunFrame>(address_of("texscope_run")),
             reinterpret_cast<const ModuleInfo*>(address_of("texscope_module"))};
}

Jit::~Jit() { LLVMConsumeError(LLVMOrcDisposeLLJIT(jit_)); }

}  // namespace texscope::cpu
