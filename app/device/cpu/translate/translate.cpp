#include "device/cpu/translate/translate.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#include <algorithm>
#include <deque>
#include <exception>
#include <memory>

#include "device/cpu/translate/chunk.h"
#include "platform/channel.h"

namespace texscope::cpu {
namespace {

/// For each thread, as on a GPU.
constexpr u64 most_local_bytes = 512 << 10;
/// What a thread gets beyond its functions' own needs if they can recurse. A GPU's default is 1
/// KiB.
constexpr u64 recursion_bytes = 64 << 10;

using LlvmText = std::unique_ptr<char, void (*)(char*)>;

FunctionFacts analyse(const ptx::Module& module, const ptx::Function& function) {
    FunctionFacts facts{function, lower(module, function)};
    facts.graph = build_flow_graph(facts.lowered);
    order_blocks(facts.graph);
    facts.plan = plan_registers(facts.graph, [&](const Step& step) {
        return step.phase == Phase::result || step.instruction.is("atom call") ||
               std::ranges::any_of(step.instruction.read_names(), [&](const std::string& name) {
                   return is_lane_dependent_name(facts.lowered, name);
               });
    });
    return facts;
}

template <class Visit>
void for_each_call(const FunctionFacts& function, const Visit& visit) {
    for (const ptx::Statement& statement : function.lowered.body) {
        if (statement.is("call")) visit(statement.instruction);
    }
}

u64 local_bytes_of(const FunctionFacts& function) {
    return (function.lowered.local_bytes + 63) / 64 * 64;
}

/// Enough for every function to be active at once.
u32 choose_local_stride(const std::deque<FunctionFacts>& functions) {
    u64 bytes = 0;
    bool may_recurse = false;
    for (const FunctionFacts& function : functions) {
        bytes += local_bytes_of(function);
        for_each_call(function, [&](const ptx::Instruction& call) {
            may_recurse = may_recurse || (!call.has("native") && !function.source.is_kernel);
        });
    }
    if (bytes > most_local_bytes)
        throw ptx::PtxError("a thread has more than the 512 KiB of local memory that a GPU allows");
    // An odd number of cache lines keeps the lanes from sharing the cache's sets.
    return bytes == 0 ? 0 : static_cast<u32>(bytes + (may_recurse ? recursion_bytes : 0)) | 64;
}

FunctionInfo describe(const FunctionFacts& function) {
    std::size_t words = 0;
    for_each_call(function, [&](const ptx::Instruction& call) {
        words = std::max(words, call.operands[0].parts.size() + call.operands[2].parts.size());
    });
    return {function.block_numbers[0], function.plan.frame_bytes,
            static_cast<u32>(function.plan.frame_bytes + sizeof(Frame) + words * sizeof(Row)),
            static_cast<u32>(local_bytes_of(function))};
}

using Machine = std::unique_ptr<LLVMOpaqueTargetMachine, void (*)(LLVMTargetMachineRef)>;

Machine host_machine() {
    const LlvmText triple(LLVMGetDefaultTargetTriple(), LLVMDisposeMessage);
    const LlvmText processor(LLVMGetHostCPUName(), LLVMDisposeMessage);
    const LlvmText features(LLVMGetHostCPUFeatures(), LLVMDisposeMessage);
    LLVMTargetRef target = nullptr;
    char* why = nullptr;
    if (LLVMGetTargetFromTriple(triple.get(), &target, &why) != 0) throw SystemError(why);
    // PTX is optimised already: LLVM's higher levels double the time, and the code runs no faster.
    return {LLVMCreateTargetMachine(target, triple.get(), processor.get(), features.get(),
                                    LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelSmall),
            LLVMDisposeTargetMachine};
}

std::string machine_code(const ModuleFacts& module, const Chunk& chunk, const std::string& name) {
    thread_local const Machine machine = host_machine();
    Ir ir;
    emit_chunk(ir, module, chunk, name);
    LLVMSetTarget(ir.module(),
                  LlvmText(LLVMGetTargetMachineTriple(machine.get()), LLVMDisposeMessage).get());
    char* complaint = nullptr;
    LLVMMemoryBufferRef object = nullptr;
    const bool has_failed =
        LLVMVerifyModule(ir.module(), LLVMReturnStatusAction, nullptr) != 0 ||
        LLVMTargetMachineEmitToMemoryBuffer(machine.get(), ir.module(), LLVMObjectFile, &complaint,
                                            &object) != 0;
    const LlvmText why(complaint, LLVMDisposeMessage);
    if (has_failed)
        throw ptx::PtxError(why ? why.get() : "its instructions do not fit their operands");
    std::string bytes(LLVMGetBufferStart(object), LLVMGetBufferSize(object));
    LLVMDisposeMemoryBuffer(object);
    return bytes;
}

}  // namespace

void start_llvm() {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
}

std::string chunk_name(std::size_t index) { return "texscope_chunk" + std::to_string(index); }

std::string translate_module(const ptx::Module& module) {
    ModuleFacts facts{module, ptx::lay_out_data(module)};
    ModuleInfo info{static_cast<u32>(module.functions.size()), no_block};
    std::deque<FunctionFacts> functions;
    for (const ptx::Function& function : module.functions) {
        if (!function.is_defined) continue;
        for_each_call(functions.emplace_back(analyse(module, function)),
                      [&](const ptx::Instruction& call) {
                          if (call.operands[1].text == "texscope_enter_block")
                              info.has_block_records = 1;
                      });
        if (!function.is_kernel) continue;
        info.kernel = static_cast<u32>(&function - module.functions.data());
        for (const ptx::Variable& parameter : function.parameters)
            facts.argument_offsets[parameter.name] =
                ptx::append_aligned(facts.argument_bytes, parameter);
    }
    if (info.kernel == no_block) throw ptx::PtxError("there is no kernel");
    info.local_stride = facts.local_stride = choose_local_stride(functions);

    std::vector<Chunk> chunks;
    std::vector<FunctionInfo> described(module.functions.size(), {no_block});
    for (FunctionFacts& function : functions) {
        cut_into_chunks(function, chunks);
        described[&function.source - module.functions.data()] = describe(function);
    }
    std::vector<std::string> objects(chunks.size());
    std::vector<std::exception_ptr> failures(chunks.size());
#pragma omp parallel for schedule(dynamic) if (chunks.size() > 1)
    for (std::size_t i = 0; i < chunks.size(); ++i) {
        try {
            objects[i] = machine_code(facts, chunks[i], chunk_name(i));
        } catch (...) {
            failures[i] = std::current_exception();
        }
    }
    Message code;
    code.put(info);
    for (const FunctionInfo& function : described) code.put(function);
    for (std::size_t i = 0; i < chunks.size(); ++i) {
        if (failures[i]) std::rethrow_exception(failures[i]);
        code.put_bytes(objects[i].data(), objects[i].size());
    }
    return code.bytes();
}

}  // namespace texscope::cpu
