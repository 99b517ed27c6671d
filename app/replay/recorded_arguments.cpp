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
    for (const RecordedReference& pointer : recorded.references) {
        if (pointer.kind != Kind::pointer) continue;
        if (packed && std::pair(pointer.argument, pointer.offset) >
                          std::pair(parameter.slot, parameter.offset))
            break;
        for (const int unit : {1, int{pointer.texel.channel_bytes}, pointer.texel.bytes()}) {
            if (value * unit == static_cast<double>(pointer.pitch))
                packed = pointer.row_bytes / unit;
        }
    }
    return packed;
}

}  // namespace

bool RecordedArguments::suit(const Signature& signature) const {
    if (bare_name(signature.entry) != bare_name(entry) || signature.argument_count != bytes.size())
        return false;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        if (signature.slots[i].initial.size() != bytes[i].size()) return false;
    }
    return true;
}

std::vector<std::string> RecordedArguments::apply(const Signature& signature,
                                                  Settings& settings) const {
    std::vector<std::string> losses;
    for (const Parameter& parameter : signature.parameters) {
        if (parameter.slot >= bytes.size()) {
            losses.push_back(fmt::format(
                "a capture does not hold __constant__ variables such as {}", parameter.name));
            continue;
        }
        if (parameter.kind == Kind::value) {
            std::vector<double> numbers = unpack_numbers(
                reinterpret_cast<const u8*>(bytes[parameter.slot].data()) + parameter.offset,
                *parameter.element, parameter.numbers());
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
            settings.values[parameter.name] = fmt::to_string(fmt::join(texts, ","));
            continue;
        }
        const auto reference =
            std::find_if(references.begin(), references.end(), [&](const RecordedReference& one) {
                return one.argument == parameter.slot && one.offset == parameter.offset &&
                       one.kind == parameter.kind;
            });
        if (reference == references.end()) {
            losses.push_back(fmt::format("{} ({}) refers to nothing that the capture holds",
                                         parameter.name, parameter.type_name));
            if (parameter.kind != Kind::unsupported) settings.bindings[parameter.name] = "scratch";
            continue;
        }
        // The check for unwritten texels needs an output that starts empty.
        const bool only_writes = reference->binding == "inout" && parameter.kind == Kind::surface &&
                                 signature.usage.read_handles.empty();
        settings.bindings[parameter.name] = only_writes ? "output" : reference->binding;
    }
    return losses;
}

}  // namespace texscope
