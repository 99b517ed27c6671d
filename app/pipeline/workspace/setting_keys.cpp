#include "pipeline/workspace/setting_keys.h"

namespace texscope {
namespace setting_keys {
namespace {

const Key* find_key(const std::string& written_name) {
    std::string name = lower_case(written_name);
    std::replace(name.begin(), name.end(), '-', '_');
    const auto key = std::ranges::find(all_keys(), name, &Key::name);
    return key != all_keys().end() ? &*key : nullptr;
}

void read_key(const Key& key, const std::string& written_name, const Json& value,
              Settings& settings) {
    try {
        key.read(settings, value);
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("{}: {}", written_name, error.what()));
    }
}

void read_swap(Settings& settings, const Json& json) {
    std::vector<std::string>& names = settings.pass().swap;
    names.clear();
    if (json.is_null()) return;
    const std::string text = text_of(json);
    for (const std::string_view name : split(text, ',')) names.emplace_back(trim(name));
    if (names.size() != 2 || names[0] == names[1])
        throw UsageError(fmt::format("'{}' is not the names of two textures", text));
}

std::vector<Key> pass_keys() {
    std::vector<Key> keys{
        TEXSCOPE_KEY("kernel", pass().kernel.source),
        TEXSCOPE_KEY("entry", pass().kernel.entry),
        TEXSCOPE_KEY("name", pass().name),
        TEXSCOPE_KEY("enabled", pass().enabled),
        TEXSCOPE_KEY("reads", pass().reads),
        TEXSCOPE_KEY("writes", pass().writes),
        bounded("repeat", TEXSCOPE_FIELD(pass().repeat), 1, limits::steps_per_frame),
        {"swap", read_swap, [](const Settings& settings) { return Json(settings.pass().swap); }},
        TEXSCOPE_KEY("include_folders", pass().kernel.include_folders),
        TEXSCOPE_KEY("defines", pass().kernel.defines),
        TEXSCOPE_KEY("undefines", pass().kernel.undefines),
        TEXSCOPE_KEY("foreign_kernel", pass().kernel.is_foreign),
        TEXSCOPE_KEY("edited_text", pass().kernel.edited_text),
        TEXSCOPE_KEY("edited_header", pass().kernel.edited_header),
        TEXSCOPE_KEY("edited_from", pass().edited_from),
        TEXSCOPE_KEY("block", pass().block),
        TEXSCOPE_KEY("grid", pass().grid),
        bounded("shared", TEXSCOPE_FIELD(pass().shared_bytes), 0, limits::dynamic_shared_bytes),
        bounded("thread_bytes", TEXSCOPE_FIELD(pass().thread_bytes), 0, 1024),
        TEXSCOPE_KEY("set", pass().values),
        TEXSCOPE_KEY("bind", pass().bindings)};
    for (Key& key : keys) key.owner = Key::Owner::pass;
    return keys;
}

/// The kernel is always named: which one is the default is no part of the file format.
Json pass_json(const Pass& pass) {
    Settings own;
    own.pass() = pass;
    Json json{{"kernel", pass.kernel.source}};
    json.update(entry_json(own, Key::Owner::pass));
    return json;
}

void read_passes(Settings& settings, const Json& json) {
    if (!json.is_array() || json.empty() || json.size() > limits::passes)
        throw UsageError(fmt::format("it must be a list of 1 to {} passes", limits::passes));
    settings.passes.clear();
    settings.selected_pass = 0;
    for (const Json& entry : json) {
        try {
            Pass pass = settings_of_entry(entry, Key::Owner::pass).pass();
            if (!entry.contains("kernel")) throw UsageError("it has no \"kernel\"");
            settings.passes.push_back(std::move(pass));
        } catch (const UsageError& error) {
            throw UsageError(
                fmt::format("number {}: {}", settings.passes.size() + 1, error.what()));
        }
    }
}

Json write_passes(const Settings& settings) {
    Json all;
    for (const Pass& pass : settings.passes) all.push_back(pass_json(pass));
    return settings.passes.size() > 1 ? all : Json();
}

/// By its number from 1, or its title.
void read_selected_pass(Settings& settings, const Json& json) {
    const std::string wanted = text_of(json);
    std::vector<std::string> listed;
    for (std::size_t index = 0; index < settings.passes.size(); ++index) {
        settings.selected_pass = index;
        if (wanted == std::to_string(index + 1) ||
            (!parse_number(wanted) && wanted == settings.pass().title()))
            return;
        listed.push_back(fmt::format("{} {}", index + 1, settings.pass().title()));
    }
    throw UsageError(
        fmt::format("'{}' is none of the passes: {}", wanted, fmt::join(listed, ", ")));
}

}  // namespace

const std::vector<Key>& all_keys() {
    static const std::vector<Key> all = [] {
        std::vector<Key> keys = pass_keys();
        keys.insert(keys.end(),
                    {TEXSCOPE_KEY("device", device), TEXSCOPE_KEY("transport", transport)});
        for (const std::vector<Key>& more : {texture_keys(), sampler_keys()})
            keys.insert(keys.end(), more.begin(), more.end());
        keys.insert(keys.end(),
                    {{"passes", read_passes, write_passes},
                     {"pass", read_selected_pass,
                      [](const Settings& settings) { return Json(settings.selected_pass + 1); }},
                     TEXSCOPE_KEY("stop_after_pass", stops_after_selected),
                     TEXSCOPE_KEY("swap_each_step", swap_each_step),
                     bounded("steps_per_frame", TEXSCOPE_FIELD(steps_per_frame), 1,
                             limits::steps_per_frame),
                     TEXSCOPE_KEY("checks", checks),
                     TEXSCOPE_KEY("pause_on_error", pause_on_error),
                     TEXSCOPE_KEY("allow", allowed),
                     bounded("timeout", TEXSCOPE_FIELD(timeout_seconds), 0.01, 86400)});
        return keys;
    }();
    return all;
}

Settings settings_of_entry(const Json& entry, Key::Owner owner) {
    if (!entry.is_object()) throw UsageError(fmt::format("{} is not an object", dump_json(entry)));
    Settings own;
    for (const auto& item : entry.items()) {
        if (const Key* const key = find_key(item.key()); key != nullptr && key->owner == owner) {
            read_key(*key, item.key(), item.value(), own);
            continue;
        }
        std::vector<std::string_view> names;
        for (const Key& key : all_keys()) {
            if (key.owner == owner) names.push_back(key.name);
        }
        throw UsageError(fmt::format("\"{}\" is not among its keys, which are {}", item.key(),
                                     fmt::join(names, ", ")));
    }
    return own;
}

Json entry_json(const Settings& settings, Key::Owner owner, const Settings& defaults) {
    Json object = Json::object();
    for (const Key& key : all_keys()) {
        if (key.owner == owner && key.write(settings) != key.write(defaults))
            object[std::string(key.name)] = key.write(settings);
    }
    return object;
}

}  // namespace setting_keys

std::vector<std::string> apply_settings_json(Settings& settings, std::string_view json) {
    using namespace setting_keys;
    const Json object = parse_json(json);
    if (!object.is_object()) throw UsageError("settings must be a JSON object");
    Settings changed = settings;
    std::vector<std::string> unknown;
    // The keys of a pass apply to the one that is selected, wherever they stand.
    for (const std::string_view first : {"passes", "pass", ""}) {
        for (const auto& item : object.items()) {
            const Key* const key = find_key(item.key());
            if (key == nullptr && first.empty()) unknown.push_back(item.key());
            if (key != nullptr &&
                (first.empty() ? !is_one_of(key->name, "passes pass") : key->name == first))
                read_key(*key, item.key(), item.value(), changed);
        }
    }
    settings = std::move(changed);
    return unknown;
}

std::string settings_json(const Settings& settings) {
    using namespace setting_keys;
    Json object = settings.passes.size() == 1 ? pass_json(settings.pass()) : Json::object();
    object.update(entry_json(settings, Key::Owner::texture));
    object.update(entry_json(settings, Key::Owner::settings));
    return dump_json(object);
}

}  // namespace texscope
