#include "device/cpu/worker_client.h"

#include <cstring>
#include <utility>

#include "compile/backend/toolchain.h"
#include "device/cpu/sandbox/sandbox.h"

namespace texscope::cpu {
namespace {

/// A kernel may have overwritten the terminator.
template <std::size_t Length>
std::string bounded(const char (&text)[Length]) {
    return printable({text, strnlen(text, Length)});
}

}  // namespace

WorkerClient::WorkerClient(Arena& arena)
    : arena_(arena), report_(new (arena.allocate(sizeof(Report))) Report{}) {}

bool WorkerClient::launch(const WorkerModule& module, const LaunchRequest& request,
                          std::string_view arguments, double limit_seconds) {
    Process& worker = process();
    Message message;
    const u64 revision = arena_.revision();
    const auto allocations = std::exchange(worker.arena_revision, revision) != revision
                                 ? arena_.allocations()
                                 : std::map<std::size_t, std::size_t>();
    message.put(allocations.size());
    for (const auto& [offset, bytes] : allocations) {
        message.put(offset);
        message.put(bytes);
    }
    message.put(module.needs_sandbox);
    const auto [place, is_loaded] = place_for(module.number);
    message.put(place);
    message.put_bytes(module.code.data(), is_loaded ? 0 : module.code.size());
    message.put(request);
    message.put_bytes(arguments.data(), arguments.size());

    Message answer = call(message, limit_seconds);
    const auto reply = answer.take<LaunchReply>();
    if (summary_.kernel_seconds == 0) summary_.kernel_seconds = reply.seconds;
    summary_.printf_calls += reply.printf_calls;
    for (std::string_view calls = answer.take_bytes();
         calls.size() >= sizeof(PrintfCall) && summary_.printed.size() < request.most_printed;
         calls.remove_prefix(sizeof(PrintfCall))) {
        PrintfCall& printed = summary_.printed.emplace_back();
        std::memcpy(&printed, calls.data(), sizeof printed);
    }
    return reply.was_stopped != 0;
}

std::pair<u32, bool> WorkerClient::place_for(u64 module) {
    auto& places = process().places;
    auto place = std::ranges::find(places, module, &Place::module);
    const bool is_loaded = place != places.end();
    if (!is_loaded) place = std::ranges::min_element(places, {}, &Place::last_use);
    *place = {module, ++launches_};
    return {place - places.begin(), is_loaded};
}

WorkerClient::Process& WorkerClient::process() {
    if (process_) return *process_;
    new (report_) Report{};
    auto [ours, theirs] = Channel::open();
    // Its idle threads must sleep, not spin: on a laptop they share the cores with software GL.
    auto child = std::make_unique<Child>(
        std::vector<std::string>{worker_program(), std::string(serve_flag)},
        std::vector<Redirect>{{theirs.get(), worker_socket}, {arena_.descriptor(), worker_arena}},
        std::vector<std::string>{"OMP_WAIT_POLICY=passive"});
    Message greeting;
    greeting.put(arena_.base());
    greeting.put(report_);
    ours.send(greeting);
    return process_.emplace(Process{std::move(ours), std::move(child)});
}

Message WorkerClient::call(const Message& request, double limit_seconds) {
    Process& worker = process();
    if (worker.channel.send(request) &&
        !worker.channel.wait(std::chrono::duration<double>(limit_seconds))) {
        process_.reset();
        throw KernelFault(KernelFault::Kind::timed_out, "");
    }
    if (std::optional<Message> reply = worker.channel.receive()) return std::move(*reply);
    const int status = worker.child->wait();
    process_.reset();
    if (const int call = report_->forbidden_call; call >= 0)
        throw KernelFault(KernelFault::Kind::crashed,
                          "the kernel was stopped at the system call " + system_call_name(call) +
                              ": kernels get no files, sockets or processes");
    throw KernelFault(KernelFault::Kind::crashed,
                      report_->faulted != 0
                          ? "the kernel " + bounded(report_->fault)
                          : "the kernel's process ended with " + describe_wait_status(status));
}

LaunchSummary WorkerClient::take_summary() { return std::exchange(summary_, {}); }

}  // namespace texscope::cpu
