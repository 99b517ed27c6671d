// The kernel's source: unsaved edits, and saving them.
#include <fmt/format.h>

#include <utf8cpp/utf8.h>
#include <utility>

#include "compile/builtins.h"
#include "compile/cache.h"
#include "core/digest.h"
#include "core/limits.h"
#include "platform/files.h"
#include "ui/shell/model.h"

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

void Model::take_up_draft() {
    if (!preferences.unshelve(settings)) return;
    log.warning("kernel",
                fmt::format("{} is shown with your unsaved edits; Revert goes back to the file",
                            kernel_file_name(settings.kernel)));
}

void Model::edit_source(const std::string& before, const std::string& after) {
    if (!settings.kernel.edited_text) settings.edited_from = sha256(before);
    settings.kernel.edited_text = after;
}

void Model::discard_edits() {
    if (settings.kernel.edited_text) preferences.unshelve(settings);
    settings.kernel.edited_text.reset();
    settings.edited_from.clear();
}

bool Model::edits_conflict() {
    const std::string& path = settings.kernel.source;
    if (!settings.kernel.edited_text || find_builtin(path) != nullptr || file_stamp(path) == 0)
        return false;
    if (std::exchange(disk_stamp_, file_stamp(path)) != file_stamp(path))
        attempt([&] { disk_digest_ = sha256(read_text_file(path)); });
    return disk_digest_ != settings.edited_from;
}

bool Model::has_own_file() const {
    return find_builtin(settings.kernel.source) == nullptr && !is_in_cache(settings.kernel.source);
}

void Model::save_source(SourceSave how) {
    if (how == SourceSave::in_place && edits_conflict()) {
        return log.error("file", fmt::format("not saved: {} has changed on disk since your edits "
                                             "began; choose Overwrite or Reload above the source",
                                             settings.kernel.source));
    }
    const auto save = [this](const std::string& path, const std::optional<RawLayout>& /*raw*/) {
        attempt([&] {
            write_file_atomically(path, {in_style_of(path, kernel_text(settings.kernel))});
            log.note("file", "saved " + path);
            preferences.remember(path);
            // The copy's local includes are still beside the original.
            const fs::path folder = fs::absolute(settings.kernel.source).parent_path();
            if (find_builtin(settings.kernel.source) == nullptr &&
                folder != fs::absolute(path).parent_path())
                settings.kernel.include_folders.push_back(folder);
            discard_edits();
            settings.kernel.source = path;
        });
    };
    if (how != SourceSave::as_copy && has_own_file())
        return save(std::string(settings.kernel.source), {});
    file_request = {"Save a copy of the kernel, and open it", true,
                    "my-" + fs::path(kernel_file_name(settings.kernel)).filename().string(), false,
                    save};
    file_request->extensions = kernel_extensions;
}

}  // namespace texscope::ui
