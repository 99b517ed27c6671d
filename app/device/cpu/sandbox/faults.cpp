#include "device/cpu/sandbox/faults.h"

#include <unistd.h>

#include <csignal>
#include <vector>

namespace texscope::cpu {
namespace {

constexpr std::size_t signal_stack_bytes = 256 << 10;

Report* shared_report = nullptr;

void on_signal(int signal, siginfo_t* info, void* /*context*/) {
    if (signal != SIGSEGV && signal != SIGBUS)
        end_with_fault("ended the CPU device's worker with signal {}", signal);
    // Translated code turns a misaligned address into one beyond all memory.
    const auto address = reinterpret_cast<std::uintptr_t>(info->si_addr);
    if (info->si_code == SI_KERNEL || address >> 52 != 0) {
        set_fault_result(cuda_result::misaligned_address);
        end_with_fault("used an address that is misaligned, or far from any memory");
    }
    end_with_fault("used the address {:#x}, which is not its own", address);
}

}  // namespace

void set_fault_result(int result) { shared_report->result = result; }

void end_with_fault_text(std::string_view what) {
    // Other threads are likely to hit the same fault; only the first one reports it.
    while (shared_report->faulted.exchange(1) != 0) pause();
    shared_report->fault[what.copy(shared_report->fault, sizeof(Report::fault) - 1)] = '\0';
    _exit(1);
}

void end_at_system_call(int number) {
    shared_report->forbidden_call = number;
    end_with_fault_text({});
}

void report_faults_to(Report& report) {
    shared_report = &report;
    struct sigaction action {};
    action.sa_sigaction = on_signal;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT})
        sigaction(signal, &action, nullptr);
}

void prepare_thread_for_faults() {
    thread_local std::vector<char> memory;
    if (!memory.empty()) return;
    memory.resize(signal_stack_bytes);
    const stack_t stack{memory.data(), 0, memory.size()};
    sigaltstack(&stack, nullptr);
}

}  // namespace texscope::cpu
