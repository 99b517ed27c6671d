#include "replay/recorded_arguments.h"

#include <fmt/format.h>

#include <algorithm>

#include "pipeline/plan/values.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;

std::string_view bare_name(std::string_view entry) {
    entry = entry.substr(0, entry.find('<'));
    return entry.substr(entry.rfind(':') + 1);
}

/// What a pitch becomes when rows are packed, in the unit that it has. The pointer that was
/// declared last before it is the likeliest to be meant.
std::optional<u64> packed_pitch(const RecordedArguments& recorded, const Parameter& parameter,
                                double value) {
    const std::string name = lower_case(parameter.own_name());
    if (name.find("pitch") == std::string::npos && name.find("stride") == std::string::npos &&
        !name.ends_with("step"))
        return std::nullopt;
    std::optional<u64> packed;
    for (const Reference& pointer : recorded.launch().references) {
        const MemoryInfo& memory = recorded.setup.resources[pointer.resource].memory;
        if (!memory.texel) continue;
        if (packed && std::pair<std::size_t, std::size_t>(pointer.argument, pointer.at) >
                          std::pair(parameter.slot, parameter.offset))
            break;
        for (const int unit : {1, int{memory.texel->channel_bytes}, memory.texel->bytes()}) {
            if (value * unit == static_cast<double>(memory.pitch)) packed = memory.row_bytes / unit;
        }
    }
    return packed;
}

bool refers_to(const Parameter& parameter, ResourceKind kind) {
    if (kind == ResourceKind::texture) return parameter.kind == Kind::texture;
    return parameter.kind == (kind == ResourceKind::surface ? Kind::surface : Kind::pointer);
}

}  // namespace

Sampler without_unused_fields(const Shape& shape, const Sampler& sampler) {
    if (shape.levels > 1) return sampler;
    Sampler flat{sampler.filter, sampler.address_x, sampler.address_y, sampler.read_mode,
                 sampler.normalized};
    flat.address_z = shape.geometry == Geometry::volume ? sampler.address_z : flat.address_y;
    flat.anisotropy = sampler.anisotropy;
    flat.most_level = SamplerChoice::beyond_all_levels;
    flat.seamless_cubemap = is_cube(shape.geometry) && sampler.seamless_cubemap;
    std::copy_n(sampler.border, 4, flat.border);
    return flat;
}

bool RecordedArguments::suit(const Signature& signature) const {
    const std::vector<std::string>& bytes = launch().arguments;
    if (bare_name(signature.entry) != bare_name(entry()) ||
        signature.argument_count != bytes.size())
        return false;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        if (signature.slots[i].initial.size() != bytes[i].size()) return false;
    }
    return true;
}

std::vector<std::string> RecordedArguments::apply(const Signature& signature,
                                                  Settings& settings) const {
    std::vector<std::string> bytes = launch().arguments;
    for (const StorageSlot& slot : std::span(signature.slots).subspan(bytes.size()))
        bytes.push_back(variables.contains(slot.variable) ? variables.at(slot.variable) : "");
    const std::vector<Reference>& references = launch().references;
    std::vector<std::string> losses;
    for (const Parameter& parameter : signature.parameters) {
        if (bytes[parameter.slot].size() != signature.slots[parameter.slot].initial.size()) {
            losses.push_back(fmt::format("the capture has no value for {}", parameter.name));
            continue;
        }
        if (parameter.kind == Kind::value) {
            std::vector<double> numbers = unpack_numbers(
                reinterpret_cast<const u8*>(bytes[parameter.slot].data()) + parameter.offset,
                *parameter.element, parameter.numbers());
            if (parameter.element->numeric != Numeric::floating &&
                std::any_of(numbers.begin(), numbers.end(),
                            [](double number) { return std::abs(number) > 0x1p53; }))
                losses.push_back(fmt::format("{} is rounded to 53 bits", parameter.name));
            const std::optional<u64> packed = packed_pitch(*this, parameter, numbers[0]);
            if (packed && static_cast<double>(*packed) != numbers[0]) {
                losses.push_back(fmt::format("{} is {} instead of {}, because rows are packed here",
                                             parameter.name, *packed, numbers[0]));
                numbers[0] = static_cast<double>(*packed);
            }
            const bool is_single = parameter.element->numeric == Numeric::floating &&
                                   parameter.element->channel_bytes == 4;
            std::vector<std::string> texts;
            for (const double number : numbers) {
                texts.push_back(is_single ? fmt::to_string(static_cast<float>(number))
                                          : fmt::to_string(number));
            }
            settings.pass().values[parameter.name] = fmt::to_string(fmt::join(texts, ","));
            continue;
        }
        const auto reference =
            std::find_if(references.begin(), references.end(), [&](const Reference& one) {
                return one.argument == parameter.slot && one.at == parameter.offset &&
                       refers_to(parameter, setup.resources[one.resource].kind);
            });
        if (reference == references.end()) {
            losses.push_back(fmt::format("{} ({}) refers to nothing that the capture holds",
                                         parameter.name, parameter.type_name));
            if (parameter.kind != Kind::unsupported)
                settings.pass().bindings[parameter.name] = "scratch";
            continue;
        }
        const std::string& binding = bindings[reference - references.begin()];
        // The check for unwritten texels needs an output that starts empty.
        const bool only_writes = binding == "inout" && parameter.kind == Kind::surface &&
                                 signature.usage.read_handles.empty();
        settings.pass().bindings[parameter.name] = only_writes ? "output" : binding;
        const Sampler& sampler = setup.resources[reference->resource].view.sampler;
        if (parameter.kind == Kind::texture && !(sampler == settings.sampler.fields))
            settings.pass().own_samplers[parameter.name] = {.fields = sampler,
                                                            .chosen = SamplerChoice::read_mode};
    }
    return losses;
}

}  // namespace texscope
