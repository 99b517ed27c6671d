#include "trace/recorder/checks/context_checks.h"

#include <utility>

#include "trace/recorder/checks/reachable.h"
#include "trace/recorder/event_log.h"
#include "trace/recorder/snapshots.h"

namespace texscope::recorder {
namespace {

constexpr u64 scratch_worth_releasing = u64{64} << 20;

auto& context_checks = *new std::map<CUcontext, std::unique_ptr<ContextChecks>>;

CUstream make_own_stream() {
    CUstream stream = nullptr;
    TEXSCOPE_REQUIRE(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    return stream;
}

u64 function_attribute(CUfunction function, CUfunction_attribute attribute) {
    int value = 0;
    TEXSCOPE_REQUIRE(cuFuncGetAttribute, &value, attribute, function);
    return value;
}

/// A launch that fails must fail in the same way as untraced.
bool will_be_refused(const LaunchShape& shape, CUfunction original) {
    return shape.grid.volume() == 0 || shape.block.volume() == 0 || shape.grid.x >> 31 != 0 ||
           std::max(shape.grid.y, shape.grid.z) > 65535 ||
           shape.block.volume() >
               function_attribute(original, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK) ||
           shape.shared_bytes >
               function_attribute(original, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
}

/// Blocks that wait for each other must all be resident, and a twin may need more registers.
void require_room_for_blocks(const KernelLaunch& launch, const TwinCode& code,
                             const instrument::LoadedKernel& twin) {
    const u64 blocks = launch.shape.grid.volume();
    if (!(launch.is_cooperative || code.kernel->traits.has_own_ordering) ||
        blocks <= twin.resident_blocks(launch.shape))
        return;
    int each = 0;
    TEXSCOPE_REQUIRE(cuOccupancyMaxActiveBlocksPerMultiprocessor, &each, code.original,
                     static_cast<int>(launch.shape.block.volume()), launch.shape.shared_bytes);
    if (launch.is_cooperative ||
        blocks <=
            u64{1} * each * instrument::device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT))
        throw Error(
            "its blocks may wait for each other, and with checks they do not all fit on the GPU at "
            "once");
}

std::vector<std::string> arguments_of(const KernelLaunch& launch,
                                      const instrument::CheckedKernel& kernel) {
    const std::vector<Parameter>& known = kernel_of(launch).parameters;
    std::vector<std::string> arguments;
    for (const u64 bytes : kernel.parameter_bytes) {
        const std::size_t index = arguments.size();
        const bool is_placed = launch.arguments != nullptr || index < known.size();
        if (!is_placed ||
            arguments
                    .emplace_back(launch.bytes_of(
                        {index < known.size() ? known[index].offset : 0, bytes}, index))
                    .size() != bytes)
            throw Error("its arguments could not be read");
    }
    return arguments;
}

void note_dropped_rules(const std::string& symbol, const instrument::DroppedRules& dropped,
                        std::vector<JsonObject>& events) {
    const auto note = [&](std::string_view rule) {
        add_unchecked_event(
            symbol,
            {fmt::format("the GPU has no room for the records of {}", rule), "try a smaller size"},
            true, events);
    };
    if (!dropped.races.empty()) note("write conflicts and hazards");
    if (!dropped.unwritten.empty()) note("which texels are written");
    if (dropped.shared_memory) note("races in shared memory");
}

}  // namespace

ContextChecks& ContextChecks::of(CUcontext context) {
    std::unique_ptr<ContextChecks>& checks = context_checks[context];
    if (!checks) checks = std::make_unique<ContextChecks>(context);
    return *checks;
}

ContextChecks* ContextChecks::find(CUcontext context) {
    const auto found = context_checks.find(context);
    return found != context_checks.end() ? found->second.get() : nullptr;
}

void ContextChecks::forget(CUcontext context) {
    // The context frees its own memory, and takes no more calls.
    if (ContextChecks* const checks = find(context)) checks->backend_.abandon();
    Registry::get().written.erase(context);
    context_checks.erase(context);
}

ContextChecks::ContextChecks(CUcontext context)
    : context_(context),
      stream_(make_own_stream()),
      backend_(stream_, !control().on_cpu),
      session_(backend_, Registry::get().written[context]) {
    void* words = nullptr;
    TEXSCOPE_REQUIRE(cuMemHostAlloc, &words, sizeof *last_words_, CU_MEMHOSTALLOC_DEVICEMAP);
    last_words_ = static_cast<instrument::LastWords*>(words);
}

void ContextChecks::unload_orphans() {
    std::erase_if(twins_, [](const auto& entry) {
        const bool is_orphan = entry.first->source->is_unloaded;
        if (is_orphan) TEXSCOPE_DRIVER(cuModuleUnload, entry.second.module);
        return is_orphan;
    });
}

ContextChecks::Twin& ContextChecks::load(const std::string& symbol,
                                         const std::shared_ptr<const TwinCode>& code,
                                         std::vector<JsonObject>& events) {
    Twin& twin = twins_[code];
    if (twin.events) return twin;
    twin.symbol = symbol;
    if (twin.module == nullptr)
        TEXSCOPE_REQUIRE(cuModuleLoadData, &twin.module, code->image.c_str());
    TEXSCOPE_REQUIRE(cuModuleGetFunction, &twin.function, twin.module, symbol.c_str());
    twin.constants.clear();
    for (const ModuleReference& reference : code->references)
        TEXSCOPE_REQUIRE(cuModuleGetGlobal, &twin.references[reference.name], nullptr, twin.module,
                         reference.name.c_str());
    for (const std::string& name : code->kernel->copied_constants) {
        if (twin.references.contains(name)) continue;
        CopiedConstant constant;
        TEXSCOPE_REQUIRE(cuModuleGetGlobal, &constant.from, nullptr, code->original_module,
                         name.c_str());
        TEXSCOPE_REQUIRE(cuModuleGetGlobal, &constant.to, &constant.bytes, twin.module,
                         name.c_str());
        twin.constants.push_back(constant);
    }
    twin.records.emplace(backend_,
                         instrument::describe_loaded(code->kernel, twin.module, twin.function,
                                                     code->original_module));
    twin.events.emplace(symbol, *code, events);
    if (const std::set<std::string>& unknown = code->kernel->traits.unknown_accesses;
        !unknown.empty())
        add_unchecked_event(symbol,
                            {fmt::format("the accesses of {} instructions are not followed",
                                         fmt::join(unknown, " and "))},
                            true, events);
    return twin;
}

/// The driver sizes the stack by itself only for code without recursion.
void ContextChecks::enlarge_stack() {
    std::size_t limit = 0;
    TEXSCOPE_REQUIRE(cuCtxGetLimit, &limit, CU_LIMIT_STACK_SIZE);
    TEXSCOPE_REQUIRE(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, 4 * limit + 1024);
    stack_limit_ = limit;
}

CUfunction ContextChecks::begin(const KernelLaunch& launch,
                                const std::shared_ptr<const TwinCode>& code,
                                const std::map<std::string, u64>& reference_handles,
                                const std::vector<JsonObject>& variables,
                                std::vector<JsonObject>& events) {
    if (will_be_refused(launch.shape, code->original)) return nullptr;
    if (launch.has_clusters ||
        function_attribute(code->original, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) > 0)
        throw Error("it runs in thread block clusters");
    unload_orphans();
    Twin& twin = load(launch.symbol, code, events);
    if (launch.shape.block.volume() >
        function_attribute(twin.function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK))
        throw Error("with checks, its blocks need more registers than there are");
    if (launch.shape.shared_bytes >
        function_attribute(twin.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES))
        TEXSCOPE_REQUIRE(cuFuncSetAttribute, twin.function,
                         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                         static_cast<int>(launch.shape.shared_bytes));
    require_room_for_blocks(launch, *code, twin.records->kernel());

    instrument::LaunchRequest request = describe_resources(context_, backend_);
    request.shape = launch.shape;
    request.arguments = arguments_of(launch, *code->kernel);
    // By the time that the wait for it ends, a kernel has said which loop it is in.
    request.time_limit_seconds = control().wait_seconds / 2;
    request.logs_marks = true;
    request.last_words = address_of(last_words_);
    *last_words_ = {};
    note_dropped_rules(launch.symbol, session_.prepare(*twin.records, request), events);
    for (const CopiedConstant& constant : twin.constants)
        TEXSCOPE_REQUIRE(cuMemcpyDtoDAsync, constant.to, constant.from, constant.bytes, stream_);
    for (const auto& [name, handle] : reference_handles)
        backend_.write(twin.references.at(name), std::as_bytes(std::span(&handle, 1)));
    backend_.wait();
    if (code->kernel->traits.recursive_call) enlarge_stack();
    // Another context's memory has its records there.
    for (auto& [context, written] : Registry::get().written) {
        if (context != context_) written.note_everything();
    }
    events.push_back(twin.events->start_event().add_unless_empty("variables", variables));
    running_ = &twin;
    running_shape_ = launch.shape;
    return twin.function;
}

void ContextChecks::cancel() {
    running_ = nullptr;
    if (stack_limit_)
        TEXSCOPE_DRIVER(cuCtxSetLimit, CU_LIMIT_STACK_SIZE,
                        *std::exchange(stack_limit_, std::nullopt));
}

bool ContextChecks::end(CUresult result, std::vector<JsonObject>& events) {
    if (running_ == nullptr) return false;
    Twin& twin = *running_;
    if (result != CUDA_ERROR_NOT_READY) cancel();
    if (result != CUDA_SUCCESS) {
        const instrument::LastWords words = *last_words_;
        if ((words.check == static_cast<u32>(hits::Check::long_loop)) ==
            (result == CUDA_ERROR_NOT_READY))
            twin.events->add(running_shape_, words, events);
        return false;
    }
    try {
        const instrument::CheckResults results = session_.collect(*twin.records, true);
        if (!results.has_run) throw Error("the driver ran the original kernel");
        twin.events->add(running_shape_, results, events);
        for (const Hit& hit : results.hits) {
            if (hit.check == hits::Check::stray_into_other) Registry::get().mark_all_stale();
            snapshot_ledger().note_mistake(fmt::format("{} {} {} {}", twin.symbol, hit.site,
                                                       static_cast<u32>(hit.check), hit.is_mild));
        }
        return true;
    } catch (const Error& error) {
        Registry::get().note_unseen_writes();
        add_unchecked_event(twin.symbol, {error.what()}, false, events);
        return false;
    }
}

void ContextChecks::make_room() {
    if (running_ == nullptr && session_.scratch_bytes() >= scratch_worth_releasing)
        session_.release_scratch();
}

}  // namespace texscope::recorder
