#include <fmt/format.h>

#include "pipeline/launch/check_findings.h"

namespace texscope {
namespace {

std::string format_setting_of(const std::string& key) {
    return key == input_key ? "format" : (key == output_key ? "output_format" : "");
}

void describe_picture(const Shape& shape, std::size_t texel_bytes, HitSubject& subject) {
    subject.format = shape.format;
    subject.size = {static_cast<u64>(shape.size.width), static_cast<u64>(shape.size.height),
                    shape.depth > 1 ? static_cast<u64>(shape.depth) : 0};
    subject.geometry = shape.geometry;
    subject.texel_bytes = texel_bytes;
    subject.pitch = subject.row_bytes = subject.size.width * texel_bytes;
    subject.bytes = subject.pitch * shape.stacked().height;
}

/// Also gives the key of the hit's texture, if it has one.
HitSubject subject_of(const CheckContext& context, const Hit& hit, const Site& site,
                      std::string& key) {
    HitSubject subject{site.variable.empty() ? "memory" : "'" + site.variable + "'"};
    const Parameter* const parameter = parameter_at(context, site);
    if (site.argument)
        subject.argument_name = parameter != nullptr
                                    ? "'" + parameter->name + "'"
                                    : fmt::format("argument {}", *site.argument + 1);
    const std::size_t index = hit.first.view != hits::none ? hit.first.view : hit.first.storage;
    if (index < context.watched.size()) {
        const WatchedView& view = context.watched[index];
        key = view.key;
        subject.name = subject.view_name = texture_phrase(key);
        describe_picture(view.shape.level(static_cast<int>(hit.first.level)),
                         view.shape.format->texel_bytes(), subject);
        subject.levels = view.shape.levels;
        if (view.shape.geometry == Geometry::linear_memory) subject.size = {view.shape.size.area()};
        subject.sampler = view.sampler;
        subject.has_shared_sampler = !view.has_own_sampler;
        subject.better_format = format_for_element(site.type);
    } else if (index - context.watched.size() < context.pointers.size()) {
        const PointerTarget& pointer = context.pointers[index - context.watched.size()];
        key = pointer.key;
        subject.name = subject.argument_name =
            "'" + (parameter != nullptr ? parameter : pointer.parameter)->name + "'";
        subject.bytes = pointer.bytes;
        if (key.empty()) return subject;
        describe_picture(pointer.shape, pointer.texel_bytes, subject);
        if (!element_fits(pointer.parameter->element, *pointer.shape.format))
            subject.better_format = format_for_element(pointer.parameter->element);
    }
    subject.format_setting = format_setting_of(key);
    return subject;
}

}  // namespace

const Parameter* parameter_at(const CheckContext& context, const Site& site) {
    const Parameter* found = nullptr;
    for (const Parameter& parameter : context.program.signature.parameters) {
        if (!site.argument || parameter.slot != *site.argument ||
            parameter.kind == Parameter::Kind::value)
            continue;
        if (found != nullptr) return nullptr;
        found = &parameter;
    }
    return found;
}

std::vector<Finding> site_findings(const CheckContext& context, std::span<const Site> sites,
                                   const std::vector<Hit>& hits) {
    FindingList findings;
    std::vector<const Hit*> by_line;
    for (const Hit& hit : hits) by_line.push_back(&hit);
    std::stable_sort(by_line.begin(), by_line.end(), [&](const Hit* a, const Hit* b) {
        return sites[a->site].where.line < sites[b->site].where.line;
    });
    for (const Hit* hit : by_line) {
        std::string key;
        const HitSubject subject = subject_of(context, *hit, sites[hit->site], key);
        std::optional<Finding> finding =
            explain_hit({sites, context.plan.launch, context.launches, context.plan.output.size},
                        *hit, subject);
        if (!finding) continue;
        finding->texture = key;
        if (finding->where.file.empty()) finding->where = context.program.signature.where;
        if (finding->rule == Rule::buffer_out_of_bounds && !finding->fix)
            add_pitch_advice(context, key, *finding);
        const Cause cause = cause_of(*finding);
        findings.add(cause, std::move(*finding));
    }
    return std::move(findings).take();
}

}  // namespace texscope
