#include "ui/shell/model.h"

#include <fmt/format.h>

#include <utility>

#include "compile/builtins.h"
#include "core/json.h"
#include "io/image_file.h"
#include "io/png_writer.h"
#include "platform/files.h"
#include "platform/memory.h"
#include "trace/capture/reader.h"
#include "ui/workbench/trust.h"

namespace texscope::ui {
namespace fs = std::filesystem;
namespace {

constexpr double reading_zoom = 24;

}  // namespace

bool Model::attempt(const std::function<void()>& action) {
    try {
        action();
        return true;
    } catch (const std::bad_alloc&) {
        log.error("texscope", std::string(out_of_memory_text));
    } catch (const std::runtime_error& error) {
        log.error("texscope", error.what());
    }
    return false;
}

void Model::set(const std::string& key, std::string_view typed) {
    attempt([&] {
        apply_settings_json(settings,
                            dump_json({{key, trim(typed).empty() ? Json() : Json(trim(typed))}}));
    });
}

void Model::set_running(bool running) {
    view.running = running;
    commands.emplace_back(command::Run{running});
}

void Model::step() {
    view.running = false;
    commands.emplace_back(command::Step{1});
}

void Model::swap() { commands.emplace_back(command::Swap{}); }

void Model::choose_kernel(const std::string& source) {
    preferences.shelve(settings);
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
    const Tab tab = view.tab;
    view = parse_view(preset_workspace(source).view_json, log);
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
        const Workspace loaded = load_workspace(path, log);
        if (!is_trusted(preferences, absolute, loaded)) {
            untrusted = untrusted_workspace(absolute, loaded);
            return;
        }
        open_workspace_file(absolute, loaded);
    });
    if (opened && !raw) preferences.remember(path);
}

void Model::open_workspace(const Workspace& workspace) {
    preferences.shelve(settings);
    settings = workspace.settings;
    recorded_arguments.reset();
    view = parse_view(workspace.view_json, log);
    commands.emplace_back(command::Run{view.running, true});
    commands.emplace_back(command::Reset{true});
}

void Model::open_workspace_file(const std::string& path, const Workspace& workspace) {
    if (!pending_workspace) pending_workspace = {path, settings, view};
    pending_workspace->path = path;
    open_workspace(workspace);
}

void Model::settle_pending_workspace(bool accepted) {
    if (!pending_workspace) return;
    PendingWorkspace pending = *std::exchange(pending_workspace, std::nullopt);
    if (accepted) {
        workspace_path = pending.path;
        if (!workspace_path.empty()) log.note("file", "opened " + workspace_path);
        return;
    }
    settings = std::move(pending.settings_before);
    view = std::move(pending.view_before);
}

void Model::undo_replay() {
    if (!before_replay) return;
    open_workspace(*std::exchange(before_replay, std::nullopt));
    awaits_recorded_kernel = false;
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
    const std::string name = shown.name + (png_holds_exactly(format) ? ".png"
                                           : format.is_float()       ? ".exr"
                                                                     : ".npy");
    file_request = {"Save as .png, .exr, .npy or .raw", true, name, false,
                    [this, key = shown.texture](const std::string& path, const auto& /*raw*/) {
                        commands.emplace_back(command::Save{key, path});
                    }};
    file_request->extensions = savable_extensions;
}

void Model::save_workspace_as(bool ask) {
    const auto save = [this](std::string path, const std::optional<RawLayout>& /*raw*/) {
        const bool saved = attempt([&] {
            Workspace whole = workspace();
            copy_cached_files(path, whole.settings);
            keep_what_saving_drops(path, log);
            save_workspace(path, whole);
        });
        if (!saved) return;
        trust_as_own(preferences, path);
        log.note("file", "saved " + path);
        preferences.remember(path);
        workspace_path = std::move(path);
    };
    if (!ask && !workspace_path.empty() && !pending_workspace) return save(workspace_path, {});
    const std::string name = fs::path(settings.kernel.source).stem().string() + ".texscope";
    file_request = {"Save the workspace", true, workspace_path.empty() ? name : workspace_path,
                    false, save};
    file_request->extensions = workspace_extensions;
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
    file_request->makes_folder = true;
}

void Model::zoom_to(double zoom) {
    view.camera.zoom = std::clamp(zoom, least_zoom, most_zoom);
    view.fit = false;
}

void Model::show_line(const SourceLine& where) {
    line_to_show = where;
    view.tab = Tab::source;
}

void Model::go_to(Point texel, Side side) {
    view.camera_on_left = side == left;
    view.pin = texel;
    view.camera.x = std::clamp(texel.x + 0.5, -1e6, 1e6);
    view.camera.y = std::clamp(texel.y + 0.5, -1e6, 1e6);
    zoom_to(std::max(view.camera.zoom, reading_zoom));
}

}  // namespace texscope::ui
