#include "device/cpu/worker/jit.h"

#include <llvm-c/Core.h>

#include "core/error.h"
#include "device/cpu/translate/translate.h"
#include "platform/channel.h"

namespace texscope::cpu {
namespace {

void require_llvm(LLVMErrorRef error) {
    if (error == nullptr) return;
    const std::unique_ptr<char, void (*)(char*)> text(LLVMGetErrorMessage(error),
                                                      LLVMDisposeErrorMessage);
    throw SystemError(text.get());
}

}  // namespace

Jit::Jit(std::string_view translation) {
    require_llvm(LLVMOrcCreateLLJIT(&jit_, nullptr));
    LLVMOrcJITDylibRef library = LLVMOrcLLJITGetMainJITDylib(jit_);
    // For an instruction that the processor lacks, such as FMA, the code calls the C library.
    LLVMOrcDefinitionGeneratorRef process = nullptr;
    require_llvm(
        LLVMOrcCreateDynamicLibrarySearchGeneratorForProcess(&process, 0, nullptr, nullptr));
    LLVMOrcJITDylibAddGenerator(library, process);
    Message parts{std::string(translation)};
    code_ = {parts.take<ModuleInfo>()};
    while (code_.functions.size() < code_.function_count)
        code_.functions.push_back(parts.take<FunctionInfo>());
    for (std::string_view object; !(object = parts.take_bytes()).empty();) {
        require_llvm(LLVMOrcLLJITAddObjectFile(
            jit_, library,
            LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "chunk")));
        LLVMOrcExecutorAddress address = 0;
        require_llvm(LLVMOrcLLJITLookup(jit_, &address, chunk_name(code_.chunks.size()).c_str()));
        code_.chunks.push_back(reinterpret_cast<RunFrame>(address));
    }
}

Jit::~Jit() { LLVMConsumeError(LLVMOrcDisposeLLJIT(jit_)); }

}  // namespace texscope::cpu
