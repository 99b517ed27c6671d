#include "ui/shell/preferences.h"

#include <fmt/format.h>

#include <utility>

#include "compile/builtins.h"
#include "core/json.h"
#include "platform/files.h"

namespace texscope::ui {
namespace {

constexpr std::size_t most_recent_files = 10;

std::filesystem::path preferences_path() { return config_folder() / "preferences.json"; }

constexpr std::pair<const char*, float Layout::*> splitters[] = {
    {"sidebar_width", &Layout::sidebar_width},
    {"views_share", &Layout::views_share},
    {"input_share", &Layout::input_share},
    {"log_share", &Layout::log_share},
    {"tall_share", &Layout::tall_share}};

void read_layout(const Json& json, Layout& layout) {
    for (const auto& [name, member] : splitters) layout.*member = json.value(name, layout.*member);
    layout.tall_inspector = json.value("tall_inspector", false);
}

Json layout_json(const Layout& layout) {
    Json json{{"tall_inspector", layout.tall_inspector}};
    for (const auto& [name, member] : splitters) json[name] = layout.*member;
    return json;
}

std::string draft_key(const std::string& source) {
    return find_builtin(source) != nullptr
               ? source
               : std::filesystem::absolute(source).lexically_normal().string();
}

/// It may hold unsaved edits, and would be overwritten when the window closes.
void set_aside(const std::filesystem::path& path, std::string_view why, Log& log) {
    const std::string aside = path.string() + ".damaged";
    std::error_code failure;
    std::filesystem::rename(path, aside, failure);
    log.warning("settings", fmt::format("ignored {}{}: {}", path.string(),
                                        failure ? "" : ", and kept it as " + aside, why));
}

void append_missing(std::vector<std::string>& ours, const std::vector<std::string>& theirs,
                    std::size_t most) {
    for (const std::string& one : theirs) {
        if (std::count(ours.begin(), ours.end(), one) == 0) ours.push_back(one);
    }
    ours.resize(std::min(ours.size(), most));
}

/// `theirs`, with the changes that this window has made.
Drafts merged_drafts(const Preferences& ours, Drafts theirs) {
    const auto is_as_stored = [&](const Drafts::value_type& draft) {
        return std::count(ours.stored_drafts.begin(), ours.stored_drafts.end(), draft) > 0;
    };
    std::erase_if(theirs, [&](const auto& draft) {
        return is_as_stored(draft) && !ours.drafts.contains(draft.first);
    });
    for (const auto& draft : ours.drafts) {
        if (!is_as_stored(draft)) theirs[draft.first] = draft.second;
    }
    return theirs;
}

}  // namespace

void Preferences::remember(const std::string& file) {
    const std::string path = std::filesystem::absolute(file).lexically_normal();
    const std::vector<std::string> earlier = std::exchange(recent_files, {path});
    append_missing(recent_files, earlier, most_recent_files);
}

void Preferences::shelve(const Settings& settings) {
    for (const Pass& pass : settings.passes) {
        if (pass.kernel.edited_text)
            drafts[draft_key(pass.kernel.source)] = {*pass.kernel.edited_text, pass.edited_from,
                                                     pass.kernel.edited_header};
    }
}

bool Preferences::unshelve(Settings& settings) {
    auto draft = drafts.extract(draft_key(settings.pass().kernel.source));
    if (!draft) return false;
    draft.mapped().resize(3);
    settings.pass().kernel.edited_header = draft.mapped()[2];
    settings.pass().kernel.edited_text = draft.mapped()[0];
    settings.pass().edited_from = draft.mapped()[1];
    share_edits(settings);
    return true;
}

Preferences load_preferences(Log& log) {
    if (file_stamp(preferences_path()) == 0) return {};
    try {
        const Json json = parse_json(read_text_file(preferences_path()));
        Preferences preferences;
        read_layout(json, preferences.layout);
        read_layout(json.value("capture_layout", Json::object()), preferences.capture_layout);
        read_layout(json.value("lesson_layout", Json::object()), preferences.lesson_layout);
        if (json.contains("window_size"))
            preferences.window_size =
                parse_size(json["window_size"].get<std::string>(), "window_size");
        preferences.recent_files = json.value("recent_files", preferences.recent_files);

        preferences.stored_drafts = preferences.drafts = json.value("drafts", Drafts());
        return preferences;
    } catch (const std::exception& error) {
        set_aside(preferences_path(), error.what(), log);
        return {};
    }
}

std::optional<Workspace> load_last_workspace(Log& log) {
    if (file_stamp(last_workspace_path()) == 0) return std::nullopt;
    try {
        return load_workspace(last_workspace_path(), log);
    } catch (const FileError& error) {
        set_aside(last_workspace_path(), error.what(), log);
        return std::nullopt;
    }
}

void save_preferences(Preferences& preferences) {
    Log unheard;
    const Preferences stored = load_preferences(unheard);
    const Drafts drafts = file_stamp(preferences_path()) != 0
                              ? merged_drafts(preferences, stored.drafts)
                              : preferences.drafts;
    append_missing(preferences.recent_files, stored.recent_files, most_recent_files);

    Json json = layout_json(preferences.layout);
    json.update({{"capture_layout", layout_json(preferences.capture_layout)},
                 {"lesson_layout", layout_json(preferences.lesson_layout)},
                 {"recent_files", preferences.recent_files},

                 {"drafts", drafts}});
    if (preferences.window_size) json["window_size"] = to_string(*preferences.window_size);
    make_config_folder();
    write_file_atomically(preferences_path(), {dump_json(json, 2), "\n"});
    preferences.stored_drafts = preferences.drafts = drafts;
}

std::filesystem::path last_workspace_path() { return config_folder() / "last.texscope"; }

}  // namespace texscope::ui
