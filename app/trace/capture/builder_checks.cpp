// The events of the checks inside kernels.
#include "trace/capture/builder.h"
#include "trace/capture/symbol.h"

namespace texscope::trace {
namespace {

SourceLine read_line(const Field& json) {
    return {json["file"].text(), std::max(json["line"].integer(), 0)};
}

/// Nothing for a name from a later release.
template <class Enum>
std::optional<Enum> known_name(const Field& name) {
    const auto& names = Names<Enum>::names;
    const auto found = std::find(names.begin(), names.end(), name.view());
    return found != names.end() ? std::optional(static_cast<Enum>(found - names.begin()))
                                : std::nullopt;
}

/// Far beyond any real offset, and small enough to compute with.
i64 read_offset(const Field& json) {
    constexpr i64 limit = i64{1} << 60;
    return std::clamp(json.wide_integer(), -limit, limit);
}

bool can_be_launched(const LaunchShape& shape) {
    const auto is_within = [](Dim3 sides, u32 most_x, u32 most) {
        return sides.x - 1 < most_x && sides.y - 1 < most && sides.z - 1 < most;
    };
    return is_within(shape.grid, 1U << 31, 65535) && is_within(shape.block, 1024, 1024);
}

}  // namespace

void CaptureBuilder::add_site(Numbering& numbering, u32 code_index, const Field& event) {
    CheckedCode& code = capture.checked_code[code_index];
    const u32 index =
        numbering.sites.try_emplace({code_index, event["id"].count()}, code.sites.size())
            .first->second;
    code.sites.resize(std::max<std::size_t>(code.sites.size(), index + 1));
    code.seen.resize(code.sites.size());
    code.sites[index] = {event["function"].text(),
                         known_name<AccessKind>(event["access"]).value_or(AccessKind::load),
                         std::clamp(event["bytes"].word(), 1U, 128U),
                         parse_texel_code(event["type"].view()),
                         event["exact_type"].flag(),
                         read_line(event),
                         read_line(event["called_from"]),
                         event["variable"].text(),
                         event["arg"] ? std::optional(event["arg"].word()) : std::nullopt,
                         event["whole_axes"].word()};
    code.seen[index] = event["seen"].word();
}

void CaptureBuilder::add_hit(const Numbering& numbering, u32 code, CallIndex call,
                             const Field& event) {
    const auto site_index = [&](const Field& id) {
        const auto found = numbering.sites.find({code, id.count()});
        return id && found != numbering.sites.end() ? found->second : hits::none;
    };
    const auto resource_index = [&](const Field& id, bool is_view) {
        const std::optional<ResourceIndex> index = numbering.resource(id);
        return index && (is_view ? capture.resources[*index].is_view()
                                 : capture.resources[*index].has_texels())
                   ? *index
                   : hits::none;
    };
    const std::optional<hits::Check> check = known_name<hits::Check>(event["check"]);
    RecordedHit hit{
        {check.value_or(hits::Check::count), site_index(event["site"]), event["count"].count()},
        call,
        code,
        read_launch_shape(event)};
    if (!check || hit.site == hits::none || !can_be_launched(hit.shape)) return;
    hit.first = {event["thread"].count(),
                 event["other_thread"] ? event["other_thread"].count() : hits::unknown_thread,
                 read_offset(event["offset"]),
                 resource_index(event["resource"], false),
                 resource_index(event["object"], true),
                 std::min(event["level"].word(), 31U),
                 site_index(event["other_site"])};
    for (std::size_t i = 0; i < std::size(hit.first.detail); ++i)
        hit.first.detail[i] = event["detail"].at(i).word();
    if (hit.check == hits::Check::stray_into_other)
        hit.first.detail[2] = resource_index(event["detail"].at(2), false);
    hit.is_mild = event["mild"].flag();
    if (event["pointer"]) hit.pointer = event["pointer"].hexadecimal();
    event["texels"].each([&](const Field& group) {
        const u32 storage = resource_index(group["id"], false);
        if (storage == hits::none) return;
        group["runs"].each([&](const Field& run) {
            hit.texels.push_back({storage, group["level"].word(), read_offset(run.at(0)),
                                  static_cast<u64>(std::max<i64>(read_offset(run.at(1)), 1))});
        });
    });
    capture.hits.push_back(std::move(hit));
}

void CaptureBuilder::add_check_event(Numbering& numbering, const Field& event) {
    const std::string_view kind = event["event"].view();
    const auto call = numbering.calls.find(event["call"].count());
    if (kind == "code") {
        numbering.codes[event["id"].count()] = static_cast<u32>(capture.checked_code.size());
        capture.checked_code.push_back({kernel_with_symbol(event["kernel"].text()),
                                        is_hash(event["ptx"].view()) ? event["ptx"].text() : "",
                                        event["lines"].flag()});
    }
    const auto code = numbering.codes.find(event["code"].count());
    if (kind == "site" && code != numbering.codes.end()) add_site(numbering, code->second, event);

    if (call == numbering.calls.end() || !capture.calls[call->second].launch) return;
    if (kind == "hit" && code != numbering.codes.end())
        add_hit(numbering, code->second, call->second, event);
    if (RecordedLaunch& launch = *capture.calls[call->second].launch;
        kind == "start" && code != numbering.codes.end()) {
        launch.code = code->second;
        event["variables"].each([&](const Field& variable) {
            launch.variables.push_back(
                {variable["name"].text(), bytes_from_hexadecimal(variable["bytes"].view()),
                 is_hash(variable["hash"].view()) ? variable["hash"].text() : "",
                 variable["reference"].flag()});
        });
    }
    if (kind == "checked") capture.calls[call->second].checked = true;
    if (kind == "unchecked")
        capture.unchecked.push_back({kernel_with_symbol(event["kernel"].text()), call->second,
                                     event["why"].text(), event["remedy"].text(),
                                     event["partly"].flag()});
}

}  // namespace texscope::trace
