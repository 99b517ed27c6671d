#include "cli/commands.h"
#include "doctor/probe.h"
#include "platform/supervisor.h"

int main(int argc, char** argv) {
    using namespace texscope;
    using Verb = Options::Verb;
    doctor::serve_if_probe(argc, argv);
    return with_options(argc, argv, [&](const Options& options, Log& log) {
        // These run no kernel in this process.
        if (options.verb == Verb::trace) return trace_command(options, log);
        if (options.verb == Verb::report) return report_command(options);
        if (options.verb == Verb::doctor) return doctor_command(options, log);
        if (options.verb == Verb::export_project) return export_command(options, log);
        // The watched process throws through here too, and so reports its own errors.
        return supervise([&] {
            if (options.needs_window()) become_window(argv);
            auto* command = run_command;
            if (options.verb == Verb::lesson) command = lesson_command;
            if (options.verb == Verb::sample) command = sample_command;
            if (options.verb == Verb::replay) command = replay_command;
            const int status = command(options, log);
            require_output_written();
            return status;
        });
    });
}
