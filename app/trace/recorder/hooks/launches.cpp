// Launches with their arguments, graphs, and the capture of streams.

#include "trace/capture/symbol.h"
#include "trace/recorder/call.h"
#include "trace/recorder/checks/hit_events.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {
namespace {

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
        argument + 1, trace::bare_name(kernel.name)));
}

/// Pointers may lie inside structs, so every aligned word is tried.
void add_arguments(const KernelLaunch& launch, const Kernel& kernel, JsonObject& json,
                   std::vector<Id>& named, std::optional<std::size_t>& unknown_pointer) {
    std::vector<std::string> arguments;
    std::vector<JsonObject> pointers;
    for (const Parameter& parameter : kernel.parameters) {
        const std::string_view bytes = launch.bytes_of(parameter, arguments.size());
        for (std::size_t at = 0; at + sizeof(u64) <= bytes.size(); at += sizeof(u64)) {
            u64 address = 0;
            std::memcpy(&address, &bytes[at], sizeof address);
            Resource* const memory = Registry::get().memory_holding(address);
            // A pointer just past the end of a known allocation does not count as unknown.
            if (memory == nullptr && parameter.is_pointer && address != 0 &&
                Registry::get().memory_holding(address - 1) == nullptr)
                unknown_pointer = unknown_pointer.value_or(arguments.size());
            if (memory == nullptr) continue;
            pointers.emplace_back()
                .add("arg", arguments.size())
                .add("id", memory->id)
                .add("offset", address - memory->handle);
            named.push_back(memory->id);
            learn_type(*memory, parameter, address - memory->handle);
        }
        arguments.push_back(hexadecimal_bytes(bytes));
    }
    json.add("args", arguments).add_unless_empty("pointers", pointers);
}

bool is_in_range(u64 number) {
    return number >= control().first_launch && number <= control().last_launch;
}

void begin_numbered(Call& call, u64 number, Work work, const JsonObject& json) {
    work.is_chosen = work.is_chosen && is_in_range(number);
    call.effects.add("launch", JsonObject().add("number", number).merge(json));
    call.work = std::make_unique<Work>(std::move(work));
    begin_work(*call.work);
}

/// `function` is where the driver will read the kernel from.
void begin_launch(Call& call, KernelLaunch launch, CUstream stream, void** function) {
    if (call.work || launch.function == nullptr) return;
    call.kernel = launch.symbol = call.symbol != nullptr ? call.symbol : "";
    JsonObject json = JsonObject().add("kernel", call.kernel).merge(shape_json(launch.shape));
    Work work{Work::Kind::launch, call.context, call.resolve(stream)};
    launch.host_function = call.host_function;
    work.launch = launch;
    work.call = &call;
    const GraphRun* const graph = GraphRun::running();
    std::optional<std::size_t> unknown_pointer;
    {
        const std::lock_guard lock(Registry::get().mutex);
        const Kernel& kernel = kernel_of(launch);
        work.is_chosen = kernel.is_chosen || (graph != nullptr && name_is_chosen("graph", "graph"));
        add_arguments(launch, kernel, json, work.named, unknown_pointer);
        // The graph's launch will use this memory without any argument pointing to it.
        if (Registry::get().streams_in_capture > 0)
            Registry::get().bound.insert(work.named.begin(), work.named.end());
    }
    begin_numbered(call, graph != nullptr ? graph->launch_number : ++control().launches,
                   std::move(work), json);
    call.replace_argument(function, call.work->substitute);
    // Libraries, whose kernels come without PTX, allocate through calls that cannot be seen.
    if (!unknown_pointer || (call.work->twin && !call.work->twin->kernel)) return;
    const std::lock_guard lock(Registry::get().mutex);
    note_unknown_memory(kernel_of(launch), *unknown_pointer);
}

void begin_graph(Call& call, CUgraphExec graph, CUstream stream) {
    const u64 number = ++control().launches;
    Work work{Work::Kind::graph,
              call.context,
              call.resolve(stream),
              {},
              name_is_chosen("graph", "graph")};
    std::string why_unchecked;
    if (control().checks_kernels && is_in_range(number))
        call.graph_run = GraphRun::plan(graph, call.context, work.stream, why_unchecked);
    JsonObject json = JsonObject().add("graph", true);
    if (call.graph_run) {
        call.graph_run->launch_number = number;
        call.effects.add("launch",
                         json.add("number", number).add("nodes", call.graph_run->steps.size()));
        return call.replace_argument(call.packed_arguments, call.graph_run->substitute);
    }
    if (const std::lock_guard lock(Registry::get().mutex); !why_unchecked.empty())
        add_unchecked_event("graph", {why_unchecked}, false, work.events);
    begin_numbered(call, number, std::move(work), json);
}

bool has_attribute(const CUlaunchConfig& shape, CUlaunchAttributeID id) {
    return shape.attrs != nullptr &&
           std::any_of(
               shape.attrs, shape.attrs + shape.numAttrs, [&](const CUlaunchAttribute& attribute) {
                   const auto& sides = attribute.value.clusterDim;
                   return attribute.id == id &&
                          (id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE ? attribute.value.cooperative != 0
                                                                 : sides.x * sides.y * sides.z > 1);
               });
}

void count_captures(int change) {
    const std::lock_guard lock(Registry::get().mutex);
    Registry::get().streams_in_capture = std::max(Registry::get().streams_in_capture + change, 0);
}

}  // namespace

void hook_launches(HookTable& table) {
    const auto launched = [](bool is_cooperative) {
        return
            [is_cooperative](Call& call, CUfunction function, unsigned grid_x, unsigned grid_y,
                             unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                             unsigned shared_bytes, CUstream stream, auto... arguments) {
                KernelLaunch launch{
                    function,
                    {},
                    {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes},
                    arguments...};
                launch.is_cooperative = is_cooperative;
                begin_launch(call, std::move(launch), stream, call.packed_arguments);
            };
    };
    table.before(TEXSCOPE_NAMED(cuLaunchKernel), launched(false));
    table.before(TEXSCOPE_NAMED(cuLaunchCooperativeKernel), launched(true));
    table.before(TEXSCOPE_NAMED(cuLaunchKernelEx),
                 [](Call& call, const CUlaunchConfig* shape, CUfunction function, void** arguments,
                    void** extra) {
                     if (shape == nullptr) return;
                     begin_launch(call,
                                  {function,
                                   {},
                                   {{shape->gridDimX, shape->gridDimY, shape->gridDimZ},
                                    {shape->blockDimX, shape->blockDimY, shape->blockDimZ},
                                    shape->sharedMemBytes},
                                   arguments,
                                   extra,
                                   has_attribute(*shape, CU_LAUNCH_ATTRIBUTE_COOPERATIVE),
                                   has_attribute(*shape, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)},
                                  shape->hStream, call.packed_arguments + 1);
                 });
    table.before(TEXSCOPE_NAMED(cuGraphLaunch), begin_graph);
    for (const char* symbol : {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}) {
        table.hooks[symbol].before = [](Call& call, const void* arguments) {
            if (arguments != nullptr)
                call.host_function = *static_cast<const void* const*>(arguments);
        };
    }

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
