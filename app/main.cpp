#include "cli/commands.h"
#include "platform/supervisor.h"

int main(int argc, char** argv) {
    using namespace texscope;
    serve_if_cpu_worker(argc, argv);
    return with_options(argc, argv, [&](const Options& options, Log& log) {
        if (options.verb == Options::Verb::trace) return trace_command(options, log);
        if (options.verb == Options::Verb::report) return report_command(options);
        // The watched process throws through here too, and so reports its own errors.
        return supervise([&] {
            if (options.needs_window()) become_window(argv);
            return options.verb == Options::Verb::run ? run_command(options, log)
                                                      : sample_command(options, log);
        });
    });
}
