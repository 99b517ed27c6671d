// The kernel's source: unsaved edits, and saving them.
#include <fmt/format.h>
#include <utf8cpp/utf8.h>

#include <utility>

#include "compile/builtins.h"
#include "core/digest.h"
#include "core/limits.h"
#include "platform/files.h"
#include "ui/workbench/workbench_model.h"

namespace texscope::ui {
namespace fs = std::filesystem;
namespace {

/// The edited text with the byte-order mark and line ends that the file has on disk.
std::string in_style_of(const std::string& path, const std::string& text) {
    const std::string before =
        file_stamp(path) != 0 ? read_file(path, limits::text_file_bytes) : "";
    const std::string mark = before.substr(0, utf8::starts_with_bom(before) ? sizeof utf8::bom : 0);
    return fmt::format(
        "{}{}", mark,
        fmt::join(split(text, '\n'), before.find("\r\n") != std::string::npos ? "\r\n" : "\n"));
}

}  // namespace

void WorkbenchModel::take_up_draft() {
    if (!preferences.unshelve(settings)) return;
    log.warning("kernel",
                fmt::format("{} is shown with your unsaved edits; Revert goes back to the file",
                            settings.pass().kernel.edited_header.empty()
                                ? kernel_file_name(settings.pass().kernel)
                                : settings.pass().kernel.edited_header));
}

void WorkbenchModel::edit_source(const std::string& header, const std::string& before,
                                 const std::string& after) {
    KernelChoice& kernel = settings.pass().kernel;
    if (!kernel.edited_text) settings.pass().edited_from = sha256(before);
    kernel.edited_header = header;
    kernel.edited_text = after;
    last_keystroke_ = std::chrono::steady_clock::now();
    // Whoever edits code that they have let run makes it their own.
    if (snapshot->can_step && snapshot->program->request.kernel.source == kernel.source &&
        snapshot->device.target.is_cpu())
        kernel.is_foreign = false;
    share_edits(settings);
}

bool WorkbenchModel::is_typing() const {
    constexpr std::chrono::milliseconds pause(450);
    return std::chrono::steady_clock::now() - last_keystroke_ < pause;
}

void WorkbenchModel::discard_edits() {
    if (settings.pass().kernel.edited_text) preferences.unshelve(settings);
    settings.pass().kernel.edited_text.reset();
    settings.pass().kernel.edited_header.clear();
    settings.pass().edited_from.clear();
    share_edits(settings);
}

bool WorkbenchModel::edits_conflict() {
    const std::string& path = settings.pass().kernel.edited_file();
    if (!settings.pass().kernel.edited_text || find_builtin(path) != nullptr ||
        file_stamp(path) == 0)
        return false;
    const std::pair basis(file_stamp(path), settings.pass().edited_from);
    if (std::exchange(conflict_basis_, basis) != basis)
        attempt([&] { has_conflict_ = !edits_start_from(settings, read_text_file(path)); });
    return has_conflict_;
}

bool WorkbenchModel::has_own_file() const {
    return find_builtin(settings.pass().kernel.source) == nullptr &&
           !is_in_cache(settings.pass().kernel.source);
}

void WorkbenchModel::save_source(SourceSave how) {
    if (how == SourceSave::in_place && edits_conflict()) {
        return log.error("file", fmt::format("not saved: {} has changed on disk since your edits "
                                             "began; choose Overwrite or Reload above the source",
                                             settings.pass().kernel.edited_file()));
    }
    const bool edits_header = !settings.pass().kernel.edited_header.empty();
    if (edits_header && how != SourceSave::as_copy) {
        attempt([&] {
            const std::string path = settings.pass().kernel.edited_header;
            write_file_atomically(path, {in_style_of(path, *settings.pass().kernel.edited_text)});
            log.note("file", "saved " + path);
            discard_edits();
        });
        return;
    }
    const auto save = [this, edits_header](const std::string& path,
                                           const std::optional<RawLayout>& /*raw*/) {
        attempt([&] {
            write_file_atomically(path, {in_style_of(path, kernel_text(settings.pass().kernel))});
            log.note("file", "saved " + path);
            preferences.remember(path);
            // The copy's local includes are still beside the original.
            const fs::path folder = fs::absolute(settings.pass().kernel.source).parent_path();
            const std::string original = settings.pass().kernel.source;
            if (!edits_header) discard_edits();
            for (Pass& pass : settings.passes) {
                if (pass.kernel.source != original) continue;
                if (find_builtin(original) == nullptr && folder != fs::absolute(path).parent_path())
                    pass.kernel.include_folders.push_back(folder);
                pass.kernel.source = path;
            }
        });
    };
    if (how != SourceSave::as_copy && has_own_file())
        return save(std::string(settings.pass().kernel.source), {});
    shell.ask_for_file(
        {.title = "Save a copy of the kernel, and open it",
         .saves = true,
         .suggested =
             "my-" + fs::path(kernel_file_name(settings.pass().kernel)).filename().string(),
         .on_choice = save,
         .extensions = kernel_extensions});
}

}  // namespace texscope::ui
