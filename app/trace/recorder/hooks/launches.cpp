// Launches with their arguments, graphs, and the capture of streams.
#include <fnmatch.h>

#include "trace/capture/symbol.h"
#include "trace/recorder/call.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {
namespace {

struct Parameter {
    std::size_t offset = 0;
    std::size_t size = 0;
    /// The pointee's layout, if the parameter points to floats.
    std::optional<TexelLayout> floats;
    bool is_pointer = false;
};

struct Kernel {
    std::vector<Parameter> parameters;
    bool is_chosen = true;
    std::string name;
};

struct Launch {
    CUfunction function;
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
    unsigned shared_bytes;
    CUstream stream;
    void** arguments;
    void** extra;
};

bool name_is_chosen(const std::string& symbol, const std::string& name) {
    const std::string_view patterns = control().kernel_patterns.data();
    for (std::size_t start = 0, end = 0; start < patterns.size(); start = end + 1) {
        end = std::min(patterns.find('\n', start), patterns.size());
        const std::string pattern(patterns.substr(start, end - start));
        for (const std::string& spelling : {symbol, name, std::string(trace::bare_name(name))}) {
            if (fnmatch(pattern.c_str(), spelling.c_str(), 0) == 0) return true;
        }
    }
    return patterns.empty();
}

/// The runtime may pass a CUkernel in place of a CUfunction, and each has its own query, so try
/// both.
std::vector<Parameter> query_parameters(CUfunction function, std::size_t most) {
    using Query = DriverFunction<CUresult(CUfunction, std::size_t, std::size_t*, std::size_t*)>;
    static const Query queries[] = {Query("cuFuncGetParamInfo"), Query("cuKernelGetParamInfo")};
    std::vector<Parameter> parameters;
    for (const Query& query : queries) {
        Parameter next;
        CUresult result = CUDA_SUCCESS;
        while (parameters.size() < most &&
               (result = query(function, parameters.size(), &next.offset, &next.size)) ==
                   CUDA_SUCCESS)
            parameters.push_back(next);
        if (result == CUDA_ERROR_NOT_SUPPORTED)
            write_note(
                "this driver cannot tell a kernel's arguments; one for CUDA 12.4 or later can");
        if (result != CUDA_ERROR_INVALID_HANDLE) break;
    }
    return parameters;
}

/// The registry is locked. A function's handle may be used again after its module is unloaded.
const Kernel& kernel_of(CUfunction function, const std::string& symbol) {
    static auto& kernels = *new std::map<std::pair<CUfunction, std::string>, Kernel>;
    const auto [entry, is_new] = kernels.try_emplace({function, symbol});
    Kernel& kernel = entry->second;
    if (!is_new) return kernel;
    const trace::Demangled demangled = trace::demangle_kernel(symbol);
    // Asking past the last parameter leaves a line in the driver's log, which the program may read.
    const bool has_types = demangled.name != symbol;
    kernel = {query_parameters(function, has_types ? demangled.parameter_types.size() : SIZE_MAX),
              name_is_chosen(symbol, demangled.name), demangled.name};
    for (std::size_t i = 0; i < kernel.parameters.size() && i < demangled.parameter_types.size();
         ++i) {
        const trace::ParsedType type = trace::parse_type(demangled.parameter_types[i]);
        kernel.parameters[i].is_pointer = type.is_pointer;
        if (type.is_pointer && type.element && type.element->numeric == Numeric::floating)
            kernel.parameters[i].floats = type.element;
    }
    return kernel;
}

/// Empty if the program has not given it.
std::string_view bytes_of(const Launch& launch, const Parameter& parameter, std::size_t index) {
    if (launch.arguments != nullptr && launch.arguments[index] != nullptr)
        return {static_cast<const char*>(launch.arguments[index]), parameter.size};
    const char* buffer = nullptr;
    std::size_t size = 0;
    for (void** key = launch.extra; key != nullptr && *key != CU_LAUNCH_PARAM_END; key += 2) {
        if (*key == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<const char*>(key[1]);
        if (*key == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const std::size_t*>(key[1]);
    }
    if (buffer == nullptr || parameter.offset + parameter.size > size) return {};
    return {buffer + parameter.offset, parameter.size};
}

/// An integer with all bits set looks like a NaN, so memory is treated as floats only while every
/// pointer into it is a float pointer.
void learn_type(Resource& memory, const Parameter& parameter, u64 offset) {
    memory.holds_other_types =
        memory.holds_other_types || !parameter.floats || offset != 0 ||
        (memory.texel && memory.texel->channel_bytes != parameter.floats->channel_bytes);
    if (memory.holds_other_types) {
        memory.texel.reset();
    } else if (!memory.texel) {
        memory.texel = parameter.floats;
        memory.is_stale = true;
    }
}

/// Once for each kernel. The registry is locked.
void note_unknown_memory(const Kernel& kernel, std::size_t argument) {
    static auto& noted = *new std::set<const Kernel*>;
    if (control().calls_only || !noted.insert(&kernel).second) return;
    write_note(fmt::format(
        "argument {} of {} points to memory that no recorded call allocated, which is not read",
        argument + 1, kernel.name));
}

/// Pointers may lie inside structs, so every aligned word is tried.
void add_arguments(const Launch& launch, const Kernel& kernel, JsonObject& json,
                   std::vector<Id>& named) {
    std::vector<std::string> arguments;
    std::vector<JsonObject> pointers;
    for (const Parameter& parameter : kernel.parameters) {
        const std::string_view bytes = bytes_of(launch, parameter, arguments.size());
        for (std::size_t at = 0; at + sizeof(u64) <= bytes.size(); at += sizeof(u64)) {
            u64 address = 0;
            std::memcpy(&address, &bytes[at], sizeof address);
            Resource* const memory = Registry::get().memory_holding(address);
            // A pointer just past the end of a known allocation does not count as unknown.
            if (memory == nullptr && parameter.is_pointer && address != 0 &&
                Registry::get().memory_holding(address - 1) == nullptr)
                note_unknown_memory(kernel, arguments.size());
            if (memory == nullptr) continue;
            pointers.emplace_back()
                .add("arg", arguments.size())
                .add("id", memory->id)
                .add("offset", address - memory->handle);
            named.push_back(memory->id);
            learn_type(*memory, parameter, address - memory->handle);
        }
        std::string& digits = arguments.emplace_back();
        for (const char byte : bytes)
            digits += {"0123456789abcdef"[byte >> 4 & 15], "0123456789abcdef"[byte & 15]};
    }
    json.add("args", arguments).add_unless_empty("pointers", pointers);
}

void begin_numbered(Call& call, Work work, const JsonObject& json) {
    const u64 number = ++control().launches;
    work.is_chosen =
        work.is_chosen && number >= control().first_launch && number <= control().last_launch;
    call.effects.add("launch", JsonObject().add("number", number).merge(json));
    call.work = std::make_unique<Work>(std::move(work));
    begin_work(*call.work);
}

void begin_launch(Call& call, const Launch& launch) {
    if (call.work || launch.function == nullptr) return;
    call.kernel = call.symbol != nullptr ? call.symbol : "";
    JsonObject json = JsonObject()
                          .add("kernel", call.kernel)
                          .add("grid", launch.grid)
                          .add("block", launch.block)
                          .add("shared", launch.shared_bytes);
    Work work{Work::Kind::launch, call.context, call.resolve(launch.stream)};
    {
        const std::lock_guard lock(Registry::get().mutex);
        const Kernel& kernel = kernel_of(launch.function, call.kernel);
        work.is_chosen = kernel.is_chosen;
        add_arguments(launch, kernel, json, work.named);
        // The graph's launch will use this memory without any argument pointing to it.
        if (Registry::get().streams_in_capture > 0)
            Registry::get().bound.insert(work.named.begin(), work.named.end());
    }
    begin_numbered(call, std::move(work), json);
}

void count_captures(int change) {
    const std::lock_guard lock(Registry::get().mutex);
    Registry::get().streams_in_capture = std::max(Registry::get().streams_in_capture + change, 0);
}

}  // namespace

void hook_launches(HookTable& table) {
    const auto launched = [](Call& call, CUfunction function, unsigned grid_x, unsigned grid_y,
                             unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned shared_bytes, CUstream stream, auto... arguments) {
        begin_launch(call, {function,
                            {grid_x, grid_y, grid_z},
                            {block_x, block_y, block_z},
                            shared_bytes,
                            stream,
                            arguments...});
    };
    table.before(TEXSCOPE_NAMED(cuLaunchKernel), launched);
    table.before(TEXSCOPE_NAMED(cuLaunchCooperativeKernel), launched);
    table.before(TEXSCOPE_NAMED(cuLaunchKernelEx),
                 [launched](Call& call, const CUlaunchConfig* shape, CUfunction function,
                            auto... arguments) {
                     if (shape == nullptr) return;
                     launched(call, function, shape->gridDimX, shape->gridDimY, shape->gridDimZ,
                              shape->blockDimX, shape->blockDimY, shape->blockDimZ,
                              shape->sharedMemBytes, shape->hStream, arguments...);
                 });
    table.before(TEXSCOPE_NAMED(cuGraphLaunch),
                 [](Call& call, CUgraphExec /*graph*/, CUstream stream) {
                     begin_numbered(call,
                                    {Work::Kind::graph,
                                     call.context,
                                     call.resolve(stream),
                                     {},
                                     name_is_chosen("graph", "graph")},
                                    JsonObject().add("graph", true));
                 });

    for (const char* symbol :
         {"cuStreamBeginCapture", "cuStreamBeginCapture_v2", "cuStreamBeginCaptureToGraph"}) {
        table.hooks[symbol].before = [](Call& /*call*/, const void* /*arguments*/) {
            count_captures(1);
        };
        table.hooks[symbol].after = [](Call& call, const void* /*arguments*/) {
            count_captures(call.succeeded ? 0 : -1);
        };
    }
    // Ending an invalidated stream capture returns an error, but still ends the capture.
    table.before(TEXSCOPE_NAMED(cuStreamEndCapture), [](Call& call, CUstream stream, auto...) {
        CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
        TEXSCOPE_DRIVER(cuStreamIsCapturing, call.resolve(stream), &status);
        call.was_capturing = status != CU_STREAM_CAPTURE_STATUS_NONE;
    });
    table.after(TEXSCOPE_NAMED(cuStreamEndCapture), [](Call& call, CUstream stream, auto...) {
        CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
        TEXSCOPE_DRIVER(cuStreamIsCapturing, call.resolve(stream), &status);
        if (call.was_capturing && status == CU_STREAM_CAPTURE_STATUS_NONE) count_captures(-1);
    });
}

}  // namespace texscope::recorder
