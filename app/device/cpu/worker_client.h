// The CPU device's side of its worker process, which is started again after each fault.
#pragma once

#include "device/cpu/protocol.h"
#include "device/device.h"
#include "platform/arena.h"
#include "platform/channel.h"
#include "platform/process.h"

namespace texscope::cpu {

struct WorkerModule {
    /// From WorkerClient::next_module_number.
    u64 number;
    std::string_view code;
    bool needs_sandbox;
};

class WorkerClient {
  public:
    explicit WorkerClient(Arena& arena);

    u64 next_module_number() { return ++modules_made_; }
    /// Loads the module first unless the worker still has it. Returns whether a check has stopped
    /// the launch. Throws KernelFault.
    bool launch(const WorkerModule& module, const LaunchRequest& request,
                std::string_view arguments, double limit_seconds);
    /// The error that a GPU gives for the last fault.
    int fault_result() const { return report_->result; }
    /// Summarizes the launches since the last call.
    LaunchSummary take_summary();

  private:
    struct Place {
        u64 module = 0;
        u64 last_use = 0;
    };
    struct Process {
        Channel channel;
        std::unique_ptr<Child> child;
        u64 arena_revision = 0;
        std::array<Place, module_places> places{};
    };

    Process& process();
    /// Among the worker's modules, and whether it is there already.
    std::pair<u32, bool> place_for(u64 module);
    /// Throws KernelFault if the worker dies or is late.
    Message call(const Message& request, double limit_seconds);

    Arena& arena_;
    Report* report_;
    std::optional<Process> process_;
    std::atomic<u64> modules_made_ = 0;
    u64 launches_ = 0;
    LaunchSummary summary_;
};

}  // namespace texscope::cpu
