#include "cli/commands.h"

#include <fmt/format.h>

#include "platform/descriptor.h"
#include "platform/files.h"
#include "platform/memory.h"

namespace texscope {

void require_output_written() {
    if (std::fflush(stdout) != 0) throw FileError("cannot write the output: " + errno_text());
}

int with_options(int argc, char** argv, const std::function<int(const Options&, Log&)>& command) {
    char** const end = std::find(argv, argv + argc, std::string_view("--"));
    const bool json = std::count(argv, end, std::string_view("--json")) > 0;
    Log log(print_log_entry);
    try {
        const std::optional<Options> options = parse_options(argc, argv, log);
        const int status = options ? command(*options, log) : exit_done;
        require_output_written();
        return status;
    } catch (const std::bad_alloc&) {
        return print_failure(out_of_memory_text, json, log);
    } catch (const std::exception& error) {
        return print_failure(error.what(), json, log);
    }
}

void become_window(char** argv) {
    const std::filesystem::path program = own_executable().parent_path() / "texscope-window";
    // Spinning threads would take the cores from software GL. OpenMP reads this when it is loaded.
    setenv("OMP_WAIT_POLICY", "passive", 0);
    execv(program.c_str(), argv);
    throw SystemError(fmt::format("cannot start {}: {}", program.string(), errno_text()));
}

}  // namespace texscope
