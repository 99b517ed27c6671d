// Starting up, and contexts.
#include "runtime/driver/machine.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <omp.h>

#include <execinfo.h>
#include "runtime/driver/streams.h"

namespace texscope::runtime {
namespace {

Machine* the_machine = nullptr;
CUcontext primary_context = nullptr;
int primary_users = 0;

/// No destructor, as calls can come after a thread's own objects are destroyed.
thread_local struct {
    std::array<CUcontext, 32> contexts;
    std::size_t depth;
} context_stack;

void push_context(CUcontext context) {
    require(
        machine().contexts.contains(context) && context_stack.depth < context_stack.contexts.size(),
        CUDA_ERROR_INVALID_CONTEXT);
    context_stack.contexts[context_stack.depth++] = context;
}

/// NVRTC and nvJitLink ask for the driver's cache, and work without it.
bool is_called_by_compiler() {
    std::array<void*, 16> frames{};
    return std::any_of(
        frames.begin(), frames.begin() + backtrace(frames.data(), frames.size()), [](void* frame) {
            Dl_info place{};
            return dladdr(frame, &place) != 0 && (contains(place.dli_fname, "libnvrtc") ||
                                                  contains(place.dli_fname, "libnvJitLink"));
        });
}

void empty_context(CUcontext handle) {
    const std::shared_ptr<Context> context =
        machine().contexts.shared(handle, CUDA_ERROR_INVALID_CONTEXT);
    wait_for_all_work();
    held_lock().unlock();
    observe({.moment = ApiCall::Moment::context_ending, .context = handle});
    held_lock().lock();
    while (!context->owned.empty()) context->owned.extract(context->owned.begin()).mapped()();
    *context = {context->flags};
}

}  // namespace

bool is_initialized() { return the_machine != nullptr; }
Machine& machine() { return *the_machine; }

CUcontext current_context_handle() {
    return context_stack.depth > 0 ? context_stack.contexts[context_stack.depth - 1] : nullptr;
}

Context& current_context() {
    return *machine().contexts.shared(current_context_handle(), CUDA_ERROR_INVALID_CONTEXT);
}

void release_owned(u64 key) {
    forbid_during_capture();
    wait_for_all_work();
    for (const auto& [handle, context] : machine().contexts.all()) {
        if (const auto owned = context->owned.extract(key)) return owned.mapped()();
    }
    throw Failure{CUDA_ERROR_INVALID_VALUE};
}

int multiprocessors() { return omp_get_num_procs(); }

int blocks_on_a_multiprocessor(u64 threads) {
    return static_cast<int>(std::min<u64>(2048 / std::max<u64>(threads, 1), 32));
}

TEXSCOPE_CALL(cuInit, unsigned flags) {
    require(flags == 0);
    if (is_initialized()) return;
    the_machine = new Machine;
    primary_context = machine().contexts.add(std::make_shared<Context>());
}

TEXSCOPE_CALL(cuDriverGetVersion, int* version) { out(version) = CUDA_VERSION; }

// NVIDIA's runtime and libraries start by asking for the driver's private tables.
TEXSCOPE_CALL(cuGetExportTable, const void** /*table*/, const CUuuid* /*id*/) {
    require(!is_called_by_compiler(), CUDA_ERROR_NOT_FOUND);
    stop_program(
        "the program has NVIDIA's CUDA runtime inside it, which cannot run on the CPU. Build it "
        "with nvcc -cudart shared, or in CMake with CUDA_RUNTIME_LIBRARY Shared. Libraries such as "
        "cuFFT and cuBLAS need a GPU");
}

TEXSCOPE_SYMBOL_CALL(get_function, "cuGetProcAddress", const char* name, void** function,
                     int wanted) {
    Dl_info own{};
    dladdr(reinterpret_cast<void*>(&is_initialized), &own);
    static void* const library = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    out(function) = nullptr;
    // The two forms of these cannot stand in for each other.
    const bool wants_first =
        wanted < 12000 && is_one_of(&out(name), "cuGetProcAddress cuGraphExecUpdate");
    for (const char* version : {"", "_v2", "_v3", "_v4"}) {
        if (wants_first && *version != '\0') break;
        if (void* const found = dlsym(library, (std::string(&out(name)) + version).c_str()))
            *function = found;
    }
    require(*function != nullptr, CUDA_ERROR_NOT_FOUND);
}

TEXSCOPE_SYMBOL_CALL(get_function_2, "cuGetProcAddress_v2", const char* name, void** function,
                     int version, cuuint64_t /*flags*/, int* is_missing) {
    set_if_wanted(is_missing, 1);
    body_get_function(name, function, version);
    set_if_wanted(is_missing, 0);
}

TEXSCOPE_CALL(cuDevicePrimaryCtxRetain, CUcontext* context, CUdevice device) {
    require(device == 0, CUDA_ERROR_INVALID_DEVICE);
    out(context) = primary_context;
    ++primary_users;
}

TEXSCOPE_CALL(cuDevicePrimaryCtxRelease, CUdevice device) {
    require(device == 0, CUDA_ERROR_INVALID_DEVICE);
    require(primary_users > 0, CUDA_ERROR_INVALID_CONTEXT);
    if (--primary_users == 0) empty_context(primary_context);
}

TEXSCOPE_CALL(cuDevicePrimaryCtxReset, CUdevice device) {
    require(device == 0, CUDA_ERROR_INVALID_DEVICE);
    empty_context(primary_context);
}

TEXSCOPE_CALL(cuDevicePrimaryCtxSetFlags, CUdevice /*device*/, unsigned flags) {
    machine().contexts[primary_context].flags = flags;
}

TEXSCOPE_CALL(cuDevicePrimaryCtxGetState, CUdevice /*device*/, unsigned* flags, int* is_active) {
    out(flags) = machine().contexts[primary_context].flags;
    out(is_active) = primary_users > 0;
}

TEXSCOPE_SYMBOL_CALL(create_context, "cuCtxCreate_v2", CUcontext* context, unsigned flags,
                     CUdevice device) {
    require(device == 0, CUDA_ERROR_INVALID_DEVICE);
    push_context(out(context) = machine().contexts.add(std::make_shared<Context>(Context{flags})));
}

TEXSCOPE_SYMBOL_CALL(create_context_4, "cuCtxCreate_v4", CUcontext* context, void* /*parameters*/,
                     unsigned flags, CUdevice device) {
    body_create_context(context, flags, device);
}

TEXSCOPE_CALL(cuCtxDestroy, CUcontext context) {
    require(context != primary_context, CUDA_ERROR_INVALID_CONTEXT);
    empty_context(context);
    machine().contexts.remove(context);
    if (current_context_handle() == context) --context_stack.depth;
}

TEXSCOPE_CALL(cuCtxPushCurrent, CUcontext context) { push_context(context); }

TEXSCOPE_CALL(cuCtxPopCurrent, CUcontext* context) {
    require(context_stack.depth > 0, CUDA_ERROR_INVALID_CONTEXT);
    set_if_wanted(context, context_stack.contexts[--context_stack.depth]);
}

TEXSCOPE_CALL(cuCtxSetCurrent, CUcontext context) {
    context_stack.depth -= context_stack.depth > 0 ? 1 : 0;
    if (context != nullptr) push_context(context);
}

TEXSCOPE_CALL(cuCtxGetCurrent, CUcontext* context) { out(context) = current_context_handle(); }
TEXSCOPE_CALL(cuCtxGetFlags, unsigned* flags) { out(flags) = current_context().flags; }
TEXSCOPE_CALL(cuCtxGetApiVersion, CUcontext /*context*/, unsigned* version) { out(version) = 3020; }
TEXSCOPE_CALL(cuCtxSetCacheConfig, CUfunc_cache /*wish*/) { current_context(); }

TEXSCOPE_SYMBOL_CALL(context_device, "cuCtxGetDevice", CUdevice* device) {
    current_context();
    out(device) = 0;
}

TEXSCOPE_SYMBOL_CALL(synchronize_context, "cuCtxSynchronize", ) {
    current_context();
    forbid_during_capture();
    wait_for_all_work();
    check(machine().fault);
}

// These also name a context, which makes no difference here. cuGetProcAddress may give them for the
// first.
TEXSCOPE_SYMBOL_CALL(context_device_2, "cuCtxGetDevice_v2", CUdevice* device) { out(device) = 0; }
TEXSCOPE_SYMBOL_CALL(synchronize_context_2, "cuCtxSynchronize_v2", ) { body_synchronize_context(); }

TEXSCOPE_CALL(cuCtxGetLimit, std::size_t* value, CUlimit limit) {
    require(limit < CU_LIMIT_MAX);
    out(value) = current_context().limits[limit];
}

TEXSCOPE_CALL(cuCtxSetLimit, CUlimit limit, std::size_t value) {
    require(limit < CU_LIMIT_MAX);
    current_context().limits[limit] = value;
}

TEXSCOPE_CALL(cuCtxGetStreamPriorityRange, int* least, int* greatest) {
    set_if_wanted(least, 0);
    set_if_wanted(greatest, 0);
}

}  // namespace texscope::runtime
