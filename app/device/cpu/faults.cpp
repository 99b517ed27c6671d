#include "device/cpu/faults.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>

namespace texscope::cpu {
namespace {

constexpr std::size_t signal_stack_bytes = 256 << 10;
constexpr rlim_t main_stack_bytes = 8 << 20;

Report* shared_report = nullptr;

/// Does not allocate, so a signal handler can use it.
template <std::size_t Length, class... Arguments>
void write_text(char (&out)[Length], fmt::format_string<Arguments...> format,
                Arguments&&... arguments) {
    *fmt::format_to_n(out, Length - 1, format, std::forward<Arguments>(arguments)...).out = '\0';
}

std::uintptr_t stack_pointer(const void* context) {
    const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__x86_64__)
    return registers.gregs[REG_RSP];
#else
    return registers.sp;
#endif
}

void on_signal(int signal, siginfo_t* info, void* context) {
    const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
    const std::uintptr_t stack = stack_pointer(context);
    char what[sizeof(Report::fault)];
    if (signal == SIGFPE) {
        write_text(what,
                   "divided an integer by zero, which a GPU lets pass with a meaningless result");
    } else if (signal != SIGSEGV && signal != SIGBUS) {
        write_text(what,
                   "ran into undefined behaviour, such as a function that ends without returning "
                   "its value (signal {})",
                   signal);
    } else if (address + 0x10000 > stack && address < stack + 0x10000) {
        write_text(what, "overflowed its stack, by endless recursion or a very large local array");
    } else {
        write_text(what, "used the address {:#x}, which is not its own", address);
    }
    end_with_fault(what);
}

}  // namespace

void end_with_fault(const char* what) {
    // Other threads are likely to hit the same fault; only the first one reports it.
    while (shared_report->faulted.exchange(1) != 0) pause();
    write_text(shared_report->fault, "{}", what);
    _exit(1);
}

void end_at_system_call(int number) {
    shared_report->forbidden_call = number;
    end_with_fault("");
}

void report_faults_to(Report& report) {
    shared_report = &report;
    struct sigaction action {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
        sigaction(signal, &action, nullptr);
    // With no limit, endless recursion would take all of the machine's memory first.
    rlimit stack{};
    getrlimit(RLIMIT_STACK, &stack);
    stack.rlim_cur = std::min(stack.rlim_cur, main_stack_bytes);
    setrlimit(RLIMIT_STACK, &stack);
}

void prepare_thread_for_faults() {
    thread_local std::vector<char> memory;
    if (!memory.empty()) return;
    memory.resize(signal_stack_bytes);
    const stack_t stack{memory.data(), 0, memory.size()};
    sigaltstack(&stack, nullptr);
}

void fault(const char* what, int x, int y) {
    char text[sizeof(Report::fault)];
    if (x == 0 && y == 0) end_with_fault(what);
    write_text(text, "{}, at byte {} of row {}", what, x, y);
    end_with_fault(text);
}

void cast_out_of_range(const char* file, u32 line, double value, const char* type) {
    for (Report::Cast& cast : shared_report->casts) {
        u32 found = 0;
        if (cast.line.compare_exchange_strong(found, line)) {
            write_text(cast.file, "{}", file);
            write_text(cast.type, "{}", type);
            cast.value = value;
        } else if (found != line) {
            continue;
        }
        ++cast.count;
        return;
    }
}

}  // namespace texscope::cpu
