#include "compile/preprocess/preprocess.h"

#include <fmt/format.h>

#include "compile/backend/toolchain.h"
#include "compile/cache.h"
#include "core/limits.h"

namespace texscope {
namespace {

constexpr std::chrono::seconds preprocess_limit(30);

}  // namespace

Preprocessor::Preprocessor(const CompileRequest& request, const std::string& source_text,
                           std::stop_token stop)
    : stop_(std::move(stop)), files_(request, source_text), scan_(scan_includes(files_, stop_)) {
    if (request.kernel.edited_text && !request.kernel.edited_header.empty()) {
        files_.put_edits_among(scan_.user_headers);
        scan_ = scan_includes(files_, stop_);
    }
    write_file_atomically(files_.work_folder() / "predefined.h", {scan_.predefined},
                          Durability::quick);
    for (const auto& [header, macros] : scan_.system_headers) stubs_.write(header, macros);
}

Preprocessed Preprocessor::run(const SupposedMacros& supposed) const {
    std::string macros;
    for (const auto& [name, value] : supposed.values)
        macros += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, value);
    for (const std::string& header : scan_.missing_headers)
        stubs_.write(
            header,
            std::count(supposed.headers.begin(), supposed.headers.end(), header) > 0 ? macros : "");

    const std::filesystem::path rule = files_.work_folder() / "headers.d";
    std::vector<std::string> command = files_.command(scan_.folders);
    command.insert(command.begin() + 1, {"-I" + stubs_.path().string(), "-Ulinux", "-Uunix"});
    command.insert(command.end(),
                   {"-nostdinc", "-idirafter", header_folder() / "stand-ins", "-idirafter",
                    spare_stubs_.path(), "-include", files_.work_folder() / "predefined.h", "-MD",
                    "-MF", rule, "-MT", "unit", "-E", files_.main_file()});
    ProgramResult expanded = run_program(command, preprocess_limit, {}, {}, stop_);
    require_working_compiler(command[0], expanded);
    Preprocessed result{files_.with_real_paths(std::move(expanded.output)), expanded.succeeded,
                        files_.with_real_paths(std::move(expanded.errors))};
    if (!expanded.succeeded) {
        result.headers = scan_.user_headers;
        return result;
    }
    for (const std::string& listed : prerequisites(read_file(rule, limits::text_file_bytes))) {
        const std::string header = files_.with_real_paths(listed);
        if (header.starts_with(header_folder().string())) {
            result.uses_helper = result.uses_helper || header.ends_with("/texscope.cuh");
        } else if (!header.starts_with(files_.work_folder().string())) {
            result.headers.push_back(header);
        }
    }
    return result;
}

}  // namespace texscope
