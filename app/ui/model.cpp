#include "ui/model.h"

#include <fmt/format.h>

#include <utility>

#include "compile/builtins.h"
#include "compile/cache.h"
#include "core/json.h"
#include "core/limits.h"
#include "platform/files.h"
#include "trace/reader.h"

namespace texscope::ui {
namespace fs = std::filesystem;
namespace {

constexpr double reading_zoom = 24;

std::string draft_key(const std::string& source) {
    return find_builtin(source) != nullptr ? source
                                           : fs::absolute(source).lexically_normal().string();
}

/// The edited text with the byte-order mark and line ends that the file has on disk.
std::string in_style_of(const std::string& path, const std::string& text) {
    const std::string before =
        file_stamp(path) != 0 ? read_file(path, limits::text_file_bytes) : "";
    const std::string_view mark = before.starts_with("\xef\xbb\xbf") ? "\xef\xbb\xbf" : "";
    return fmt::format(
        "{}{}", mark,
        fmt::join(split(text, '\n'), before.find("\r\n") != std::string::npos ? "\r\n" : "\n"));
}

}  // namespace

bool Model::attempt(const std::function<void()>& action) {
    try {
        action();
        return true;
    } catch (const std::runtime_error& error) {
        log.error("texscope", error.what());
        return false;
    }
}

void Model::set(const std::string& key, std::string_view typed) {
    attempt([&] {
        apply_settings_json(settings,
                            dump_json({{key, trim(typed).empty() ? Json() : Json(trim(typed))}}));
    });
}

void Model::set_running(bool running) { commands.emplace_back(command::Run{running}); }

void Model::step() { commands.emplace_back(command::Step{1}); }

void Model::swap() { commands.emplace_back(command::Swap{}); }

void Model::shelve_edits() {
    if (settings.kernel.edited_text)
        preferences.drafts[draft_key(settings.kernel.source)] = {*settings.kernel.edited_text,
                                                                 settings.edited_from};
}

void Model::take_up_draft() {
    auto draft = preferences.drafts.extract(draft_key(settings.kernel.source));
    if (!draft) return;
    settings.kernel.edited_text = draft.mapped()[0];
    settings.edited_from = draft.mapped()[1];
    log.warning("kernel",
                fmt::format("{} is shown with your unsaved edits; Revert goes back to the file",
                            kernel_file_name(settings.kernel)));
}

void Model::edit_source(const std::string& before, const std::string& after) {
    if (!settings.kernel.edited_text) settings.edited_from = digest(before);
    settings.kernel.edited_text = after;
}

void Model::discard_edits() {
    settings.kernel.edited_text.reset();
    settings.edited_from.clear();
}

bool Model::edits_conflict() {
    const std::string& path = settings.kernel.source;
    if (!settings.kernel.edited_text || find_builtin(path) != nullptr || file_stamp(path) == 0)
        return false;
    if (std::exchange(disk_stamp_, file_stamp(path)) != file_stamp(path))
        attempt([&] { disk_digest_ = digest(read_text_file(path)); });
    return disk_digest_ != settings.edited_from;
}

void Model::choose_kernel(const std::string& source) {
    shelve_edits();
    if (std::exchange(awaits_recorded_kernel, false) && recorded_arguments &&
        find_builtin(source) == nullptr) {
        settings.kernel = {source, recorded_arguments->entry};
        settings.edited_from.clear();
        settings.values.clear();
        settings.bindings.clear();
        return take_up_draft();
    }
    recorded_arguments.reset();
    settings = with_kernel(settings, source);
    take_up_draft();
    const Builtin* builtin = find_builtin(source);
    const Tab tab = view.tab;
    view = builtin != nullptr
               ? parse_view(
                     dump_json(parse_json(builtin->preset_json).value("view", Json::object())), log)
               : ViewSettings();
    view.tab = tab;
    commands.emplace_back(command::Reset{});
    set_running(true);
}

void Model::choose_input(InputSource input) {
    // A file comes in its own size and format.
    if (!find_pattern(input.name)) {
        settings.size.reset();
        settings.format = nullptr;
        view.shading = {};
    }
    settings.input = std::move(input);
    view.fit = true;
    commands.emplace_back(command::Reset{true});
}

void Model::open(const std::string& path, const std::optional<RawLayout>& raw) {
    if (shows_capture || trace::looks_like_capture(path)) {
        handed_over = {path, raw};
        return;
    }
    const bool opened = attempt([&] {
        const std::string absolute = fs::absolute(path).lexically_normal();
        const FileKind kind = raw ? FileKind::picture : kind_of_file(path);
        if (kind == FileKind::picture) return choose_input({absolute, raw});
        if (kind == FileKind::kernel) {
            read_text_file(path);
            return choose_kernel(absolute);
        }
        open_workspace(load_workspace(path, log));
        workspace_path = absolute;
        log.note("file", "opened " + absolute);
    });
    if (opened && !raw) preferences.remember(path);
}

void Model::open_workspace(const Workspace& workspace) {
    shelve_edits();
    settings = workspace.settings;
    recorded_arguments.reset();
    view = parse_view(workspace.view_json, log);
    commands.emplace_back(command::Reset{true});
    set_running(view.running);
}

void Model::ask_to_open() {
    file_request = {
        "Open an image, a kernel, a workspace or a capture",
        false,
        {},
        true,
        [this](const std::string& path, const std::optional<RawLayout>& raw) { open(path, raw); }};
}

void Model::ask_to_save_texture(Side side) {
    const SideInspection& shown = snapshot->inspection.sides[side];
    if (shown.shape.format == nullptr || !shown.absence.empty()) return;
    const Format& format = *shown.shape.format;
    const bool fits_png = !format.is_float() && !format.layout.is_signed_integer() &&
                          format.layout.channel_bytes <= 2;
    const std::string name = shown.name + (fits_png ? ".png" : format.is_float() ? ".exr" : ".npy");
    file_request = {"Save as .png, .exr, .npy or .raw", true, name, false,
                    [this, key = shown.texture](const std::string& path, const auto& /*raw*/) {
                        commands.emplace_back(command::Save{key, path});
                    }};
}

void Model::save_workspace_as(bool ask) {
    const auto save = [this](std::string path, const std::optional<RawLayout>& /*raw*/) {
        // Unless that would replace a file that the dialog did not ask about.
        if (const std::string named = path + std::string(workspace_extension);
            !fs::path(path).has_extension() && file_stamp(named) == 0)
            path = named;
        if (!attempt([&] { save_workspace(path, workspace()); })) return;
        log.note("file", "saved " + path);
        preferences.remember(path);
        workspace_path = std::move(path);
    };
    if (!ask && !workspace_path.empty()) return save(workspace_path, {});
    const std::string name =
        fs::path(settings.kernel.source).stem().string() + std::string(workspace_extension);
    file_request = {"Save the workspace", true, workspace_path.empty() ? name : workspace_path,
                    false, save};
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
            settings.kernel.source = path;
            discard_edits();
        });
    };
    if (how != SourceSave::as_copy && find_builtin(settings.kernel.source) == nullptr)
        return save(std::string(settings.kernel.source), {});
    file_request = {"Save a copy of the kernel, and open it", true,
                    "my-" + fs::path(kernel_file_name(settings.kernel)).filename().string(), false,
                    save};
}

void Model::compare_with_cpu() {
    commands.emplace_back(command::CompareWithCpu{});
    view.textures = {cpu_result_key, output_key};
    view.shading.difference = true;
}

void Model::ask_to_export(CudaApi api) {
    const auto start = [this, api](const std::string& folder, const auto& /*raw*/) {
        log.note("export", "writing " + folder);
        if (has_error(snapshot->findings))
            log.warning(
                "export",
                "the kernel has an error finding, and the program has no checks: it may fault");
        // It compiles the kernel, which the window must not wait for.
        exporting =
            std::async(std::launch::async, [chosen = settings, folder, api, &messages = log] {
                try {
                    const std::size_t files = export_project(chosen, folder, api, messages).size();
                    messages.note("export",
                                  fmt::format("wrote {} to {}; its README.md says how to build it",
                                              count_of(files, "file"), folder));
                } catch (const std::exception& error) {
                    messages.error("export", error.what());
                }
            });
    };
    file_request = {"Name a new folder for the standalone program", true,
                    fs::path(settings.kernel.source).stem().string() + "-interop", false, start};
}

void Model::zoom_to(double zoom) {
    view.camera.zoom = std::clamp(zoom, least_zoom, most_zoom);
    view.fit = false;
}

void Model::go_to(Point texel) {
    view.pin = texel;
    view.camera.x = std::clamp(texel.x + 0.5, -1e6, 1e6);
    view.camera.y = std::clamp(texel.y + 0.5, -1e6, 1e6);
    zoom_to(std::max(view.camera.zoom, reading_zoom));
}

}  // namespace texscope::ui
