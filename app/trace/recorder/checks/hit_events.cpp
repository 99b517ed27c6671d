#include "trace/recorder/checks/hit_events.h"

#include <utility>
#include "trace/capture/symbol.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {
namespace {

// These keep the log small when a mistake repeats in every frame.
constexpr int most_launches_with_texels = 4;
constexpr std::size_t most_runs = 20'000;

JsonObject line_json(const SourceLine& line) {
    return line.file.empty() ? JsonObject()
                             : JsonObject().add("file", line.file).add("line", line.line);
}

std::vector<JsonObject> marks_json(const std::vector<MarkedRun>& marks) {
    std::map<std::pair<u32, u32>, std::vector<std::pair<i64, u64>>> runs;
    for (const MarkedRun& run : std::span(marks).first(std::min(marks.size(), most_runs)))
        runs[{run.storage, run.level}].emplace_back(run.offset, run.bytes);
    std::vector<JsonObject> json;
    for (const auto& [where, list] : runs)
        json.emplace_back().add("id", where.first).add("level", where.second).add("runs", list);
    return json;
}

u32 next_code_id() {
    static std::atomic<u32> last = 0;
    return ++last;
}

}  // namespace

JsonObject shape_json(const LaunchShape& shape) {
    return JsonObject()
        .add("grid", {shape.grid.x, shape.grid.y, shape.grid.z})
        .add("block", {shape.block.x, shape.block.y, shape.block.z})
        .add("shared", shape.shared_bytes);
}

HitEvents::HitEvents(const std::string& symbol, const TwinCode& code,
                     std::vector<JsonObject>& events)
    : kernel_(code.kernel), id_(next_code_id()) {
    std::set<std::string> files;
    for (const instrument::KernelSite& site : kernel_->sites)
        files.insert({site.where.file, site.called_from.file});
    files.erase("");
    events.push_back(event("code")
                         .add("id", id_)
                         .add("kernel", symbol)
                         .add_unless_empty("ptx", code.ptx_hash)
                         .add("lines", kernel_->traits.has_lines)
                         .add("files", files));
}

JsonObject HitEvents::start_event() const { return event("start").add("code", id_); }

void HitEvents::describe_site(u32 index, u32 seen, std::vector<JsonObject>& events) {
    const auto [logged, is_new] = seen_in_log_.try_emplace(index, seen);
    if (std::exchange(logged->second, seen) == seen && !is_new) return;
    const Site& site = kernel_->sites[index];
    JsonObject& json = events.emplace_back(event("site"));
    json.add("code", id_)
        .add("id", index)
        .add("function", site.function)
        .add("access", name_of(site.kind))
        .add("bytes", site.bytes)
        .merge(line_json(site.where))
        .add_unless_empty("called_from", line_json(site.called_from))
        .add_unless_empty("variable", site.variable);
    if (site.type)
        json.add("type", trace::texel_code(*site.type)).add("exact_type", site.is_type_exact);
    if (site.argument) json.add("arg", *site.argument);
    json.add("whole_axes", site.whole_axes).add("seen", seen);
}

JsonObject HitEvents::hit_event(const LaunchShape& shape, const Hit& hit) const {
    const hits::Occurrence& first = hit.first;
    JsonObject json = event("hit");
    json.add("code", id_)
        .add("site", hit.site)
        .add("check", name_of(hit.check))
        .merge(shape_json(shape))
        .add("count", hit.count)
        .add("thread", first.thread);
    if (first.other_thread != hits::unknown_thread) json.add("other_thread", first.other_thread);
    if (first.other_site < kernel_->sites.size()) json.add("other_site", first.other_site);
    if (first.storage != hits::none) json.add("resource", first.storage).add("level", first.level);
    if (first.view != hits::none) json.add("object", first.view);
    if (hit.pointer) json.add("pointer", hexadecimal(*hit.pointer));
    if (hit.is_mild) json.add("mild", true);
    return json.add("offset", first.offset).add("detail", first.detail);
}

void HitEvents::add(const LaunchShape& shape, const instrument::CheckResults& results,
                    std::vector<JsonObject>& events) {
    // A later launch may show that coordinates were not always on corners.
    for (const auto& entry : seen_in_log_)
        describe_site(entry.first, results.seen[entry.first], events);
    for (std::size_t i = 0; i < results.hits.size(); ++i) {
        const Hit& hit = results.hits[i];
        for (const u32 site : {hit.site, hit.first.other_site}) {
            if (site < kernel_->sites.size()) describe_site(site, results.seen[site], events);
        }
        JsonObject& json = events.emplace_back(hit_event(shape, hit));
        if (!results.marks[i].empty() &&
            ++launches_with_texels_[{hit.site, hit.check}] <= most_launches_with_texels)
            json.add("texels", marks_json(results.marks[i]));
    }
}

void HitEvents::add(const LaunchShape& shape, const instrument::LastWords& words,
                    std::vector<JsonObject>& events) {
    const u32 site = words.site_plus_one - 1;
    if (site >= kernel_->sites.size() || words.check >= hits::check_count) return;
    if (!seen_in_log_.contains(site)) describe_site(site, 0, events);
    events.push_back(
        hit_event(shape, {static_cast<hits::Check>(words.check), site, 1, 0, {words.thread}}));
}

void add_unchecked_event(const std::string& symbol, const Obstacle& obstacle,
                         bool is_partly_checked, std::vector<JsonObject>& events) {
    static auto& noted = *new std::set<std::pair<std::string, std::string>>;
    if (!noted.emplace(symbol, obstacle.why).second) return;
    events.push_back(event("unchecked")
                         .add("kernel", symbol)
                         .add("why", obstacle.why)
                         .add_unless_empty("remedy", obstacle.remedy)
                         .add("partly", is_partly_checked));
}

}  // namespace texscope::recorder
