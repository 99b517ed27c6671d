#include "ui/preferences.h"

#include <fmt/format.h>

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

}  // namespace

void Preferences::remember(const std::string& file) {
    const std::string path = std::filesystem::absolute(file).lexically_normal();
    std::erase(recent_files, path);
    recent_files.insert(recent_files.begin(), path);
    recent_files.resize(std::min(recent_files.size(), most_recent_files));
}

Preferences load_preferences(Log& log) {
    if (file_stamp(preferences_path()) == 0) return {};
    try {
        const Json json = parse_json(read_text_file(preferences_path()));
        Preferences preferences;
        read_layout(json, preferences.layout);
        read_layout(json.value("capture_layout", Json::object()), preferences.capture_layout);
        if (json.contains("window_size"))
            preferences.window_size =
                parse_size(json["window_size"].get<std::string>(), "window_size");
        preferences.recent_files = json.value("recent_files", preferences.recent_files);
        preferences.drafts = json.value("drafts", preferences.drafts);
        return preferences;
    } catch (const std::exception& error) {
        log.warning("settings",
                    fmt::format("ignored {}: {}", preferences_path().string(), error.what()));
        return {};
    }
}

void save_preferences(const Preferences& preferences) {
    Json json = layout_json(preferences.layout);
    json.update({{"capture_layout", layout_json(preferences.capture_layout)},
                 {"recent_files", preferences.recent_files},
                 {"drafts", preferences.drafts}});
    if (preferences.window_size) json["window_size"] = to_string(*preferences.window_size);
    std::error_code ignored;
    std::filesystem::create_directories(config_folder(), ignored);
    write_file_atomically(preferences_path(), {dump_json(json, 2), "\n"});
}

std::filesystem::path last_workspace_path() { return config_folder() / "last.texscope"; }

}  // namespace texscope::ui
