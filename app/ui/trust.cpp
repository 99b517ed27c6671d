#include "ui/trust.h"

#include <fmt/format.h>

#include "compile/builtins.h"
#include "compile/cache.h"
#include "platform/files.h"
#include "ui/dialogs.h"
#include "ui/widgets.h"

namespace texscope::ui {
namespace {

constexpr std::size_t most_code_shown = 100'000;

/// Empty if the file cannot be read.
std::string identity_of(const std::string& path) {
    try {
        return fmt::format("{} {}", digest(read_text_file(path)),
                           std::filesystem::absolute(path).lexically_normal().string());
    } catch (const FileError&) {
        return {};
    }
}

/// Macros and template arguments are code too.
std::string code_of(const KernelChoice& kernel) {
    std::string code;
    for (const std::string& define : kernel.defines) code += fmt::format("-D {}\n", define);
    for (const std::string& folder : kernel.include_folders) code += fmt::format("-I {}\n", folder);
    if (!kernel.entry.empty()) code += fmt::format("entry: {}\n", kernel.entry);
    try {
        return code + kernel_text(kernel).substr(0, most_code_shown);
    } catch (const FileError& error) {
        return code + error.what();
    }
}

/// Returns whether the dialog stays.
bool draw_question(Model& model) {
    UntrustedWorkspace& asked = *model.untrusted;
    if (asked.code.empty()) asked.code = code_of(asked.workspace.settings.kernel);
    wrapped(printable(fmt::format("{} would compile and run {}.",
                                  std::filesystem::path(asked.path).filename().string(),
                                  kernel_file_name(asked.workspace.settings.kernel))));
    wrapped("That code, and the headers that it includes, can do all that you can on this machine.",
            color::muted);
    if (begin_plain_child("code", {0, std::min(px(260), ImGui::GetIO().DisplaySize.y / 3)},
                          ImGuiWindowFlags_HorizontalScrollbar))
        mono(asked.code, color::muted);
    ImGui::EndChild();
    const bool runs = toggle_button("Build and run", true);
    describe("trust.run", "You are not asked again while this file stays as it is");
    ImGui::SameLine();
    const bool looks = ImGui::Button("Open without its kernel");
    describe("trust.without", "Its input and settings, paused, with the built-in copy kernel");
    ImGui::SameLine();
    const bool cancels = ImGui::Button("Cancel");
    describe("trust.cancel");
    if (looks) asked.workspace.settings.kernel = {"copy"};
    if (runs || looks) model.open_workspace(asked.workspace);
    if (runs || looks) model.workspace_path = runs ? asked.path : "";
    if (looks) model.set_running(false);
    if (runs) trust(model.preferences, asked.path);
    return !runs && !looks && !cancels;
}

}  // namespace

bool is_trusted(const Preferences& preferences, const std::string& path,
                const Workspace& workspace) {
    const KernelChoice& kernel = workspace.settings.kernel;
    if (find_builtin(kernel.source) != nullptr && kernel == KernelChoice{kernel.source})
        return true;
    return std::count(preferences.trusted.begin(), preferences.trusted.end(), identity_of(path)) >
           0;
}

void trust(Preferences& preferences, const std::string& path) {
    const std::string identity = identity_of(path);
    if (identity.empty()) return;
    std::erase(preferences.trusted, identity);
    preferences.trusted.insert(preferences.trusted.begin(), identity);
}

void draw_trust_dialog(Model& model) {
    if (model.untrusted &&
        !modal("trust", "Run this workspace's kernel?", 620, [&] { return draw_question(model); }))
        model.untrusted.reset();
}

}  // namespace texscope::ui
