// texscope-doctor.exe: whether CUDA and Direct3D 11 can share a texture on this machine.
#include <fmt/format.h>
#include <windows.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <thread>

#include "doctor/serial.h"
#include "doctor/windows/windows_probe.h"

namespace texscope::doctor {
namespace {

/// The probe runs on a thread of its own, so that a driver that crashes or hangs is reported too.
struct Progress {
    std::mutex mutex;
    std::condition_variable changed;
    Probe probe;
    bool has_ended = false;

    void end(Outcome outcome, const std::string& detail) {
        has_ended = true;
        changed.notify_all();
        if (probe.steps.empty() || probe.steps.back().outcome != Outcome::running) return;
        probe.steps.back().outcome = outcome;
        probe.steps.back().detail = detail;
    }
};

Progress& progress = *new Progress;

LONG WINAPI on_crash(EXCEPTION_POINTERS* crash) {
    std::unique_lock lock(progress.mutex);
    progress.end(Outcome::crashed, fmt::format("the probe ended with exception {:#010x}",
                                               crash->ExceptionRecord->ExceptionCode));
    lock.unlock();
    Sleep(INFINITE);
    return EXCEPTION_EXECUTE_HANDLER;
}

Probe watch_probe(std::chrono::duration<double> step_limit) {
    SetUnhandledExceptionFilter(on_crash);
    std::unique_lock lock(progress.mutex);
    std::thread([] {
        Prober prober({.is_direct3d = true}, [](const Probe& so_far) {
            const std::lock_guard turn(progress.mutex);
            progress.probe = so_far;
            progress.changed.notify_all();
        });
        probe_cuda(prober);
        probe_direct3d(prober);
        const std::lock_guard turn(progress.mutex);
        progress.end(Outcome::passed, {});
    }).detach();
    while (!progress.has_ended) {
        if (progress.changed.wait_for(lock, step_limit) == std::cv_status::timeout)
            progress.end(Outcome::hung, fmt::format("no answer within {} s", step_limit.count()));
    }
    return progress.probe;
}

/// A console that was opened by a double click closes with the program.
void wait_if_console_is_ours() {
    DWORD process = 0;
    DWORD mode = 0;
    if (GetConsoleProcessList(&process, 1) != 1 ||
        GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) == 0)
        return;
    std::puts("\nPress Enter to close.");
    std::getchar();
}

int run_doctor(const std::vector<std::string_view>& words) {
    const char* const chosen = std::getenv("TEXSCOPE_DOCTOR_TIMEOUT");
    const double seconds = chosen != nullptr ? parse_number(chosen).value_or(0) : 30;
    if (!(seconds > 0 && seconds <= 3600)) {
        std::fputs("TEXSCOPE_DOCTOR_TIMEOUT must be a number of seconds, up to 3600\n", stderr);
        return 2;
    }
    const bool is_json = words.size() == 1 && words[0] == "--json";
    if (!words.empty() && !is_json) {
        const bool wants_help = is_one_of(words[0], "--help -h /?");
        std::fputs(
            "usage: texscope-doctor [--json]\nSays whether CUDA and Direct3D 11 can share a "
            "texture here, and if not, why.\n",
            wants_help ? stdout : stderr);
        return wants_help ? 0 : 2;
    }
    const Facts facts{read_windows_machine(), watch_probe(std::chrono::duration<double>(seconds))};
    const Diagnosis diagnosis = diagnose(facts);
    std::fputs((is_json ? json_report(facts, diagnosis) : text_report(facts, diagnosis)).c_str(),
               stdout);
    if (!is_json) wait_if_console_is_ours();
    return diagnosis.interop_works ? 0 : 1;
}

}  // namespace
}  // namespace texscope::doctor

int main(int argc, char** argv) {
    const int status = texscope::doctor::run_doctor({argv + 1, argv + argc});
    std::fflush(nullptr);
    // Not a return: a broken driver can hang while it is unloaded.
    TerminateProcess(GetCurrentProcess(), status);
}
