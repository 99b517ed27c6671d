// Children, input, exit statuses and signals.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "../support/cases.h"
#include "../support/counter.h"

volatile std::sig_atomic_t caught = 0;

int work() {
    const Counter counter;
    counter.increase(1);
    std::printf("sum %g\n", counter.sum());
    return exit_status();
}

int start_child() {
    work();
    const pid_t child = fork();
    if (child == 0) {
        execl("/proc/self/exe", "process", "work", nullptr);
        _exit(127);
    }
    int status = 0;
    waitpid(child, &status, 0);
    std::printf("child %d\n", status);
    return work();
}

int echo_input() {
    work();
    for (int letter; (letter = std::getchar()) != EOF;) std::putchar(letter);
    return 0;
}

template <int number>
int die() {
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    const Counter counter;
    counter.increase(1);
    std::printf("sum %g\n", counter.sum());
    if (number == SIGABRT) std::abort();
    return std::raise(number);
}

// Says "ready", then waits up to a minute for SIGTERM or SIGINT.
int handle_signal() {
    for (int number : {SIGTERM, SIGINT})
        std::signal(number, [](int received) { caught = received; });
    work();
    std::puts("ready");
    for (int tick = 0; tick < 6000 && !caught; ++tick) usleep(10000);
    std::printf("caught %d\n", caught);
    return work();
}

int main(int argc, char** argv) {
    return run_case(argc, argv,
                    {{"work", work},
                     {"child", start_child},
                     {"echo", echo_input},
                     {"status-3", [] { return work() + 3; }},
                     {"abort", die<SIGABRT>},
                     {"segv", die<SIGSEGV>},
                     {"kill", die<SIGKILL>},
                     {"handler", handle_signal}});
}
