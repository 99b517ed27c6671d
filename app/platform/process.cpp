#include "platform/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include "core/error.h"
#include "platform/descriptor.h"

namespace texscope {
namespace {

struct Pipe {
    Pipe() {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0)
            throw SystemError("cannot make a pipe: " + errno_text());
        reader = Descriptor(ends[0]);
        writer = Descriptor(ends[1]);
    }
    Descriptor reader;
    Descriptor writer;
};

std::vector<char*> pointers_to(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size());
    for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
    return pointers;
}

// vfork, because fork would copy the page tables of gigabytes of texels, and posix_spawn cannot
// ask for the death signal. Between vfork and exec there are only system calls.
// NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
[[gnu::noinline]] pid_t spawn(char* const* argv, char* const* envp, const Redirect* redirects,
                              std::size_t redirect_count, const char* folder,
                              volatile int& failure) {
    const pid_t id = vfork();
    if (id != 0) return id;
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (std::size_t i = 0; i < redirect_count; ++i) dup2(redirects[i].from, redirects[i].to);
    if (*folder == '\0' || chdir(folder) == 0) execve(argv[0], argv, envp);
    failure = errno;
    _exit(127);
}
// NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)

}  // namespace

Child::Child(const std::vector<std::string>& arguments, const std::vector<Redirect>& redirects,
             const std::vector<std::string>& extra_environment, const std::string& folder) {
    std::vector<char*> argv = pointers_to(arguments);
    argv.push_back(nullptr);
    std::vector<char*> envp = pointers_to(extra_environment);
    for (char** variable = environ; *variable != nullptr; ++variable) {
        const std::string_view name(*variable, std::strcspn(*variable, "=") + 1);
        const auto replaces = [&](const std::string& extra) { return extra.starts_with(name); };
        if (std::none_of(extra_environment.begin(), extra_environment.end(), replaces))
            envp.push_back(*variable);
    }
    envp.push_back(nullptr);

    // Duplicate each source above all target numbers, so that one redirect cannot overwrite
    // another's source.
    std::vector<Descriptor> copies;
    std::vector<Redirect> moves;
    for (const Redirect& redirect : redirects) {
        copies.emplace_back(fcntl(redirect.from, F_DUPFD_CLOEXEC, 32));
        moves.push_back({copies.back().get(), redirect.to});
    }
    volatile int failure = 0;
    id_ = spawn(argv.data(), envp.data(), moves.data(), moves.size(), folder.c_str(), failure);
    if (id_ < 0) failure = errno;
    if (failure != 0) {
        if (id_ > 0) wait();
        throw SystemError(fmt::format("cannot start {}: {}", arguments[0], errno_text(failure)));
    }
}

Child::~Child() {
    if (id_ <= 0) return;
    kill(-id_, SIGKILL);
    wait();
}

int Child::wait() {
    int status = 0;
    while (waitpid(id_, &status, 0) < 0 && errno == EINTR) continue;
    id_ = 0;
    return status;
}

ProgramResult run_program(const std::vector<std::string>& arguments, std::chrono::seconds limit,
                          std::vector<std::string> extra_environment, const std::string& folder,
                          const std::stop_token& stop) {
    extra_environment.emplace_back("LC_ALL=C");
    std::array<Pipe, 2> pipes;
    const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
    Child child(arguments,
                {{nothing.get(), 0}, {pipes[0].writer.get(), 1}, {pipes[1].writer.get(), 2}},
                extra_environment, folder);
    std::array<pollfd, 2> waiting{};
    for (int i = 0; i < 2; ++i) {
        pipes[i].writer = Descriptor();
        waiting[i] = {pipes[i].reader.get(), POLLIN, 0};
    }
    ProgramResult result;
    const auto deadline = std::chrono::steady_clock::now() + limit;
    std::vector<char> chunk(65536);
    while (waiting[0].fd >= 0 || waiting[1].fd >= 0) {
        if (std::chrono::steady_clock::now() > deadline) {
            throw SystemError(
                fmt::format("{} did not finish within {} s", arguments[0], limit.count()));
        }
        if (stop.stop_requested()) throw Cancelled();
        if (poll(waiting.data(), waiting.size(), 50) <= 0) continue;
        for (int i = 0; i < 2; ++i) {
            if (waiting[i].revents == 0) continue;
            const ssize_t got = read(waiting[i].fd, chunk.data(), chunk.size());
            if (got > 0) (i == 0 ? result.output : result.errors).append(chunk.data(), got);
            if (got == 0) waiting[i].fd = -1;
        }
    }
    result.wait_status = child.wait();
    result.succeeded = result.wait_status == 0;
    return result;
}

std::string describe_wait_status(int status) {
    if (!WIFSIGNALED(status)) return fmt::format("exit status {}", WEXITSTATUS(status));
    return fmt::format("signal {} ({})", WTERMSIG(status), strsignal(WTERMSIG(status)));
}

}  // namespace texscope
