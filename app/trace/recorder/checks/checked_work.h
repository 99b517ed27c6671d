// Puts twins in place of the kernels of a launch or a graph, for the observer.
#pragma once

#include <functional>

#include "trace/recorder/checks/graphs.h"
#include "trace/recorder/checks/twin_code.h"

namespace texscope::recorder {

/// Waits a limited time for the work's stream, and returns CUDA_ERROR_NOT_READY after that.
using WaitForStream = std::function<CUresult()>;

/// Hold the registry's lock for all but the constructors, which compile the twins.
class CheckedWork {
  public:
    CheckedWork(CUcontext context, const KernelLaunch& launch);
    CheckedWork(CUcontext context, CUgraphExec graph);

    bool has_twins() const;
    /// Once the stream is idle. Returns the function or the graph to launch instead; null if the
    /// work is to run as it is.
    void* begin();
    /// The work runs as it is, for this reason unless one is known already.
    void leave_unchecked(const std::string& why);
    /// Call after the substitute of a graph was launched: runs the graph's nodes.
    void run_graph(CUstream stream, const WaitForStream& wait, const std::function<void()>& flush);

    /// Whether every kernel so far had its twin.
    bool is_complete = true;
    /// For the log, once the call has its number.
    std::vector<JsonObject> events;

  private:
    void compile_twins();
    CUfunction begin_step(std::size_t step);
    void leave_step_unchecked(std::size_t step, const std::string& why);

    CUcontext context_;
    bool is_graph_;
    std::vector<GraphStep> steps_;
    std::vector<std::shared_ptr<const TwinCode>> twins_;  // for each step; null unless a kernel
};

}  // namespace texscope::recorder
