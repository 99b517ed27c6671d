#include "cli/scene.h"

#include <fmt/format.h>

#include "compile/builtins.h"
#include "core/image/patterns.h"
#include "core/json.h"
#include "platform/files.h"
#include "trace/capture/reader.h"

namespace texscope {
namespace {

constexpr double run_timeout_seconds = 30;

bool exists(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::exists(path, ignored);
}

/// FILE[:ENTRY], where either part may hold colons of its own.
std::pair<std::string, std::string> split_kernel(const std::string& text) {
    for (std::size_t end = text.size(); end != std::string::npos && end > 0;
         end = text.rfind(':', end - 1)) {
        const std::string source = text.substr(0, end);
        if (find_builtin(source) != nullptr || exists(source))
            return {source, text.substr(std::min(end + 1, text.size()))};
    }
    if (text.find_first_of("./") != std::string::npos)
        read_text_file(text.substr(0, text.find(':')));
    std::vector<std::string_view> names;
    for (const Builtin& builtin : all_builtins()) names.push_back(builtin.name);
    throw UsageError(fmt::format("'{}' is neither a file nor a built-in kernel; those are {}", text,
                                 fmt::join(names, ", ")));
}

void apply_option(Settings& settings, const std::string& key, const std::string& value) {
    try {
        apply_settings_json(settings, dump_json({{key, value}}));
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("--{}", error.what()));
    }
}

/// The workspace or the presets that the other options then change.
Workspace base_of(const SceneOptions& scene, std::optional<FileKind> kind, Options::Verb verb,
                  Log& log) {
    Workspace workspace;
    if (kind == FileKind::workspace) workspace = load_foreign_workspace(*scene.file, log);
    Settings& settings = workspace.settings;
    // Where the window last paused is of no concern to a run.
    if (verb != Options::Verb::window || scene.pass)
        settings.stops_after_selected = scene.pass.has_value();
    if (scene.pass) apply_option(settings, "pass", *scene.pass);
    const bool is_of_one_pass = scene.kernel || scene.settings.contains("block") ||
                                scene.settings.contains("grid") ||
                                scene.settings.contains("shared");
    if (settings.passes.size() > 1 && is_of_one_pass && !scene.pass)
        throw UsageError(
            "the workspace has several passes; say with --pass which one --kernel, --block, --grid "
            "or --shared is for");
    if (kind == FileKind::kernel && scene.kernel)
        throw UsageError("there are two kernels: give either FILE or --kernel");
    if (verb == Options::Verb::sample || (kind == FileKind::workspace && !scene.kernel))
        return workspace;

    const auto [source, entry] =
        split_kernel(kind == FileKind::kernel
                         ? *scene.file
                         : scene.kernel.value_or(verb == Options::Verb::run ? "copy" : "warp"));
    if (kind == FileKind::workspace) {
        workspace.settings.pass().kernel = {source};
    } else {
        workspace = preset_workspace(source);
    }
    workspace.settings.pass().kernel.entry = entry;
    return workspace;
}

void apply_raw_layout(const SceneOptions& scene, Settings& settings) {
    const bool complete = scene.settings.contains("size") && scene.settings.contains("format");
    if ((scene.pitch || scene.offset) && !complete)
        throw UsageError(
            "--pitch and --offset describe a raw dump, which also needs --size and --format");
    if (!complete) return;
    Json raw{{"size", scene.settings.at("size")}, {"format", scene.settings.at("format")}};
    if (scene.pitch) raw["pitch"] = *scene.pitch;
    if (scene.offset) raw["offset"] = *scene.offset;
    apply_settings_json(settings, dump_json({{"raw", raw}}));
}

Json view_changes(const std::string& text) {
    constexpr std::string_view usage = R"(--view takes a JSON object, such as {"zoom": 8})";
    Json changes;
    try {
        changes = parse_json(text);
    } catch (const Error& error) {
        throw UsageError(fmt::format("{}: {}", usage, error.what()));
    }
    if (!changes.is_object()) throw UsageError(std::string(usage));
    return changes;
}

void add_compiler_options(const SceneOptions& scene, KernelChoice& kernel) {
    kernel.include_folders.insert(kernel.include_folders.end(), scene.include_folders.begin(),
                                  scene.include_folders.end());
    kernel.defines.insert(kernel.defines.end(), scene.defines.begin(), scene.defines.end());
    kernel.undefines.insert(kernel.undefines.end(), scene.undefines.begin(), scene.undefines.end());
}

}  // namespace

void build_replay_settings(const SceneOptions& scene, Options& options) {
    Settings& settings = options.workspace.settings;
    settings.timeout_seconds = run_timeout_seconds;
    for (const auto& [key, value] : scene.settings) apply_option(settings, key, value);
    for (const std::string& id : scene.allowed) settings.allowed.insert(rule_with_id(id));
    KernelChoice& kernel =
        settings.pass().kernel = {.source = {}, .is_foreign = !scene.kernel && !options.trusts};
    if (scene.kernel) std::tie(kernel.source, kernel.entry) = split_kernel(*scene.kernel);
    add_compiler_options(scene, kernel);
}

std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                     std::string_view option) {
    const std::size_t equals = text.find('=');
    if (equals == std::string::npos || equals == 0 || equals + 1 == text.size()) {
        throw UsageError(fmt::format("{} takes NAME=VALUE, not '{}'", option, text));
    }
    return {std::string(trim(text.substr(0, equals))), text.substr(equals + 1)};
}

void build_scene(const SceneOptions& scene, Options& options, Log& log) {
    std::optional<FileKind> kind;
    const bool is_capture = scene.file && trace::looks_like_capture(*scene.file);
    if (scene.file && !is_capture)
        kind = !exists(*scene.file) && scene.file->find(".cu") != std::string::npos
                   ? FileKind::kernel
                   : kind_of_file(*scene.file);
    if (std::error_code ignored;
        kind == FileKind::picture && std::filesystem::is_directory(*scene.file, ignored))
        throw FileError(fmt::format(
            "cannot open {}: it is a folder, and not a capture, which holds events.jsonl",
            *scene.file));
    options.file = scene.file.value_or("");
    if (is_capture && options.verb != Options::Verb::window)
        throw UsageError(
            fmt::format("{} is a capture; open it with texscope or texscope report", options.file));
    if (is_capture) options.capture = options.file;
    if (options.call && options.capture.empty()) throw UsageError("--call needs a capture");
    options.workspace = base_of(scene, kind, options.verb, log);
    Settings& settings = options.workspace.settings;
    if (options.verb == Options::Verb::run) {
        settings.swap_each_step = settings.swap_each_step || kind != FileKind::workspace;
        if (settings.timeout_seconds == Settings().timeout_seconds)
            settings.timeout_seconds = run_timeout_seconds;
    }

    std::optional<std::string> input = kind == FileKind::picture ? scene.file : std::nullopt;
    for (const auto& [key, value] : scene.settings) {
        // Paths do not go through JSON, which would change bytes that are not UTF-8.
        if (key == "input" && input)
            throw UsageError("there are two inputs: give either FILE or --input");
        if (key == "input") input = value;
        if (key == "reference") settings.reference = value;
        if (key == "output-start") settings.output_start = value;
        if (key.ends_with("size")) parse_sides(value, "--" + key);
        if (!is_one_of(key, "input reference output-start")) apply_option(settings, key, value);
    }
    if (input) settings.input = {*input, std::nullopt};
    if (input && !find_pattern(*input)) apply_raw_layout(scene, settings);

    if (scene.array) settings.input.array = *scene.array;
    for (const std::string& id : scene.allowed) settings.allowed.insert(rule_with_id(id));
    for (Pass& pass : settings.passes) {
        if (options.trusts) pass.kernel.is_foreign = false;
        if (scene.pass && &pass != &settings.pass()) continue;
        add_compiler_options(scene, pass.kernel);
        for (const bool is_value : {true, false}) {
            for (const std::string& text : is_value ? scene.values : scene.bindings) {
                const auto [name, value] = split_assignment(text, is_value ? "--set" : "--bind");
                (is_value ? pass.values : pass.bindings)[name] = value;
                options.named_parameters.push_back(name);
            }
        }
    }
    if (scene.view) {
        Json view = parse_json(options.workspace.view_json);
        view.merge_patch(view_changes(*scene.view));
        options.workspace.view_json = dump_json(view);
    }
    const auto about_machine = [](const auto& entry) {
        return is_one_of(entry.first, "device transport timeout checks");
    };
    // A lesson covers the window's previous scene only temporarily, so it does not choose a scene.
    if (options.verb == Options::Verb::lesson) return;
    options.chooses_scene =
        scene.file || scene.kernel || scene.view || options.steps || !options.screenshot.empty() ||
        !options.named_parameters.empty() ||
        !std::all_of(scene.settings.begin(), scene.settings.end(), about_machine);
}

}  // namespace texscope
