#include "trace/recorder/callbacks.h"

#include <unistd.h>

#include <algorithm>

#include <span>
#include "trace/recorder/call.h"
#include "trace/recorder/event_log.h"
#include "trace/recorder/stacks.h"

namespace texscope::recorder {
namespace {

constexpr int most_gl_errors = 1000;
constexpr std::size_t longest_list_of_driver_calls = 160;

struct Function {
    std::string name;
    const Hooks* hooks = nullptr;
    bool uses_per_thread_stream = false;
    /// A query or bookkeeping call, which is recorded only if it fails or destroys a resource.
    bool is_quiet = false;
    bool calls_gl = false;
    /// If no hook sees what such a call writes, anything may have been written.
    bool writes_memory = false;
    bool allocates = false;  /// The resource whose handle is its first argument.
    bool frees_one = false;
    bool may_free_many = false;
};

// No destructors here: CUDA calls can arrive after a thread's thread_local objects are destroyed.
thread_local Call* current_call = nullptr;
thread_local int call_depth = 0;
thread_local bool is_in_recorder = false;

std::atomic<bool> is_stopped = false;

/// Keeps the recorder's own calls, errors and errno from the program.
template <class Action>
void as_recorder(const Action& action) {
    if (is_in_recorder || is_stopped) return;
    const int errno_before = errno;
    is_in_recorder = true;
    try {
        action();
    } catch (const std::exception& error) {
        stop_recording();
        write_note(fmt::format("the recording of a process stopped early: {}", error.what()));
    }
    is_in_recorder = false;
    errno = errno_before;
}

bool starts_with_any(std::string_view name, std::span<const std::string_view> starts) {
    return std::any_of(starts.begin(), starts.end(),
                       [&](std::string_view start) { return name.starts_with(start); });
}

bool writes_memory(std::string_view name) {
    constexpr std::string_view starts[] = {
        "cudaMemcpy",         "cudaMemset",         "cuMemcpy",
        "cuMemset",           "cudaLaunch",         "cuLaunch",
        "cuStreamWriteValue", "cuStreamBatchMemOp", "cuMemBatchDecompress"};
    return starts_with_any(name, starts) && name.find("HostFunc") == std::string::npos;
}

bool allocates(std::string_view name) {
    constexpr std::string_view starts[] = {"cuMemAlloc",      "cuMemCreate",
                                           "cuMemGetInfo",    "cuArrayCreate",
                                           "cuArray3DCreate", "cuMipmappedArrayCreate"};
    return starts_with_any(name, starts);
}

bool frees_one(std::string_view name) {
    constexpr std::string_view starts[] = {"cuMemFree", "cuArrayDestroy",
                                           "cuMipmappedArrayDestroy"};
    return starts_with_any(name, starts);
}

bool may_free_many(std::string_view name) {
    constexpr std::string_view starts[] = {"cuMemUnmap", "cuCtxDestroy", "cudaDeviceReset",
                                           "cuDevicePrimaryCtxRes", "cuDevicePrimaryCtxRel"};
    return starts_with_any(name, starts);
}

bool is_quiet(std::string_view name) {
    constexpr std::string_view starts[] = {"cudaGetDevice",  "cudaDeviceGet",  "cudaGetError",
                                           "cudaGetLast",    "cudaPeekAt",     "cudaGetKernel",
                                           "cudaPushCall",   "cudaPopCall",    "cudaCreateChannel",
                                           "cudaPointerGet", "cudaEventQuery", "cudaStreamQuery",
                                           "cudaStreamIs",   "cudaStreamGet",  "cudaDriverGet",
                                           "cudaRuntimeGet", "cudaGetDriver",  "cudaFuncGet",
                                           "cudaOccupancy",  "cudaRegister",   "cuGet",
                                           "cuDeviceGet",    "cuDeviceTotal",  "cuDevicePrimary",
                                           "cuDriverGet",    "cuCtxGet",       "cuCtxSetCurrent",
                                           "cuCtxPush",      "cuCtxPop",       "cuLibrary",
                                           "cuKernelGet",    "cuFuncGet",      "cuPointerGet",
                                           "cuEventQuery",   "cuStreamQuery",  "cuStreamIs",
                                           "cuStreamGet",    "cuOccupancy",    "cuModuleGetLoading",
                                           "cuArray3DGet",   "cuArrayGet",     "cuLogs"};
    return starts_with_any(name, starts);
}

Function describe_function(std::string name) {
    static const HookTable& table = *[] {
        auto* const made = new HookTable;
        for (auto* hook :
             {hook_arguments, hook_resources, hook_virtual_memory, hook_objects, hook_interop,
              hook_copies, hook_launches, hook_modules, hook_graphs, hook_imports, hook_references})
            hook(*made);
        return made;
    }();
    static const Hooks& none = *new Hooks;
    Function function;
    if (name.starts_with("__")) name.erase(0, 2);
    if (const std::size_t version = name.rfind("_v");
        version != std::string::npos && name.size() - version > 5 &&
        name.find('_', version + 1) == std::string::npos)
        name.erase(version);
    function.uses_per_thread_stream = name.ends_with("_ptsz") || name.ends_with("_ptds");
    if (function.uses_per_thread_stream) name.erase(name.rfind('_'));
    const auto found = table.hooks.find(name);
    function.hooks = found != table.hooks.end() ? &found->second : &none;
    function.name = name.substr(0, name.find("_v"));
    function.is_quiet = is_quiet(name);
    function.writes_memory = writes_memory(name);
    function.allocates = allocates(name);
    function.frees_one = frees_one(name);
    function.may_free_many = may_free_many(name);
    function.calls_gl = name.find("GL") != std::string::npos;
    return function;
}

const Function& function_named(const char* name) {
    static std::mutex mutex;
    static auto& known = *new std::map<std::string, Function, std::less<>>;
    const std::lock_guard lock(mutex);
    const auto found = known.find(std::string_view(name));
    return (found != known.end() ? found : known.emplace(name, describe_function(name)).first)
        ->second;
}

void on_driver_log(void* /*user*/, int /*level*/, char* message, std::size_t length) {
    if (is_in_recorder || current_call == nullptr) return;
    std::string_view text(message, strnlen(message, length));
    text = text.substr(0, text.find_last_not_of(" \n") + 1);
    // The driver ends with a line that only repeats the result.
    if (text.starts_with("Returning ") || current_call->driver_log.size() > 1000) return;
    current_call->driver_log.append(current_call->driver_log.empty() ? "" : "; ").append(text);
}

/// The driver is still initializing when it loads the recorder, so describe the devices at the
/// first real call.
void describe_devices_once() {
    static std::atomic<bool> is_done = false;
    int count = 0;
    if (is_done || TEXSCOPE_DRIVER(cuDeviceGetCount, &count) != CUDA_SUCCESS ||
        is_done.exchange(true))
        return;
    void* subscription = nullptr;
    DriverFunction<CUresult(decltype(&on_driver_log), void*, void**)>("cuLogsRegisterCallback")(
        &on_driver_log, nullptr, &subscription);
    for (int index = 0; index < count; ++index) {
        std::array<char, 256> name{};
        int major = 0;
        int minor = 0;
        TEXSCOPE_DRIVER(cuDeviceGetName, name.data(), static_cast<int>(name.size()) - 1, index);
        TEXSCOPE_DRIVER(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                        index);
        TEXSCOPE_DRIVER(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                        index);
        write_events(event("device")
                         .add("index", index)
                         .add("name", name.data())
                         .add("architecture", major * 10 + minor)
                         .line());
    }
}

void write_call(Call& call, const Function& function, int result, bool is_runtime) {
    static std::atomic<u64> calls = 0;
    thread_local const int thread = gettid();
    const i64 length = nanoseconds_now() - call.start_nanoseconds;
    if (function.calls_gl || (result != 0 && function.name.find("Graphics") != std::string::npos))
        call.effects.add("gl", gl_context_json());
    const u32 stack = current_stack(call.kernel);
    const u64 number = ++calls;
    const auto tenths_of_microseconds = length / 100;
    JsonObject json = event("call");
    json.add("n", number)
        .add("thread", thread)
        .add("t", call.start_nanoseconds / 1000)
        .add("us", static_cast<float>(tenths_of_microseconds) / 10);
    json.add("name", function.name)
        .add("stack", stack)
        .add_unless_empty("args", call.arguments)
        .add_unless_empty("driver", call.driver_calls);
    if (result != 0) {
        json.add("result", result)
            .add("error", is_runtime ? runtime_error_name(result) : driver_error_name(result));
        json.add_unless_empty("log", call.driver_log);
    }
    if (const GraphRun* graph = GraphRun::running()) json.add("node_of", graph->call);
    if (call.refused) json.add("refused", *call.refused);
    json.add_unless_empty("creates", call.creates)
        .add_unless_empty("uses", call.uses)
        .add_unless_empty("ends", call.ends);
    write_events(json.merge(call.effects).line());

    for (const Id id : call.created) {
        const std::lock_guard lock(Registry::get().mutex);
        if (Resource* resource = Registry::get().find(id)) resource->is_logged = true;
    }
    if (call.work) finish_work(*call.work, number, result == 0);
    // Only now, so that it runs before the exit handlers that end CUDA.
    if (static std::atomic<bool> watches_exit = false;
        call.work && call.work->skipped && !watches_exit.exchange(true))
        std::atexit([] { as_recorder([] { keep_last_texels(0); }); });
    if (call.graph_run && result == 0) call.graph_run->run_nodes(number);
}

void on_enter(const Function& function, const ApiCall& data) {
    auto* const context = static_cast<CUcontext>(data.context);
    if (call_depth++ == 0) {
        if (!function.is_quiet) describe_devices_once();
        if (!function.is_quiet) catch_up(context);
        current_call = new Call;
    }
    Call& call = *current_call;
    call.context = context;
    call.symbol = data.symbol;
    call.uses_per_thread_stream = function.uses_per_thread_stream;
    call.packed_arguments = static_cast<void**>(data.arguments);
    if (function.allocates) make_room(context);
    if (function.may_free_many) keep_last_texels(0);
    if (function.frees_one && data.arguments != nullptr) {
        if (const u64 handle = *static_cast<const u64*>(data.arguments); handle != 0)
            keep_last_texels(handle);
    }
    if (function.hooks->before) function.hooks->before(call, data.arguments);
    // Restart the clock, so that the call's duration excludes the time spent on snapshots.
    if (call_depth == 1 || function.hooks->before) call.start_nanoseconds = nanoseconds_now();
}

void on_exit(const Function& function, const ApiCall& data) {
    auto* const context = static_cast<CUcontext>(data.context);
    // The recorder was loaded in the middle of this call, which is the one that starts the driver.
    if (call_depth == 0) return;
    const std::unique_ptr<Call> finished(--call_depth == 0 ? current_call : nullptr);
    Call& call = *current_call;
    if (finished) current_call = nullptr;
    if (const auto [argument, value] = std::exchange(call.replaced, {}); argument != nullptr)
        *argument = value;
    // A few runtime functions return something else than an error.
    const bool returns_error = data.result != nullptr &&
                               !function.name.starts_with("cudaGetError") &&
                               function.name != "cudaCreateChannelDesc";
    const int result = returns_error ? *static_cast<const int*>(data.result) : 0;
    call.context = context;
    call.succeeded = result == 0;
    call.uses_per_thread_stream = function.uses_per_thread_stream;
    if (function.hooks->after) function.hooks->after(call, data.arguments);
    if (!finished) {
        if (!function.is_quiet && call.driver_calls.size() < longest_list_of_driver_calls)
            call.driver_calls.append(call.driver_calls.empty() ? "" : " ").append(function.name);
        return;
    }
    // Libraries look up every function that any driver has.
    if (result == CUDA_ERROR_NOT_READY || function.name == "cuGetProcAddress" ||
        function.name == "cuGetExportTable")
        return;
    if (function.writes_memory && result == 0 && !call.has_copy && !call.work) {
        const std::lock_guard lock(Registry::get().mutex);
        Registry::get().note_unseen_writes();
    }
    if (!function.is_quiet || result != 0 || !call.ends.empty()) {
        if (function.hooks->list_arguments) function.hooks->list_arguments(call, data.arguments);
        write_call(call, function, result, data.is_runtime);
    }
    if (!call.work) catch_up(context);
}

void on_context_ending(CUcontext context) {
    forget_context(context);
    std::vector<Id> unrecorded;
    const std::lock_guard lock(Registry::get().mutex);
    Registry::get().remove_context(context,
                                   current_call != nullptr ? current_call->ends : unrecorded);
}

}  // namespace

void record_gl_error(std::string_view message) {
    static std::atomic<int> count = 0;
    if (is_in_recorder || is_stopped || current_call != nullptr || ++count > most_gl_errors) return;
    Call call{nanoseconds_now()};
    call.effects.add("gl_error", message);
    write_call(call, {"GL error"}, 0, false);
}

void record_vulkan_call(const char* function, const JsonObject& effects) {
    if (current_call != nullptr) return;
    as_recorder([&] {
        Call call{nanoseconds_now()};
        call.effects = effects;
        write_call(call, {function}, 0, false);
    });
}

void stop_recording() { is_stopped = true; }

void on_own_call(const ApiCall& call) {
    using enum ApiCall::Moment;
    if (call.moment == context_ending)
        return on_context_ending(static_cast<CUcontext>(call.context));
    const Function& function = function_named(call.name != nullptr ? call.name : "unknown");
    call.moment == entry ? on_enter(function, call) : on_exit(function, call);
}

void on_api_call(const ApiCall& call) {
    as_recorder([&] { on_own_call(call); });
}

}  // namespace texscope::recorder
