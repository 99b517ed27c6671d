// Launching kernels in the worker, and what a program can ask about them.
#include <fmt/format.h>

#include <cstring>

#include "compile/backend/toolchain.h"
#include "device/printf_text.h"
#include "runtime/driver/graph.h"

namespace texscope::runtime {
namespace {

/// About what a GPU's buffer holds.
constexpr u32 most_printed_calls = 8192;
constexpr double no_time_limit = 1e6;

std::string packed_arguments(const Function& function, void** arguments, void** extra) {
    std::string bytes(function.kernel.argument_bytes, '\0');
    require(bytes.empty() || (arguments != nullptr) != (extra != nullptr));
    for (std::size_t i = 0; arguments != nullptr && i < function.argument_sizes.size(); ++i)
        std::memcpy(&bytes[function.kernel.argument_offsets[i]],
                    &out(static_cast<char*>(arguments[i])), function.argument_sizes[i]);
    const char* buffer = nullptr;
    std::size_t size = 0;
    for (void** key = extra; key != nullptr && *key != CU_LAUNCH_PARAM_END; key += 2) {
        if (*key == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<const char*>(key[1]);
        if (*key == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const std::size_t*>(key[1]);
    }
    if (buffer != nullptr) std::memcpy(bytes.data(), buffer, std::min(size, bytes.size()));
    return bytes;
}

void translate(Function& function) {
    CompilerOutput output = translate_for_cpu(function.ptx);
    const std::size_t tab = std::min(output.messages.find('\t'), output.messages.size());
    if (output.binary.empty())
        stop_program(fmt::format("the CPU device cannot run {}: {} {}", demangled(function.name),
                                 demangled(output.messages.substr(0, tab)),
                                 trim(output.messages.substr(tab))));
    function.machine_code = std::move(output.binary);
}

/// What a kernel's malloc hands out. Its size is fixed at the first use.
std::pair<u64, u64> heap_range() {
    static const u64 bytes = current_context().limits[CU_LIMIT_MALLOC_HEAP_SIZE];
    static const Block& block = *new Block(bytes, false);
    return {block.address(), bytes};
}

u64 grid_workspace() {
    static const Block& block = *new Block(sizeof(u64), false);
    return block.address();
}

void run_in_worker(const KernelStep& step, const cpu::LaunchRequest& request,
                   BorrowedCopies& borrowed) {
    static std::mutex one_at_a_time;
    const std::lock_guard turn(one_at_a_time);
    cpu::WorkerClient& worker = machine().worker;
    if (machine().fault != 0) return;
    try {
        borrowed.copy_in();
        worker.launch({step.function->number, step.function->machine_code, false}, request,
                      step.arguments, no_time_limit);
        borrowed.copy_out();
    } catch (const KernelFault& fault) {
        const std::string text =
            fmt::format("in {}, {}", demangled(step.function->name), fault.what());
        // A GPU's driver prints this too.
        worker.fault_result() == CUDA_ERROR_ASSERT ? fmt::print(stderr, "{}\n", text) : note(text);
        machine().fault = worker.fault_result();
    } catch (const Error& error) {
        stop_program(error.what());
    }
    LaunchSummary summary = worker.take_summary();
    std::ranges::stable_sort(summary.printed, {},
                             [](const PrintfCall& call) { return call.thread / cpu::warp_size; });
    const std::lock_guard lock(driver_mutex());
    for (const PrintfCall& call : summary.printed) add_printed(printf_text(call));
}

}  // namespace

KernelStep make_kernel_step(CUfunction handle, const LaunchShape& shape, void** arguments,
                            void** extra, bool is_cooperative) {
    const std::shared_ptr<Function>& function = functions().shared(handle);
    const auto& [grid, block, shared_bytes] = shape;
    require(grid.x - 1 < 0x7fffffff && grid.y - 1 < 65535 && grid.z - 1 < 65535);
    require(block.x - 1 < 1024 && block.y - 1 < 1024 && block.z - 1 < 64 &&
            block.volume() <= function->kernel.most_threads);
    require(shared_bytes <= function->most_dynamic_shared_bytes);
    require(!is_cooperative || grid.volume() <= u64{1} * multiprocessors() *
                                                    blocks_on_a_multiprocessor(block.volume()),
            CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE);
    return {function, shape, packed_arguments(*function, arguments, extra), is_cooperative};
}

std::function<void()> plan_launch(const KernelStep& step) {
    Function& function = *step.function;
    if (function.machine_code.empty()) translate(function);
    const Module& module = *function.module;
    update_references(module);
    const ptx::PlacedVariable* const state = module.layout.find("texscope_state");
    const auto [heap, heap_bytes] =
        function.kernel.uses_heap ? heap_range() : std::pair<u64, u64>();
    const cpu::LaunchRequest request{step.shape,
                                     machine().objects.address(),
                                     module.variables->address(),
                                     module.layout.constant_bytes,
                                     heap,
                                     heap_bytes,
                                     state != nullptr ? module.address_of(*state) : 0,
                                     static_cast<u32>(function.kernel.layout.static_shared_bytes),
                                     most_printed_calls,
                                     0,
                                     step.is_cooperative ? grid_workspace() : 0};
    return [step, request, borrowed = BorrowedCopies()]() mutable {
        run_in_worker(step, request, borrowed);
    };
}

std::string launched_kernel(std::string_view call, const void* arguments) {
    if (!call.starts_with("cuLaunchKernel") && !call.starts_with("cuLaunchCooperativeKernel"))
        return {};
    CUfunction handle =
        static_cast<const CUfunction*>(arguments)[call.starts_with("cuLaunchKernelEx") ? 1 : 0];
    const std::lock_guard lock(driver_mutex());
    return functions().contains(handle) ? functions()[handle].name : "";
}

TEXSCOPE_CALL(cuLaunchKernel, CUfunction function, unsigned grid_x, unsigned grid_y,
              unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
              unsigned shared_bytes, CUstream stream, void** arguments, void** extra) {
    add_to_stream(
        stream_of(stream),
        make_kernel_step(function,
                         {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes},
                         arguments, extra, false));
}

TEXSCOPE_CALL(cuLaunchCooperativeKernel, CUfunction function, unsigned grid_x, unsigned grid_y,
              unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
              unsigned shared_bytes, CUstream stream, void** arguments) {
    add_to_stream(
        stream_of(stream),
        make_kernel_step(function,
                         {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes},
                         arguments, nullptr, true));
}

TEXSCOPE_CALL(cuLaunchKernelEx, const CUlaunchConfig* given, CUfunction function, void** arguments,
              void** extra) {
    const CUlaunchConfig& shape = out(given);
    bool is_cooperative = false;
    for (const CUlaunchAttribute& attribute : std::span(shape.attrs, shape.numAttrs)) {
        const auto& sides = attribute.value.clusterDim;
        if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION &&
            sides.x * sides.y * sides.z > 1)
            not_implemented("thread block clusters");
        if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
            is_cooperative = attribute.value.cooperative != 0;
    }
    add_to_stream(stream_of(shape.hStream),
                  make_kernel_step(function,
                                   {{shape.gridDimX, shape.gridDimY, shape.gridDimZ},
                                    {shape.blockDimX, shape.blockDimY, shape.blockDimZ},
                                    shape.sharedMemBytes},
                                   arguments, extra, is_cooperative));
}

TEXSCOPE_CALL(cuFuncGetAttribute, int* value, CUfunction_attribute attribute, CUfunction handle) {
    const Function& function = functions()[handle];
    const Module& module = *function.module;
    const std::map<CUfunction_attribute, u64> known{
        {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function.kernel.most_threads},
        {CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function.kernel.layout.static_shared_bytes},
        {CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES, module.layout.constant_bytes},
        {CU_FUNC_ATTRIBUTE_NUM_REGS, 32},
        {CU_FUNC_ATTRIBUTE_PTX_VERSION,
         module.architecture != 0
             ? module.architecture
             : std::atoi(module.code.target.substr(module.code.target.find('_') + 1).c_str())},
        {CU_FUNC_ATTRIBUTE_BINARY_VERSION, architecture},
        {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function.most_dynamic_shared_bytes}};
    require(attribute < CU_FUNC_ATTRIBUTE_MAX);
    out(value) = known.contains(attribute) ? static_cast<int>(known.at(attribute)) : 0;
}

TEXSCOPE_CALL(cuFuncSetAttribute, CUfunction handle, CUfunction_attribute attribute, int value) {
    Function& function = functions()[handle];
    if (attribute != CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) return;
    require(value >= 0 && value + function.kernel.layout.static_shared_bytes <= most_shared_bytes);
    function.most_dynamic_shared_bytes = value;
}

TEXSCOPE_CALL(cuFuncSetCacheConfig, CUfunction function, CUfunc_cache /*wish*/) {
    functions().shared(function);
}
TEXSCOPE_CALL(cuFuncGetModule, CUmodule* module, CUfunction function) {
    out(module) = reinterpret_cast<CUmodule>(functions()[function].module.get());
}
TEXSCOPE_SYMBOL_CALL(function_name, "cuFuncGetName", const char** name, CUfunction function) {
    out(name) = functions()[function].name.c_str();
}

TEXSCOPE_SYMBOL_CALL(function_parameter, "cuFuncGetParamInfo", CUfunction handle, std::size_t index,
                     std::size_t* offset, std::size_t* bytes) {
    const Function& function = functions()[handle];
    require(index < function.argument_sizes.size());
    out(offset) = function.kernel.argument_offsets[index];
    set_if_wanted(bytes, function.argument_sizes[index]);
}

TEXSCOPE_SYMBOL_CALL(kernel_parameter, "cuKernelGetParamInfo", CUfunction handle, std::size_t index,
                     std::size_t* offset, std::size_t* bytes) {
    body_function_parameter(handle, index, offset, bytes);
}

TEXSCOPE_CALL(cuOccupancyMaxActiveBlocksPerMultiprocessor, int* blocks, CUfunction function,
              int threads, std::size_t shared_bytes) {
    require(threads > 0);
    const Function& kernel = functions()[function];
    const bool fits = static_cast<u64>(threads) <= kernel.kernel.most_threads &&
                      shared_bytes <= kernel.most_dynamic_shared_bytes;
    out(blocks) = fits ? blocks_on_a_multiprocessor(threads) : 0;
}

TEXSCOPE_CALL(cuOccupancyMaxPotentialBlockSize, int* blocks, int* threads, CUfunction function,
              CUoccupancyB2DSize /*shared_for*/, std::size_t /*shared_bytes*/, int limit) {
    out(threads) = std::min(static_cast<int>(functions()[function].kernel.most_threads),
                            limit > 0 ? limit : 1024);
    out(blocks) = multiprocessors() * blocks_on_a_multiprocessor(*threads);
}

// A kernel is a function.
TEXSCOPE_SYMBOL_CALL(kernel_attribute, "cuKernelGetAttribute", int* value,
                     CUfunction_attribute attribute, CUfunction kernel) {
    body_cuFuncGetAttribute_call(value, attribute, kernel);
}
TEXSCOPE_SYMBOL_CALL(set_kernel_attribute, "cuKernelSetAttribute", CUfunction_attribute attribute,
                     int value, CUfunction kernel) {
    body_cuFuncSetAttribute_call(kernel, attribute, value);
}

}  // namespace texscope::runtime
