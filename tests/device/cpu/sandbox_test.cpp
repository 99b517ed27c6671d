// A kernel that writes beyond its memory can come to run any code in the worker.
#include "device/cpu/sandbox/sandbox.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "device/cpu/sandbox/faults.h"
#include "device/devices.h"
#include "platform/files.h"

namespace texscope::cpu {
namespace {

TEST(Sandbox, KeepsFilesSocketsAndProcessesOutOfReach) {
    if (!cpu_has_sandbox()) GTEST_SKIP() << "Linux refuses the filter here";
    const TemporaryFolder folder(std::filesystem::temp_directory_path());
    const std::string kept = folder.path() / "kept";
    const std::string made = folder.path() / "made";
    write_file_atomically(kept, {"text"});
    const std::pair<std::string_view, std::function<long()>> attempts[] = {
        {"open openat", [&] { return open(made.c_str(), O_WRONLY | O_CREAT, 0600); }},
        {"open openat", [&] { return open(kept.c_str(), O_RDONLY); }},
        {"unlink unlinkat", [&] { return unlink(kept.c_str()); }},
        {"socket", [] { return socket(AF_UNIX, SOCK_STREAM, 0); }},
        // Newer versions of glibc's fork begin with another call.
        {"clone", [] { return syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0); }},
        {"execve", [] { return execl("/bin/true", "true", nullptr); }},
        {"kill", [] { return kill(getpid(), 0); }}};
    void* const shared =
        mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    for (const auto& [calls, attempt] : attempts) {
        Report& report = *new (shared) Report{};
        const pid_t child = fork();
        if (child == 0) {
            report_faults_to(report);
            if (enter_sandbox()) attempt();
            _exit(0);
        }
        waitpid(child, nullptr, 0);
        EXPECT_TRUE(is_one_of(system_call_name(report.forbidden_call), calls)) << calls;
    }
    munmap(shared, sizeof(Report));
    EXPECT_TRUE(std::filesystem::exists(kept) && !std::filesystem::exists(made));
}

}  // namespace
}  // namespace texscope::cpu
