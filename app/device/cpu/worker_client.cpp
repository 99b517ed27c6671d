#include "device/cpu/worker_client.h"

#include <set>
#include <utility>

#include "device/cpu/sandbox.h"
#include "device/devices.h"

namespace texscope::cpu {
namespace {

constexpr double read_limit_seconds = 30;

/// A kernel may have overwritten the terminator.
template <std::size_t Length>
std::string bounded(const char (&text)[Length]) {
    return printable({text, strnlen(text, Length)});
}

}  // namespace

class WorkerClient::RemoteModule final : public Module {
  public:
    RemoteModule(WorkerClient& client, std::shared_ptr<const Program> program)
        : client_(client), program_(std::move(program)), number_(++client.modules_made_) {}

    void write_variable(const Symbol& variable, std::span<const u8> bytes) override {
        variables_[variable.address].assign(bytes.begin(), bytes.end());
        unsent_.insert(variable.address);
    }

    std::vector<u8> read_variable(const Symbol& variable) override {
        Message request = start_request(Command::read_variable);
        request.put(variable.address);
        request.put(variable.size);
        Message reply = client_.call(request, read_limit_seconds);
        const std::string_view bytes = reply.take_bytes();
        std::vector<u8> contents(bytes.begin(), bytes.end());
        // Do not trust the reply's length: a kernel can write to the socket too.
        contents.resize(variable.size);
        return contents;
    }

    void launch(const LaunchShape& shape, std::span<const std::string> arguments,
                double limit_seconds) override {
        Message request = start_request(Command::launch);
        request.put(shape);
        request.put(arguments.size());
        for (const std::string& argument : arguments)
            request.put_bytes(argument.data(), argument.size());
        const auto seconds = client_.call(request, limit_seconds).take<double>();
        if (client_.first_launch_seconds_ == 0) client_.first_launch_seconds_ = seconds;
    }

  private:
    /// Starts a request with the state that the worker lacks, which after a restart is all of it.
    Message start_request(Command command) {
        Process& process = client_.process();
        const Arena& arena = client_.arena_;
        Message request;
        const bool remap =
            std::exchange(process.arena_revision, arena.revision()) != arena.revision();
        request.put(remap ? arena.allocations().size() : 0);
        for (auto entry = arena.allocations().begin(); remap && entry != arena.allocations().end();
             ++entry) {
            request.put(entry->first);
            request.put(entry->second);
        }
        const bool reload = std::exchange(process.module, number_) != number_;
        request.put(program_->request.kernel.is_foreign && cpu_has_sandbox());
        request.put_bytes(program_->binary.data(), reload ? program_->binary.size() : 0);
        for (auto entry = variables_.begin(); reload && entry != variables_.end(); ++entry)
            unsent_.insert(entry->first);
        request.put(unsent_.size());
        for (const u64 address : std::exchange(unsent_, {})) {
            request.put(address);
            request.put_bytes(variables_[address].data(), variables_[address].size());
        }
        request.put(command);
        return request;
    }

    WorkerClient& client_;
    std::shared_ptr<const Program> program_;
    u64 number_;
    std::map<u64, std::vector<u8>> variables_;
    std::set<u64> unsent_;
};

WorkerClient::WorkerClient(Arena& arena)
    : arena_(arena), report_(new (arena.allocate(sizeof(Report))) Report{}) {}

std::unique_ptr<Module> WorkerClient::load(std::shared_ptr<const Program> program) {
    return std::make_unique<RemoteModule>(*this, std::move(program));
}

WorkerClient::Process& WorkerClient::process() {
    if (process_) return *process_;
    new (report_) Report{};
    auto [ours, theirs] = Channel::open();
    // Its idle threads must sleep, not spin: on a laptop they share the cores with software GL.
    auto child = std::make_unique<Child>(
        std::vector<std::string>{"/proc/self/exe", std::string(worker_flag)},
        std::vector<Redirect>{{theirs.get(), worker_socket}, {arena_.descriptor(), worker_arena}},
        std::vector<std::string>{"OMP_WAIT_POLICY=passive", "OMP_STACKSIZE=8M"});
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

LaunchSummary WorkerClient::take_summary() {
    LaunchSummary summary{std::exchange(first_launch_seconds_, 0), {}};
    for (Report::Cast& cast : report_->casts) {
        if (const u32 line = cast.line.exchange(0); line != 0) {
            summary.bad_casts.push_back({bounded(cast.file), static_cast<int>(line), cast.value,
                                         bounded(cast.type), cast.count.exchange(0)});
        }
    }
    return summary;
}

}  // namespace texscope::cpu
