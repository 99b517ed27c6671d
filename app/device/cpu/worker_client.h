// The CPU device's side of its worker process, which is started again after each fault.
#pragma once

#include "device/cpu/protocol.h"
#include "device/device.h"
#include "platform/arena.h"
#include "platform/channel.h"
#include "platform/process.h"

namespace texscope::cpu {

class WorkerClient {
  public:
    explicit WorkerClient(Arena& arena);

    u64 next_module_number() { return ++modules_made_; }
    /// Loads the program first unless the worker has the module of that number. Returns whether a
    /// check has stopped the launch. Throws KernelFault.
    bool launch(u64 module, const Program& program, const LaunchRequest& request,
                std::string_view arguments, double limit_seconds);
    /// Summarizes the launches since the last call.
    LaunchSummary take_summary();

  private:
    struct Process {
        Channel channel;
        std::unique_ptr<Child> child;
        u64 arena_revision = 0;
        u64 module = 0;
    };

    Process& process();
    /// Throws KernelFault if the worker dies or is late.
    Message call(const Message& request, double limit_seconds);

    Arena& arena_;
    Report* report_;
    std::optional<Process> process_;
    u64 modules_made_ = 0;
    LaunchSummary summary_;
};

}  // namespace texscope::cpu
