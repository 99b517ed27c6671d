#include "lesson/lesson.h"

#include <fmt/format.h>

#include "compile/cache.h"
#include "core/digest.h"
#include "core/image/patterns.h"
#include "core/json.h"
#include "platform/embedded.h"
#include "platform/files.h"

namespace texscope::lesson {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view description_name = "lesson.json";

std::vector<std::string> texts(const Json& owner, const char* key) {
    const Json value = owner.value(key, Json::array());
    return value.is_string() ? std::vector{value.get<std::string>()}
                             : value.get<std::vector<std::string>>();
}

Version parse_version(const Json& json, const Json& part) {
    Version version;
    version.is_program = json.contains("program");
    version.source = json.at(version.is_program ? "program" : "kernel");
    version.shown = texts(json, "shown");
    Json settings = part.value("settings", Json::object());
    settings.merge_patch(json.value("settings", Json::object()));
    version.settings_json = dump_json(settings);
    version.steps = json.value("steps", part.value("steps", u64{1}));
    version.flags = texts(json, "flags");
    version.environment = json.value("environment", Json::object());
    version.recording = json.value("recording", "");
    return version;
}

Part parse_part(const Json& json) {
    Part part{json.at("title"), texts(json, "symptom"), texts(json, "explanation")};
    const std::string needs = json.value("needs", "");
    part.needs_gpu = is_one_of(needs, "gpu vulkan");
    part.needs_display = is_one_of(needs, "gpu display");
    part.needs_windows = needs == "windows";
    const Json expect = part.needs_windows ? Json::object() : json.at("expect");
    if (expect.is_string()) {
        part.expectation.finding = rule_with_id(expect.get<std::string>());
    } else {
        part.expectation = {std::nullopt, expect.value("output", ""),
                            expect.value("differs", false)};
    }
    part.view_json = dump_json(json.value("view", Json::object()));
    part.call = json.value("call", "");

    part.versions = {parse_version(json.at("broken"), json), parse_version(json.at("fixed"), json)};
    return part;
}

Lesson parse_lesson(const std::string& name, std::string_view text) {
    try {
        const Json json = parse_json(text);
        Lesson lesson{{name, json.at("title"), json.value("summary", ""), json.value("order", 0)}};
        for (const Json& part : json.at("parts")) {
            lesson.parts.push_back(parse_part(part));
            lesson.about.has_programs =
                lesson.about.has_programs || lesson.parts.back().versions[fixed].is_program;
        }
        if (lesson.parts.empty()) throw UsageError("it has no parts");
        return lesson;
    } catch (const std::exception& error) {
        const std::string_view why = error.what();
        throw FileError(
            fmt::format("cannot open {}/{}: {}", name, description_name,
                        why.starts_with("[json") ? why.substr(why.find("] ") + 2) : why));
    }
}

}  // namespace

const std::vector<Summary>& built_in_lessons() {
    static const std::vector<Summary> all = [] {
        std::vector<Summary> found;
        for (const EmbeddedFile& file : embedded_lessons()) {
            const fs::path path = file.name;
            if (path.filename() == description_name)
                found.push_back(parse_lesson(path.parent_path(), file.contents).about);
        }
        std::sort(found.begin(), found.end(),
                  [](const Summary& a, const Summary& b) { return a.order < b.order; });
        return found;
    }();
    return all;
}

fs::path unpack_lesson(const std::string& name) {
    std::vector<EmbeddedFile> files;
    std::string digests;
    for (const EmbeddedFile& file : embedded_lessons()) {
        if (!file.name.starts_with(name + "/")) continue;
        files.push_back(file);
        digests += sha256(file.contents);
    }
    const fs::path root = cache_folder() / ("lesson-" + sha256(digests).substr(0, 16));
    for (const EmbeddedFile& file : files) ensure_contents(root / file.name, file.contents);
    mark_as_used(root);
    return root / name;
}

Lesson open_lesson(const std::string& name) {
    std::vector<std::string_view> names;
    for (const Summary& summary : built_in_lessons()) names.push_back(summary.name);
    const fs::path folder =
        contains(name, "/")
            ? fs::absolute(name + "/").lexically_normal().parent_path()
            : unpack_lesson(std::string(names[index_of_name(names, name, "lesson")]));
    Lesson lesson = parse_lesson(folder.filename(), read_text_file(folder / description_name));
    lesson.folder = folder;
    return lesson;
}

Workspace workspace_of(const Lesson& lesson, const Part& part, Which which,
                       const Settings& machine) {
    Workspace workspace{{}, part.view_json};
    Settings& settings = workspace.settings;
    apply_settings_json(settings, part.versions[which].settings_json);
    // Mark the filter as chosen, so that a lesson's default is not replaced by a guess.
    settings.sampler.chosen |= SamplerChoice::filter;
    settings.device = machine.device;
    settings.transport = machine.transport;
    settings.pass().kernel.source = lesson.folder / part.versions[which].source;
    for (std::string* picture : {&settings.input.name, &settings.reference}) {
        if (!picture->empty() && !find_pattern(*picture)) *picture = lesson.folder / *picture;
    }
    return workspace;
}

}  // namespace texscope::lesson
