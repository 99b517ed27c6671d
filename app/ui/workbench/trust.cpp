#include "ui/workbench/trust.h"

#include <fmt/format.h>

#include "compile/builtins.h"
#include "compile/cache.h"
#include "core/digest.h"
#include "platform/files.h"
#include "ui/widgets/dialogs.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

constexpr std::size_t most_code_shown = 100'000;

/// Empty if the file cannot be read.
std::string identity_of(const std::string& path) {
    try {
        return fmt::format("{} {}", sha256(read_text_file(path)),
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
    return code + kernel_text(kernel).substr(0, most_code_shown);
}

/// A yes is to the code that was shown, so it lapses when that changes.
std::string identity_with_code(const std::string& path, const KernelChoice& kernel) {
    try {
        return fmt::format("{} {}", sha256(kernel_text(kernel)), identity_of(path));
    } catch (const FileError&) {
        return {};
    }
}

void add_trusted(Preferences& preferences, const std::string& identity) {
    if (identity.empty()) return;
    std::erase(preferences.trusted, identity);
    preferences.trusted.insert(preferences.trusted.begin(), identity);
}

std::string name_of(const UntrustedWorkspace& asked) {
    return std::filesystem::path(asked.path).filename();
}

/// The question then comes again, with the code: the workspace may add macros to it.
void ask_for_kernel(Model& model, const UntrustedWorkspace& asked) {
    const std::filesystem::path source = asked.workspace.settings.kernel.source;
    model.file_request = {.title = "Find " + printable(source.filename().string()),
                          .suggested = std::filesystem::absolute(asked.path).remove_filename(),
                          .on_choice =
                              [&model, asked](const std::string& path, const auto& /*raw*/) {
                                  Workspace found = asked.workspace;
                                  found.settings.kernel.source = path;
                                  model.untrusted = untrusted_workspace(asked.path, found);
                              },
                          .on_cancel = [&model, asked] { model.untrusted = asked; },
                          .extensions = kernel_extensions};
}

/// Returns whether the user goes to look for the file.
bool draw_problem(const UntrustedWorkspace& asked) {
    wrapped(printable(fmt::format("{}: {}", name_of(asked), asked.problem)), color::warning);
    describe("trust.problem");
    ImGui::Dummy({0, px(4)});
    const bool finds = toggle_button("Find the file…", true);
    describe("trust.find", "If it has moved. The workspace's settings stay.");
    ImGui::SameLine();
    return finds;
}

/// Returns whether the user says yes.
bool draw_code(const UntrustedWorkspace& asked) {
    const KernelChoice& kernel = asked.workspace.settings.kernel;
    wrapped(printable(fmt::format("{} would compile and run {}{}.", name_of(asked),
                                  kernel.edited_text ? "its own edited text of " : "",
                                  kernel_file_name(kernel))));
    wrapped("That code, and the headers that it includes, can do all that you can on this machine.",
            color::muted);
    if (begin_plain_child("code", {0, std::min(px(260), ImGui::GetIO().DisplaySize.y / 3)},
                          ImGuiWindowFlags_HorizontalScrollbar))
        mono(asked.code, color::muted);
    ImGui::EndChild();
    const bool runs = toggle_button("Build and run", true);
    describe("trust.run",
             "You are not asked again while this file and its kernel stay as they are");
    ImGui::SameLine();
    return runs;
}

/// Returns whether the dialog stays.
bool draw_question(Model& model) {
    UntrustedWorkspace& asked = *model.untrusted;
    const bool finds = !asked.problem.empty() && draw_problem(asked);
    const bool runs = asked.problem.empty() && draw_code(asked);
    const bool looks = ImGui::Button("Open without its kernel");
    describe("trust.without", "Its input and settings, paused, with the built-in copy kernel");
    ImGui::SameLine();
    const bool cancels = ImGui::Button("Cancel");
    describe("trust.cancel");
    if (finds) ask_for_kernel(model, asked);
    if (looks) {
        model.log.note(
            "file", fmt::format("{} is shown with the copy kernel in place of {}", name_of(asked),
                                kernel_file_name(asked.workspace.settings.kernel)));
        asked.workspace.settings.kernel = {"copy"};
        ViewSettings paused = parse_view(asked.workspace.view_json, model.log);
        paused.running = false;
        asked.workspace.view_json = view_json(paused);
    }
    if (runs || looks) model.open_workspace_file(runs ? asked.path : "", asked.workspace);
    if (runs)
        add_trusted(model.preferences,
                    identity_with_code(asked.path, asked.workspace.settings.kernel));
    return !runs && !finds && !looks && !cancels;
}

}  // namespace

bool is_trusted(const Preferences& preferences, const std::string& path,
                const Workspace& workspace) {
    const KernelChoice& kernel = workspace.settings.kernel;
    if (find_builtin(kernel.source) != nullptr && kernel == KernelChoice{kernel.source})
        return true;
    const std::string own = identity_of(path);
    const std::string accepted = identity_with_code(path, kernel);
    return std::any_of(preferences.trusted.begin(), preferences.trusted.end(),
                       [&](const std::string& one) { return one == own || one == accepted; });
}

void trust_as_own(Preferences& preferences, const std::string& path) {
    add_trusted(preferences, identity_of(path));
}

UntrustedWorkspace untrusted_workspace(const std::string& path, const Workspace& workspace) {
    try {
        return {path, workspace, code_of(workspace.settings.kernel), {}};
    } catch (const FileError& error) {
        return {path, workspace, {}, error.what()};
    }
}

void draw_trust_dialog(Model& model) {
    if (!model.untrusted) return;
    const char* const title = model.untrusted->problem.empty()
                                  ? "Run this workspace's kernel?"
                                  : "This workspace's kernel cannot be read";
    if (!modal("trust", title, 620, [&] { return draw_question(model); })) model.untrusted.reset();
}

}  // namespace texscope::ui
