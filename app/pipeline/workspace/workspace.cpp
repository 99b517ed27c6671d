#include "pipeline/workspace/workspace.h"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "compile/builtins.h"
#include "compile/cache.h"
#include "core/image/patterns.h"
#include "core/json.h"
#include "io/image_file.h"
#include "pipeline/plan/roles.h"
#include "platform/files.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

constexpr const char* version_key = "texscope_workspace";

bool is_role(std::string_view text) {
    const auto& names = Names<Role>::names;
    return std::find(names.begin(), names.end(), lower_case(text)) != names.end();
}

void change_paths(Settings& settings, const std::function<std::string(const fs::path&)>& change) {
    const auto is_no_path = [&](const std::string& text) {
        return find_pattern(text) || is_role(text) ||
               std::ranges::count(settings.resources, text, &NamedResource::name) > 0;
    };
    const auto apply = [&](std::string& path) {
        if (path.empty()) return;
        path = change(path);
        // A bare name could be taken for a built-in, a pattern, a role or a resource.
        if (find_builtin(path) != nullptr || is_no_path(path)) path.insert(0, "./");
    };
    for (std::string* picture :
         {&settings.input.name, &settings.output_start, &settings.reference}) {
        if (!find_pattern(*picture)) apply(*picture);
    }
    for (NamedResource& resource : settings.resources) {
        if (!find_pattern(resource.input.name)) apply(resource.input.name);
    }
    for (Pass& pass : settings.passes) {
        if (find_builtin(pass.kernel.source) == nullptr) apply(pass.kernel.source);
        apply(pass.kernel.edited_header);
        for (std::string& folder : pass.kernel.include_folders) apply(folder);
        for (auto& entry : pass.bindings) {
            if (!is_no_path(entry.second)) apply(entry.second);
        }
        for (auto& entry : pass.values) {
            if (entry.second.starts_with('@')) entry.second = "@" + change(entry.second.substr(1));
        }
    }
}

/// Release 0.1 would take a later key for a mistake, and run something else without it.
int least_version(const Json& settings) {
    for (const auto& item : settings.items()) {
        const bool has_depth = item.value().is_string() &&
                               is_one_of(item.key(), "size pattern_size output_size block grid") &&
                               std::ranges::count(item.value().get<std::string>(), 'x') > 1;
        if (has_depth ||
            is_one_of(
                item.key(),
                "passes resources enabled reads writes repeat swap kind output_kind output_start "
                "levels array anisotropy"))
            return workspace_version;
    }
    return 1;
}

/// With links resolved, because `..` in a path climbs out of the real folder.
fs::path folder_of(const fs::path& file) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(file).parent_path(), ignored);
}

/// For text that parse_json has accepted, which keeps only the last of them.
void log_repeated_keys(const std::string& text, const fs::path& path, Log& log) {
    std::set<std::string> seen;
    const auto look = [&](int depth, Json::parse_event_t event, Json& parsed) {
        if (depth == 1 && event == Json::parse_event_t::key &&
            !seen.insert(lower_case(parsed.get<std::string>())).second)
            log.warning("workspace", fmt::format("{}: \"{}\" is given again, and only one counts",
                                                 path.string(), parsed.get<std::string>()));
        return true;
    };
    std::ignore = Json::parse(text, look, true, true);
}

}  // namespace

/// Release 0.1 had this rule, and a workspace that it saved may allow it.
void drop_retired_rule(Json& workspace) {
    if (!workspace.contains("allow") || !workspace["allow"].is_array()) return;
    std::erase(workspace["allow"].get_ref<Json::array_t&>(), Json("cpu-cast-out-of-range"));
}

Workspace parse_workspace(const std::string& text, const fs::path& path, Log& log) {
    const Json parsed = parse_json(text);
    log_repeated_keys(text, path, log);
    Json object = Json::object();
    for (const auto& item : parsed.items()) object[lower_case(item.key())] = item.value();
    if (!object.contains(version_key))
        throw UsageError(
            fmt::format("it is not a workspace: it has no \"{}\" version", version_key));
    const Json& written = object[version_key];
    const double version =
        parse_number(written.is_string() ? written.get<std::string>() : dump_json(written))
            .value_or(NAN);
    if (std::isnan(version))
        throw UsageError(
            fmt::format("{}: {} is not a version's number", version_key, dump_json(written)));
    if (version > workspace_version) {
        throw UsageError(
            fmt::format("it is version {}, and this texscope reads up to {}; use a newer one",
                        version, workspace_version));
    }
    if (object.contains("view") && !object["view"].is_object())
        throw UsageError("view: it must be an object");
    Workspace workspace{{}, dump_json(object.value("view", Json::object()))};
    object.erase(version_key);
    object.erase("view");
    drop_retired_rule(object);
    for (const std::string& key : apply_settings_json(workspace.settings, dump_json(object))) {
        log.warning("workspace",
                    fmt::format("{}: ignored the unknown key \"{}\"", path.string(), key));
    }
    require_known_textures(workspace.settings);
    unchoose_presets(workspace.settings);
    change_paths(workspace.settings, [&](const fs::path& relative) {
        return (folder_of(path) / relative).lexically_normal();
    });
    return workspace;
}

Workspace preset_workspace(const std::string& source) {
    const Builtin* builtin = find_builtin(source);
    const Json preset = builtin != nullptr ? parse_json(builtin->preset_json) : Json::object();
    return {with_kernel({}, source), dump_json(preset.value("view", Json::object()))};
}

void copy_cached_files(const fs::path& workspace_path, Settings& settings) {
    const fs::path beside = fs::absolute(workspace_path).replace_extension(".files");
    change_paths(settings, [&](const fs::path& used) {
        if (!is_in_cache(used)) return used;
        const fs::path inside = used.lexically_relative(cache_folder());
        // A kernel may include anything that came with it, so its whole entry goes along.
        const fs::path entry = *inside.begin() == launches_folder().filename()
                                   ? *inside.begin() / *std::next(inside.begin())
                                   : *inside.begin();
        std::error_code failure;
        fs::create_directories(beside / entry, failure);
        if (!failure)
            fs::copy(cache_folder() / entry, beside / entry,
                     fs::copy_options::recursive | fs::copy_options::skip_existing, failure);
        if (failure)
            throw FileError(fmt::format("cannot copy {} to {}: {}", used.string(), beside.string(),
                                        failure.message()));
        return beside / inside;
    });
}

void keep_what_saving_drops(const fs::path& path, Log& log) {
    std::string text;
    Log ignored_keys;
    try {
        text = read_text_file(path);
        parse_workspace(text, path, ignored_keys);
    } catch (const Error&) {
        return;  // no workspace is there
    }
    const bool has_comments = !Json::accept(text);
    if (!has_comments && ignored_keys.entries().empty()) return;
    const std::string copy = path.string() + ".bak";
    write_file_atomically(copy, {text});
    log.warning(
        "file",
        fmt::format("saving drops comments and ignored keys, so the earlier text is kept as {}",
                    copy));
}

void save_workspace(const fs::path& path, const Workspace& workspace) {
    Settings settings = workspace.settings;
    change_paths(settings, [&](const fs::path& used) {
        return (folder_of(used) / used.filename()).lexically_proximate(folder_of(path));
    });
    const Json keys = parse_json(settings_json(settings));
    Json object{{version_key, least_version(keys)}};
    object.update(keys);
    object["view"] = parse_json(workspace.view_json);
    write_file_atomically(path, {dump_json(object, 2), "\n"});
}

Workspace load_foreign_workspace(const fs::path& path, Log& log) {
    Workspace workspace = load_workspace(path, log);
    for (Pass& pass : workspace.settings.passes) {
        KernelChoice& kernel = pass.kernel;
        kernel.is_foreign = false;
        // Macros and template arguments are code too.
        kernel.is_foreign =
            find_builtin(kernel.source) == nullptr || kernel != KernelChoice{kernel.source};
    }
    return workspace;
}

void note_missing_files(Settings& settings) {
    settings.missing_files.clear();
    change_paths(settings, [&](const fs::path& path) {
        const bool is_unneeded = std::ranges::any_of(settings.passes, [&](const Pass& pass) {
            return std::ranges::count(pass.kernel.include_folders, path.string()) > 0 ||
                   (pass.kernel.edited_text && path == pass.kernel.edited_file());
        });
        if (file_stamp(path) == 0 && !is_unneeded) settings.missing_files.insert(path);
        return path;
    });
}

void relocate_file(Settings& settings, const fs::path& missing, const fs::path& found) {
    change_paths(settings, [&](const fs::path& path) {
        const fs::path moved =
            (found.parent_path() / path.lexically_relative(missing.parent_path()))
                .lexically_normal();
        if (path == missing) return found;
        return file_stamp(path) == 0 && file_stamp(moved) != 0 ? moved : path;
    });
    note_missing_files(settings);
}

Workspace load_workspace(const fs::path& path, Log& log) {
    const std::string text = read_text_file(path);
    try {
        return parse_workspace(text, path, log);
    } catch (const UsageError& error) {
        throw FileError(fmt::format("cannot open {}: {}", path.string(), error.what()));
    }
}

FileKind kind_of_file(const fs::path& path) {
    if (looks_like_picture(path)) return FileKind::picture;
    const std::string extension = lower_case(path.extension().string());
    if (is_one_of(extension, workspace_extensions)) return FileKind::workspace;
    if (is_one_of(extension, kernel_extensions)) return FileKind::kernel;
    std::error_code ignored;
    std::string start(fs::is_regular_file(path, ignored) ? 65536 : 0, '\0');
    if (!start.empty()) std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    if (start.find(version_key) != std::string::npos) return FileKind::workspace;
    return start.find("__global__") != std::string::npos ? FileKind::kernel : FileKind::picture;
}

}  // namespace texscope
