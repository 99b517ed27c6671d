// The CUDA call that a program thread is in, and the hooks that record it. Runtime calls are
// implemented with driver calls, so most hooks are on the driver API and serve both.
#pragma once

#include <cstring>
#include <functional>
#include <memory>

#include <utility>
#include "core/api_call.h"
#include "trace/recorder/checks/graphs.h"
#include "trace/recorder/observer.h"

namespace texscope::recorder {

struct Call {
    i64 start_nanoseconds = 0;
    /// These describe the call being hooked, which may be a driver call nested in the program's
    /// own.
    CUcontext context = nullptr;
    const char* symbol = nullptr;
    /// What a launch through the runtime names its kernel by.
    const void* host_function = nullptr;
    bool uses_per_thread_stream = false;
    bool succeeded = false;
    /// The driver reads its arguments from here once the hook has run.
    void** packed_arguments = nullptr;

    std::string driver_calls;
    std::string driver_log;
    std::string kernel;
    /// Of the machine code that is being loaded, if that has none of its own.
    std::string ptx;
    JsonObject arguments;
    JsonObject effects;
    std::vector<JsonObject> creates;
    std::vector<Id> created;
    std::vector<Id> uses;
    std::vector<Id> ends;
    std::optional<JsonObject> refused;
    bool has_copy = false;
    bool was_capturing = false;
    bool has_updated_graph = false;
    /// The sampler from a runtime call, which has more detail than the driver's flags.
    std::optional<Sampler> sampler;
    std::unique_ptr<Work> work;
    /// Of a graph that was replaced by an empty one: what is to run once this call is written.
    std::optional<GraphRun> graph_run;
    /// An argument that was replaced, and the program's own value.
    std::pair<void**, void*> replaced{};

    CUstream resolve(CUstream stream) const {
        return stream == nullptr && uses_per_thread_stream ? CU_STREAM_PER_THREAD : stream;
    }
    /// Puts the substitute, if there is one, in the argument's place until the call returns.
    void replace_argument(void** argument, void* substitute) {
        if (substitute != nullptr) replaced = {argument, std::exchange(*argument, substitute)};
    }
    /// Starts a resource's description; `json` is the rest of it.
    void announce(const Resource& resource, const JsonObject& json);
};

struct Hooks {
    using Hook = std::function<void(Call&, const void* packed_arguments)>;
    Hook before;
    Hook after;
    /// Writes Call::arguments, for the program's own call only.
    Hook list_arguments;
};

/// By symbol, without the suffix for the per-thread stream.
class HookTable {
  public:
    template <class Function>
    struct Named {
        const char* symbol;
    };

    template <class Function, class Handler>
    void before(Named<Function> function, Handler handler) {
        hooks[function.symbol].before = unpacking<Function>(handler);
    }
    template <class Function, class Handler>
    void after(Named<Function> function, Handler handler) {
        hooks[function.symbol].after = unpacking<Function>(handler);
    }
    template <class Function, class Handler>
    void after_success(Named<Function> function, Handler handler) {
        after(function, [handler](Call& call, auto... arguments) {
            if (call.succeeded) handler(call, arguments...);
        });
    }

    template <class Function, class Handler>
    static Hooks::Hook unpacking(Handler handler) {
        return [handler](Call& call, const void* packed) {
            with_arguments(static_cast<Function*>(nullptr), packed,
                           [&](auto... arguments) { handler(call, arguments...); });
        };
    }

    std::map<std::string, Hooks, std::less<>> hooks;
};

#define TEXSCOPE_NAMED(function) \
    HookTable::Named<decltype(function)> { TEXSCOPE_SYMBOL(function) }

/// Records a GL error as a call event. Defined in callbacks.cpp.
void record_gl_error(std::string_view message);
/// Records a submit or a wait among the CUDA calls. Defined in callbacks.cpp.
void record_vulkan_call(const char* function, const JsonObject& effects);

// Each is defined in its own file under hooks/.
void hook_arguments(HookTable& table);
void hook_resources(HookTable& table);
void hook_virtual_memory(HookTable& table);
void hook_objects(HookTable& table);
void hook_interop(HookTable& table);
void hook_copies(HookTable& table);
void hook_launches(HookTable& table);
void hook_modules(HookTable& table);
void hook_graphs(HookTable& table);
void hook_imports(HookTable& table);
/// Defined in checks/references.cpp.
void hook_references(HookTable& table);

// Defined in hooks/resources.cpp. Hold the registry's lock for add_array and add_memory.
// add_array queries the driver for the array's description. Its `handle` is a CUarray or a
// CUmipmappedArray, as `kind` says.
Resource& add_array(Call& call, Kind kind, u64 handle, Id parent = 0);
Resource& add_memory(Call& call, u64 address, u64 bytes, const JsonObject& more = {},
                     Id parent = 0);

/// Defined in hooks/objects.cpp, for an object that the recorder has made. Without a sampler it is
/// a surface. Hold the registry's lock.
Id add_stand_in(Call& call, unsigned long long handle, const CUDA_RESOURCE_DESC& resource,
                const CUDA_TEXTURE_DESC* sampler);

/// For a function whose first argument is the handle of what it destroys.
void hook_destruction(HookTable& table, const char* symbol, Kind kind);

}  // namespace texscope::recorder
