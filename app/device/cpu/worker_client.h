// The CPU device's side of its worker process, which is started again after each fault.
#pragma once

#include "device/cpu/protocol.h"
#include "platform/arena.h"
#include "platform/channel.h"
#include "platform/process.h"

namespace texscope::cpu {

class WorkerClient {
  public:
    explicit WorkerClient(Arena& arena);

    std::unique_ptr<Module> load(std::shared_ptr<const Program> program);
    /// Summarizes the launches since the last call.
    LaunchSummary take_summary();

  private:
    class RemoteModule;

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
    double first_launch_seconds_ = 0;
};

}  // namespace texscope::cpu
