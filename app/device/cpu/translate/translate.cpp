#include "device/cpu/translate/translate.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <memory>

#include "device/cpu/translate/function_code.h"

namespace texscope::cpu {
namespace {

/// For each thread, as on a GPU.
constexpr u64 most_local_bytes = 512 << 10;
/// What a thread gets beyond its functions' own needs if they can recurse. A GPU's default is 1
/// KiB.
constexpr u64 recursion_bytes = 64 << 10;

using LlvmText = std::unique_ptr<char, void (*)(char*)>;

LLVMTargetMachineRef host_machine = nullptr;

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

FunctionInfo describe(const FunctionFacts& function, u32 first_block) {
    std::size_t words = 0;
    for_each_call(function, [&](const ptx::Instruction& call) {
        words = std::max(words, call.operands[0].parts.size() + call.operands[2].parts.size());
    });
    return {first_block, function.plan.frame_bytes,
            static_cast<u32>(function.plan.frame_bytes + sizeof(Frame) + words * sizeof(Row)),
            static_cast<u32>(local_bytes_of(function))};
}

void add_module_info(Ir& ir, const ModuleInfo& info, const std::vector<FunctionInfo>& functions) {
    std::string bytes(reinterpret_cast<const char*>(&info), sizeof info);
    bytes.append(reinterpret_cast<const char*>(functions.data()),
                 functions.size() * sizeof(FunctionInfo));
    LLVMValueRef contents = LLVMConstStringInContext(ir.context(), bytes.data(),
                                                     static_cast<unsigned>(bytes.size()), 1);
    LLVMValueRef global = LLVMAddGlobal(ir.module(), LLVMTypeOf(contents), "texscope_module");
    LLVMSetInitializer(global, contents);
    LLVMSetGlobalConstant(global, 1);
    LLVMSetAlignment(global, alignof(ModuleInfo));
}

void add_entry_point(Ir& ir, const std::vector<LLVMValueRef>& chunks) {
    LLVMValueRef entry = add_frame_function(ir, "texscope_run");
    LLVMValueRef arguments[] = {LLVMGetParam(entry, 0), LLVMGetParam(entry, 1)};
    LLVMBasicBlockRef start = ir.new_block(entry);
    LLVMValueRef choice = nullptr;
    for (u32 index = 0; LLVMValueRef chunk : chunks) {
        LLVMBasicBlockRef block = ir.new_block(entry);
        if (choice == nullptr) {
            ir.continue_in(start);
            const Value number =
                ir.load({ir, arguments[1]}, offsetof(Frame, block), 32) >> chunk_shift;
            choice = LLVMBuildSwitch(ir.builder(), number.ref(), block,
                                     static_cast<unsigned>(chunks.size()));
        }
        LLVMAddCase(choice, ir.word(index++).ref(), block);
        ir.continue_in(block);
        LLVMValueRef action =
            LLVMBuildCall2(ir.builder(), LLVMGlobalGetValueType(chunk), chunk, arguments, 2, "");
        LLVMSetTailCall(action, 1);
        LLVMBuildRet(ir.builder(), action);
    }
}

std::string machine_code(Ir& ir) {
    LLVMSetTarget(ir.module(),
                  LlvmText(LLVMGetTargetMachineTriple(host_machine), LLVMDisposeMessage).get());
    char* complaint = nullptr;
    LLVMMemoryBufferRef object = nullptr;
    const bool has_failed =
        LLVMVerifyModule(ir.module(), LLVMReturnStatusAction, nullptr) != 0 ||
        LLVMTargetMachineEmitToMemoryBuffer(host_machine, ir.module(), LLVMObjectFile, &complaint,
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
    const LlvmText triple(LLVMGetDefaultTargetTriple(), LLVMDisposeMessage);
    const LlvmText processor(LLVMGetHostCPUName(), LLVMDisposeMessage);
    const LlvmText features(LLVMGetHostCPUFeatures(), LLVMDisposeMessage);
    LLVMTargetRef target = nullptr;
    char* why = nullptr;
    if (LLVMGetTargetFromTriple(triple.get(), &target, &why) != 0) throw SystemError(why);
    host_machine =
        LLVMCreateTargetMachine(target, triple.get(), processor.get(), features.get(),
                                getenv("TS_O") ? LLVMCodeGenLevelLess : LLVMCodeGenLevelNone,
                                LLVMRelocPIC, LLVMCodeModelSmall);
}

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

    Ir ir;
    std::vector<LLVMValueRef> chunks;
    std::vector<FunctionInfo> described(module.functions.size(), {no_block});
    for (const FunctionFacts& function : functions)
        described[&function.source - module.functions.data()] =
            describe(function, emit_function(ir, facts, function, chunks));
    add_entry_point(ir, chunks);
    add_module_info(ir, info, described);
    return machine_code(ir);
}

}  // namespace texscope::cpu
