#include "device/cpu/sandbox.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <seccomp.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include <csignal>
#include <memory>

#include "build_config.h"
#include "device/cpu/faults.h"

namespace texscope::cpu {
namespace {

/// The worker's only descriptors are its socket, /dev/null and in-memory modules, so calls that
/// take a descriptor can reach nothing else.
constexpr const char* allowed_calls[] = {
    "brk",
    "mmap",
    "munmap",
    "mremap",
    "mprotect",
    "madvise",
    "memfd_create",
    "getrandom",
    "read",
    "pread64",
    "write",
    "lseek",
    "fstat",
    "dup",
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
    "openat",
    "open",
    "newfstatat",
    "readlink",
    "prlimit64",
    "sched_getaffinity",
#endif
};

std::string library_path;
int library_file = -1;

/// A trapped system call's arguments and result, in the registers that the thread resumes with.
struct TrappedCall {
#if defined(__x86_64__)
    long argument(int index) const {
        constexpr int order[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10};
        return registers.gregs[order[index]];
    }
    void finish(long result) { registers.gregs[REG_RAX] = result; }
#else
    long argument(int index) const { return static_cast<long>(registers.regs[index]); }
    void finish(long result) { registers.regs[0] = result; }
#endif
    const char* text(int index) const { return reinterpret_cast<const char*>(argument(index)); }

    mcontext_t& registers;
};

/// dlopen runs a module's constructors, so the seccomp filter must already be active, but a filter
/// cannot inspect paths. This handler therefore emulates the loader's two path-based calls with
/// allowed ones. A kernel that makes those calls itself gains no access.
void on_forbidden_call(int /*signal*/, siginfo_t* info, void* context) {
    TrappedCall call{static_cast<ucontext_t*>(context)->uc_mcontext};
    const bool is_loading = library_file >= 0;
    if (is_loading && info->si_syscall == SYS_openat && call.text(1) == library_path)
        return call.finish(dup(library_file));
    if (is_loading && info->si_syscall == SYS_newfstatat && (call.argument(3) & AT_EMPTY_PATH) != 0)
        return call.finish(syscall(SYS_fstat, call.argument(0), call.argument(2)));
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

void* load_library_from(const Descriptor& file) {
    library_path = fmt::format("/proc/self/fd/{}", file.get());
    library_file = file.get();
    // The handler's copy of the descriptor shares its position.
    lseek(file.get(), 0, SEEK_SET);
    void* const handle = dlopen(library_path.c_str(), RTLD_NOW);
    library_file = -1;
    return handle;
}

}  // namespace texscope::cpu
