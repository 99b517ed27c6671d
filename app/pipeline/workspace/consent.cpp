#include "pipeline/workspace/consent.h"

#include <fmt/format.h>

#include "core/digest.h"
#include "device/devices.h"
#include "platform/files.h"

namespace texscope {
namespace {

std::filesystem::path consent_file() { return config_folder() / "trusted-code"; }

std::string options_text(const KernelChoice& kernel) {
    std::string text;
    for (const std::string& define : kernel.defines) text += fmt::format("-D {}\n", define);
    for (const std::string& name : kernel.undefines) text += fmt::format("-U {}\n", name);
    return kernel.entry.empty() ? text : fmt::format("{}entry {}\n", text, kernel.entry);
}

/// One digest of them all, so that a yes does not cover another mix of the same files. It has no
/// paths, so it lasts when a project moves.
std::string code_digest(const Program& program) {
    std::multiset<std::string> digests;
    for (const auto& file : program.file_digests) digests.insert(file.second);
    return sha256(
        fmt::format("{}\n{}", fmt::join(digests, " "), options_text(program.request.kernel)));
}

std::string consents() {
    return file_stamp(consent_file()) != 0 ? read_text_file(consent_file()) : "";
}

}  // namespace

bool needs_consent(const Program& program) {
    return program.request.kernel.is_foreign && program.request.target.is_cpu() &&
           !cpu_has_sandbox() && !contains(consents(), code_digest(program));
}

void give_consent(const Program& program) {
    make_config_folder();
    write_file_atomically(consent_file(), {consents(), code_digest(program), "\n"});
}

std::string code_listing(const Program& program) {
    std::string text;
    for (const auto& [path, digest] : program.file_digests)
        text += fmt::format("{}  {}\n", digest.substr(0, 12), path);
    return printable(text + options_text(program.request.kernel));
}

}  // namespace texscope
