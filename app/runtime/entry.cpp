#include "runtime/entry.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <utility>

#include "core/error.h"
#include "platform/files.h"
#include "runtime/driver/machine.h"
#include "runtime/driver/modules.h"

namespace texscope::runtime {
namespace {

constinit RecorderLink recorder;

thread_local std::unique_lock<std::mutex>* lock_of_thread = nullptr;
thread_local bool is_per_thread_call = false;
thread_local bool is_in_recorder = false;

/// Without a trace under way, the program runs unrecorded.
void link_recorder() {
    static std::recursive_mutex mutex;
    static std::atomic<bool> is_done = false;
    if (is_done || is_in_recorder) return;
    const std::lock_guard lock(mutex);
    if (is_done) return;
    is_in_recorder = true;
    try {
        const auto& library =
            *new Library({own_executable().parent_path() / "libtexscope-recorder.so"});
        void (*link)(RecorderLink*) = nullptr;
        library.require(link, link_recorder_symbol);
        link(&recorder);
    } catch (const Error& error) {
        stop_program(error.what());
    }
    is_in_recorder = false;
    is_done = true;
}

/// These work after a fault, and before cuInit.
bool needs_no_device(std::string_view name) {
    return name.starts_with("cuInit") || name.starts_with("cuGet") || name.starts_with("cuDriver");
}

bool survives_a_fault(std::string_view name) {
    return name.starts_with("cuDevice") || name.starts_with("cuCtxGetCurrent") ||
           name.starts_with("cuCtxSetCurrent") || name.starts_with("cuCtxDestroy");
}

int run_body(std::string_view name, bool is_runtime, const void* arguments,
             void (*body)(const void*)) {
    std::unique_lock lock(driver_mutex(), std::defer_lock);
    try {
        if (!is_runtime) {
            lock.lock();
            lock_of_thread = &lock;
            require(needs_no_device(name) || is_initialized(), CUDA_ERROR_NOT_INITIALIZED);
            if (!needs_no_device(name) && !survives_a_fault(name)) check(machine().fault);
        }
        body(arguments);
        return 0;
    } catch (const Failure& failure) {
        return failure.result;
    } catch (const std::bad_alloc&) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    } catch (const Error& error) {
        stop_program(fmt::format("{} failed: {}", name, error.what()));
    }
}

}  // namespace

void observe(const ApiCall& call) {
    if (recorder.observe == nullptr || is_in_recorder) return;
    is_in_recorder = true;
    recorder.observe(call);
    is_in_recorder = false;
}

void note(const std::string& text) {
    if (recorder.note != nullptr) return recorder.note(text.c_str(), false);
    fmt::print(stderr, "texscope: {}\n", text);
}

void stop_program(const std::string& why) {
    link_recorder();
    std::fflush(nullptr);
    recorder.note != nullptr ? recorder.note(why.c_str(), true) : note(why);
    _exit(2);
}

void not_implemented(const std::string& what) {
    stop_program(fmt::format(
        "the CPU device does not have {}, so the program was stopped; it needs a GPU", what));
}

std::mutex& driver_mutex() {
    static std::mutex mutex;
    return mutex;
}

std::unique_lock<std::mutex>& held_lock() { return *lock_of_thread; }
bool uses_per_thread_stream() { return is_per_thread_call; }
bool is_recorders_call() { return is_in_recorder; }

int& last_runtime_error() {
    thread_local int error = 0;
    return error;
}

int dispatch(const char* name, void* arguments, void (*body)(const void*)) {
    link_recorder();
    const int errno_before = errno;
    const std::string_view symbol = name;
    const bool is_runtime = symbol.starts_with("cuda") || symbol.starts_with("__cuda");
    const bool was_per_thread = is_per_thread_call;
    is_per_thread_call = was_per_thread || symbol.ends_with("_ptsz") || symbol.ends_with("_ptds");
    const std::string kernel =
        is_runtime || is_in_recorder ? "" : launched_kernel(symbol, arguments);
    ApiCall call{ApiCall::Moment::entry,   name,           is_runtime,
                 current_context_handle(), kernel.c_str(), arguments};
    observe(call);
    const int result = run_body(symbol, is_runtime, arguments, body);
    if (is_runtime && result != 0 && result != CUDA_ERROR_NOT_READY &&
        !symbol.starts_with("cudaGetLastError"))
        last_runtime_error() = result;
    call.moment = ApiCall::Moment::exit;
    call.context = current_context_handle();
    call.result = &result;
    observe(call);
    is_per_thread_call = was_per_thread;
    errno = errno_before;
    return result;
}

}  // namespace texscope::runtime
