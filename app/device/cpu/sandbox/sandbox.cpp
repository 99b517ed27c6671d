#include "device/cpu/sandbox/sandbox.h"

#include <seccomp.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <memory>

#include "build_config.h"
#include "device/cpu/sandbox/faults.h"

namespace texscope::cpu {
namespace {

/// The worker's only descriptors are its socket and /dev/null, so calls that
/// take a descriptor can reach nothing else.
constexpr const char* allowed_calls[] = {
    "brk",
    "mmap",
    "munmap",
    "mremap",
    "mprotect",
    "madvise",
    "getrandom",
    "read",
    "write",
    "fstat",
    "close",
    "recvfrom",
    "sendto",
    "futex",
    "sched_yield",
    "pause",
    "ppoll",
    "nanosleep",
    "clock_nanosleep",
    "clock_gettime",
    "gettimeofday",
    "rt_sigreturn",
    "rt_sigprocmask",
    "sigaltstack",
    "restart_syscall",
    "getpid",
    "gettid",
    "exit",
    "exit_group",
#if TEXSCOPE_SANITIZE
    // The sanitizers probe memory with a pipe, read /proc and write reports.
    "pipe2",
    "lseek",
    "openat",
    "open",
    "newfstatat",
    "readlink",
    "prlimit64",
    "sched_getaffinity",
#endif
};

void on_forbidden_call(int /*signal*/, siginfo_t* info, void* /*context*/) {
    end_at_system_call(info->si_syscall);
}

}  // namespace

bool enter_sandbox() {
    const std::unique_ptr<void, void (*)(scmp_filter_ctx)> filter(seccomp_init(SCMP_ACT_TRAP),
                                                                  seccomp_release);
    bool is_ready = filter && seccomp_attr_set(filter.get(), SCMP_FLTATR_CTL_TSYNC, 1) == 0 &&
                    seccomp_attr_set(filter.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_TRAP) == 0;
    for (const char* name : allowed_calls)
        is_ready = is_ready && seccomp_rule_add(filter.get(), SCMP_ACT_ALLOW,
                                                seccomp_syscall_resolve_name(name), 0) == 0;
    // abort signals its own thread.
    const scmp_arg_cmp own_process{0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(getpid()), 0};
    is_ready = is_ready && seccomp_rule_add_array(filter.get(), SCMP_ACT_ALLOW, SYS_tgkill, 1,
                                                  &own_process) == 0;

    struct sigaction action {};
    action.sa_sigaction = on_forbidden_call;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    return is_ready && sigaction(SIGSYS, &action, nullptr) == 0 && seccomp_load(filter.get()) == 0;
}

std::string system_call_name(int number) {
    const std::unique_ptr<char, void (*)(void*)> name(
        seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, number), std::free);
    return name ? name.get() : std::to_string(number);
}

}  // namespace texscope::cpu
