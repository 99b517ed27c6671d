#include "trace/recorder/checks/checked_work.h"

#include "trace/recorder/checks/context_checks.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {

CheckedWork::CheckedWork(CUcontext context, const KernelLaunch& launch)
    : context_(context), is_graph_(false), steps_{launch} {
    compile_twins();
}

CheckedWork::CheckedWork(CUcontext context, CUgraphExec graph)
    : context_(context), is_graph_(true) {
    {
        const std::lock_guard lock(Registry::get().mutex);
        try {
            if (Registry::get().streams_in_capture > 0) throw Error("a stream was being captured");
            steps_ = GraphCopies::get().steps_of(graph, context);
        } catch (const Error& error) {
            add_unchecked_event("graph", {error.what()}, false, events);
        }
    }
    compile_twins();
}

void CheckedWork::compile_twins() {
    std::unique_lock lock(Registry::get().mutex);
    const bool has_padded_memory = Registry::get().has_padded_memory;
    const bool may_call_driver = Registry::get().streams_in_capture == 0;
    lock.unlock();
    for (const GraphStep& step : steps_) {
        const auto* const launch = std::get_if<KernelLaunch>(&step);
        twins_.push_back(
            launch != nullptr && may_call_driver
                ? twin_code_of(context_, launch->function, launch->symbol, has_padded_memory)
                : nullptr);
    }
}

bool CheckedWork::has_twins() const {
    return std::any_of(twins_.begin(), twins_.end(),
                       [](const auto& twin) { return twin && twin->kernel; });
}

void CheckedWork::leave_step_unchecked(std::size_t step, const std::string& why) {
    const auto* const launch = std::get_if<KernelLaunch>(&steps_[step]);
    if (launch == nullptr) return;
    is_complete = false;
    Registry::get().note_unseen_writes();
    const Obstacle obstacle =
        twins_[step] && !twins_[step]->kernel ? twins_[step]->obstacle : Obstacle{why};
    if (!obstacle.why.empty()) add_unchecked_event(launch->symbol, obstacle, false, events);
}

void CheckedWork::leave_unchecked(const std::string& why) {
    for (std::size_t step = 0; step < steps_.size(); ++step) leave_step_unchecked(step, why);
}

CUfunction CheckedWork::begin_step(std::size_t step) {
    try {
        return ContextChecks::of(context_).begin(std::get<KernelLaunch>(steps_[step]), twins_[step],
                                                 events);
    } catch (const Error& error) {
        leave_step_unchecked(step, error.what());
        return nullptr;
    }
}

void* CheckedWork::begin() {
    if (!is_graph_) return begin_step(0);
    try {
        return GraphCopies::get().empty_graph(context_);
    } catch (const Error& error) {
        leave_unchecked(error.what());
        return nullptr;
    }
}

void CheckedWork::run_graph(CUstream stream, const WaitForStream& wait,
                            const std::function<void()>& flush) {
    CUresult waited = CUDA_SUCCESS;
    for (std::size_t step = 0; step < steps_.size(); ++step) {
        if (const auto* copy = std::get_if<CUDA_MEMCPY3D>(&steps_[step])) note_copy(*copy);
        if (const auto* fill = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&steps_[step]))
            note_fill(*fill);
        const bool has_twin = twins_[step] && twins_[step]->kernel;
        if (has_twin && waited == CUDA_SUCCESS) waited = wait();
        CUfunction twin = nullptr;
        if (has_twin && waited == CUDA_SUCCESS) {
            twin = begin_step(step);
        } else {
            leave_step_unchecked(step, waited == CUDA_ERROR_NOT_READY
                                           ? "earlier work on the GPU was still running"
                                           : "");
        }
        const CUresult result = submit(steps_[step], twin, stream);
        if (result != CUDA_SUCCESS && waited == CUDA_SUCCESS)
            write_note(
                fmt::format("a node of a graph failed with {} when it was run by itself; "
                            "--no-check leaves graphs as they are",
                            driver_error_name(result)));
        if (twin == nullptr) continue;
        flush();
        waited = wait();
        is_complete = ContextChecks::of(context_).end(waited, events) && is_complete;
    }
}

}  // namespace texscope::recorder
