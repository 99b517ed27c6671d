#include "ui/workbench/workbench_model.h"

#include <fmt/format.h>

#include "compile/builtins.h"
#include "core/json.h"
#include "pipeline/workspace/consent.h"
#include "platform/files.h"

namespace texscope::ui {
namespace fs = std::filesystem;

void WorkbenchModel::show_line(const SourceLine& where) {
    focus_on(where);
    view.tab = Tab::source;
}

void WorkbenchModel::save_texture(const std::string& key, const std::string& path) {
    send(command::Save{key, path});
}

void WorkbenchModel::set(const std::string& key, std::string_view typed) {
    attempt([&] {
        apply_settings_json(settings,
                            dump_json({{key, trim(typed).empty() ? Json() : Json(trim(typed))}}));
    });
}

void WorkbenchModel::set_running(bool running) {
    view.running = running;
    send(command::Run{running});
}

void WorkbenchModel::step() {
    view.running = false;
    send(command::Step{1});
}

void WorkbenchModel::choose_kernel(const std::string& source) {
    preferences.shelve(settings);
    if (std::exchange(visit.awaits_kernel, false) && visit.arguments &&
        find_builtin(source) == nullptr) {
        settings.pass().kernel = {source, visit.arguments->entry()};
        settings.pass().edited_from.clear();
        settings.pass().values.clear();
        settings.pass().bindings.clear();
        return take_up_draft();
    }
    visit.arguments.reset();
    settings = with_kernel(settings, source);
    take_up_draft();
    if (settings.has_pass_list() || !settings.resources.empty()) return;
    const Tab tab = view.tab;
    view = parse_view(preset_workspace(source).view_json, log);
    view.tab = tab;
    send(command::Reset{});
    set_running(true);
}

void WorkbenchModel::choose_input(InputSource input) {
    // A file comes in its own size and format.
    if (!find_pattern(input.name)) {
        settings.size.reset();
        settings.format = nullptr;
        settings.kind = {};
        view.shading = {};
    }
    settings.missing_files.erase(settings.input.name);
    settings.input = std::move(input);
    view.fit = true;
    send(command::Reset{true});
}

void WorkbenchModel::open(const FileChoice& file) {
    const bool opened = attempt([&] {
        const std::string absolute = fs::absolute(file.path).lexically_normal();
        const FileKind kind = file.raw ? FileKind::picture : kind_of_file(file.path);
        if (kind == FileKind::picture) return choose_input({absolute, file.raw});
        if (kind == FileKind::kernel) {
            read_text_file(file.path);
            return choose_kernel(absolute);
        }
        const Workspace loaded = load_foreign_workspace(file.path, log);
        if (!pending_) pending_ = {absolute, settings, view};
        pending_->path = absolute;
        open_workspace(loaded);
    });
    if (opened && !file.raw) preferences.remember(file.path);
}

void WorkbenchModel::check_files() {
    note_missing_files(settings);
    is_asking_for_files_ = !settings.missing_files.empty();
    if (is_asking_for_files_) view.running = false;
    for (const std::string& path : settings.missing_files)
        log.warning("file", path + " is not there; File > Find missing files looks for it");
}

void WorkbenchModel::ask_for_missing_file(const std::string& path) {
    is_asking_for_files_ = false;
    const auto take = [this, path](const std::string& found, const auto& /*raw*/) {
        relocate_file(settings, path, fs::absolute(found).lexically_normal());
        is_asking_for_files_ = true;
        send(command::Reset{true});
    };
    shell.ask_for_file({.title = "Find " + printable(fs::path(path).filename().string()),
                        .suggested = workspace_path.empty()
                                         ? fs::path()
                                         : fs::absolute(workspace_path).remove_filename(),
                        .on_choice = take,
                        .on_cancel = [this] { is_asking_for_files_ = true; }});
}

void WorkbenchModel::open_workspace(const Workspace& workspace) {
    preferences.shelve(settings);
    settings = workspace.settings;
    visit.arguments.reset();
    view = parse_view(workspace.view_json, log);
    followed_textures_ = {input_key, output_key};
    check_files();
    send(command::Run{view.running, true});
    send(command::Reset{true});
}

void WorkbenchModel::settle_pending_workspace(bool accepted) {
    if (!pending_) return;
    PendingWorkspace pending = *std::exchange(pending_, std::nullopt);
    if (accepted) {
        workspace_path = pending.path;
        log.note("file", "opened " + workspace_path);
        return;
    }
    settings = std::move(pending.settings_before);
    view = std::move(pending.view_before);
}

void WorkbenchModel::end_visit() {
    if (!visit.own_setup) return;
    open_workspace(*std::exchange(visit.own_setup, std::nullopt));
    visit.awaits_kernel = false;
}

void WorkbenchModel::save_workspace_as(bool ask) {
    const auto save = [this](std::string path, const std::optional<RawLayout>& /*raw*/) {
        const bool saved = attempt([&] {
            Workspace whole = workspace();
            for (Pass& pass : whole.settings.passes) pass.kernel.is_foreign = false;
            copy_cached_files(path, whole.settings);
            keep_what_saving_drops(path, log);
            save_workspace(path, whole);
        });
        if (!saved) return;
        // What has run here need not be asked about when the file is opened again.
        for (const PassStatus& pass : snapshot->passes) {
            if (pass.program && !pass.awaits_consent && !cpu_has_sandbox())
                attempt([&] { give_consent(*pass.program); });
        }
        log.note("file", "saved " + path);
        preferences.remember(path);
        workspace_path = std::move(path);
    };
    if (!ask && !workspace_path.empty() && !pending_) return save(workspace_path, {});
    const std::string name = fs::path(settings.pass().kernel.source).stem().string() + ".texscope";
    shell.ask_for_file({.title = "Save the workspace",
                        .saves = true,
                        .suggested = workspace_path.empty() ? name : workspace_path,
                        .on_choice = save,
                        .extensions = workspace_extensions});
}

void WorkbenchModel::compare_with_cpu() {
    send(command::CompareWithCpu{});
    view.textures = {cpu_result_key, settings.passes[settings.last_pass()].writes};
    view.shading.difference = true;
}

void WorkbenchModel::ask_to_export(CudaApi api) {
    const auto start = [this, api](const std::string& folder, const auto& /*raw*/) {
        log.note("export", "writing " + folder);
        if (has_error(snapshot->findings))
            log.warning(
                "export",
                "the kernel has an error finding, and the program has no checks: it may fault");
        // It compiles the kernel, which the window must not wait for.
        export_ = std::async(std::launch::async, [chosen = settings, folder, api, &messages = log] {
            try {
                const std::size_t files = export_project(chosen, folder, {api}, messages).size();
                messages.note("export",
                              fmt::format("wrote {} to {}; its README.md says how to build it",
                                          count_of(files, "file"), folder));
            } catch (const std::exception& error) {
                messages.error("export", error.what());
            }
        });
    };
    shell.ask_for_file(
        {.title = "Name a new folder for the standalone program",
         .saves = true,
         .suggested = fs::path(settings.pass().kernel.source).stem().string() + "-interop",
         .on_choice = start,
         .makes_folder = true});
}

bool WorkbenchModel::is_exporting() const {
    return export_.valid() &&
           export_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

}  // namespace texscope::ui
