// The JSON keys here are a contract: they may be added to, and never renamed.
#include "cli/debug_report.h"

#include <fmt/format.h>

#include "debug/debugger.h"
#include "debug/stepping.h"
#include "io/image_file.h"

namespace texscope {
namespace {

using debug::ThreadTrace;

/// Of a longer thread, the first and the last half of so many steps are printed.
constexpr u32 most_steps_printed = 10'000;

template <class Visit>
void for_each_printed(const ThreadTrace& trace, const Visit& visit) {
    const auto count = static_cast<u32>(trace.steps.size());
    for (u32 step = 0; step < count; ++step) {
        if (step == most_steps_printed / 2) step = std::max(step, count - step);
        visit(step);
    }
}

/// Its fetches, surface accesses and stray accesses.
std::vector<std::string> accesses_of(const ThreadTrace& trace, u32 step) {
    std::vector<std::string> texts;
    for (auto one = std::ranges::lower_bound(trace.accesses, step, {}, &debug::ImageAccess::step);
         one != trace.accesses.end() && one->step == step; ++one)
        texts.push_back(access_text(trace, *one));
    for (auto one = std::ranges::lower_bound(trace.strays, step, {}, &debug::StrayAccess::step);
         one != trace.strays.end() && one->step == step; ++one)
        texts.push_back("left out: an access at " +
                        debug::Values(trace, trace.steps[step].time).address_text(one->address, 0));
    return texts;
}

Json thread_json(const ThreadTrace& trace) {
    const auto triple = [](Dim3 at) { return Json::array({at.x, at.y, at.z}); };
    Json json{{"block", triple(trace.thread.block)},
              {"thread", triple(trace.thread.thread)},
              {"step_count", trace.steps.size()},
              {"steps", Json::array()}};
    if (!trace.cut.empty()) json["cut"] = trace.cut;
    if (trace.writing_step) json["writing_step"] = *trace.writing_step + 1;
    for_each_printed(trace, [&](u32 step) {
        const debug::Values values(trace, trace.steps[step].time);
        Json variables = Json::object();
        for (const debug::Value& value : values.variables(call_stack(trace, step)[0]))
            variables[value.name] = values.json(value);
        json["steps"].push_back({{"step", step + 1},
                                 {"file", trace.line(step).file},
                                 {"line", trace.line(step).line},
                                 {"function", trace.routine(step)},
                                 {"depth", trace.steps[step].depth},
                                 {"variables", std::move(variables)},
                                 {"accesses", accesses_of(trace, step)}});
    });
    return json;
}

void print_thread(const ThreadTrace& trace) {
    fmt::print("{}, {}: {}\n", printable(trace.launch->kernel), to_string(trace.thread),
               count_of(trace.steps.size(), "step"));
    std::map<std::string, std::vector<std::string_view>> lines;
    for (const auto& [file, text] : trace.code->sources) lines[file] = split(text, '\n');
    u32 expected = 0;
    for_each_printed(trace, [&](u32 step) {
        if (std::exchange(expected, step + 1) != step) fmt::print("…\n");
        const SourceLine& where = trace.line(step);
        const std::vector<std::string_view>& text = lines[where.file];
        const std::string indent(std::size_t{2} * std::min<int>(trace.steps[step].depth, 20), ' ');
        fmt::print("{:>20}  {}{}\n",
                   printable(fmt::format(
                       "{}:{}", std::filesystem::path(where.file).filename().string(), where.line)),
                   indent,
                   printable(where.line <= std::ssize(text) ? trim(text[where.line - 1]) : ""));
        std::vector<std::string> effects = accesses_of(trace, step);
        // A line that calls a function has its results when it is resumed.
        const bool calls =
            step + 1 < trace.steps.size() && trace.steps[step + 1].depth > trace.steps[step].depth;
        const debug::Values after(trace, trace.time_after(step));
        for (const debug::Value& value : calls ? std::vector<debug::Value>() : set_by(trace, step))
            effects.push_back(value.name + " = " + after.text(value));
        for (const std::string& effect : effects)
            fmt::print("{:>20}  {}    → {}\n", "", indent, printable(effect));
    });
    if (!trace.cut.empty()) fmt::print("{}\n", printable(trace.cut));
}

}  // namespace

Json debug_launch(LaunchCopy launch, const Options& options, Log& log) {
    const auto copy = std::make_shared<const LaunchCopy>(std::move(launch));
    debug::Debugger debugger(copy, {});
    if (!options.debugged.empty() && !copy->target)
        throw UsageError(fmt::format("--debug: {} changes nothing, so it has no texel to ask about",
                                     copy->kernel));
    std::vector<ThreadTrace> threads;
    for (const TexelPlace& place : options.debugged)
        threads.push_back(debugger.follow_writer({*copy->target, place}, {}));
    Json json = options.json && !threads.empty() ? thread_json(threads[0]) : Json::object();
    if (!options.json) std::ranges::for_each(threads, print_thread);
    json["kernel"] = copy->kernel;
    json["code"] = name_of(debugger.code()->origin);
    if (threads.size() == 2) {
        const std::optional<u32> step = parting_step(threads[0], threads[1]);
        json["other"] = options.json ? thread_json(threads[1]) : Json();
        json["parting"] = step ? Json{{"step", *step + 1},
                                      {"file", threads[0].line(*step).file},
                                      {"line", threads[0].line(*step).line}}
                               : Json();
        if (!options.json)
            fmt::print("{}\n", step ? fmt::format("the two threads part after line {}, at step {}",
                                                  threads[0].line(*step).line, *step + 1)
                                    : "the two threads run the same lines");
    }
    for (const WatchOption& watch : options.watches) {
        const debug::VariablePicture picture =
            debugger.picture({watch.where, watch.name, watch.visit}, {});
        save_and_log(watch.file, picture.values, log);
        json["watches"].push_back({{"line", watch.where.line},
                                   {"name", watch.name},
                                   {"file", watch.file},
                                   {"threads", picture.threads},
                                   {"visits", picture.most_visits}});
        if (!options.json)
            fmt::print("{}: {} after line {}, in {}\n", printable(watch.file),
                       printable(watch.name), watch.where.line,
                       count_of(picture.threads, "thread"));
    }
    const debug::Survey survey = debugger.survey({});
    std::vector<std::string> notes = copy->notes;
    notes.insert(notes.end(), debugger.code()->notes.begin(), debugger.code()->notes.end());
    if (survey.is_equal != true && !survey.verdict.empty()) notes.push_back(survey.verdict);
    for (const std::string& note : notes) log.note("debug", note);
    json["equal"] = survey.is_equal ? Json(*survey.is_equal) : Json();
    json["notes"] = notes;
    return json;
}

}  // namespace texscope
