#include "trace/capture/arguments.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "trace/capture/describe.h"
#include "trace/capture/symbol.h"

namespace texscope::trace {
namespace {

constexpr std::size_t most_bytes_shown = 48;

u64 word_at(const std::string& bytes, std::size_t offset, std::size_t size) {
    u64 word = 0;
    std::memcpy(&word, bytes.data() + offset, size);
    return word;
}

/// Guesses between integer and float from the bits: a small integer is tiny when read as a float,
/// and an everyday float is huge when read as an integer.
std::optional<TexelLayout> likeliest_type(const std::string& bytes) {
    if (bytes.size() != 4 && bytes.size() != 8) return std::nullopt;
    const u64 word = word_at(bytes, 0, bytes.size());
    const double size = std::abs(bytes.size() == 4 ? bits_as<float>(static_cast<u32>(word))
                                                   : bits_as<double>(word));
    return TexelLayout{size > 1e-20 && size < 1e20 ? Numeric::floating : Numeric::sint, 1,
                       static_cast<u8>(bytes.size())};
}

void read_numbers(const std::string& bytes, TexelLayout type, Argument& argument) {
    std::vector<std::string> texts;
    for (int c = 0; c < type.channels; ++c) {
        const u64 word =
            word_at(bytes, std::size_t{1} * c * type.channel_bytes, type.channel_bytes);
        if (type.channel_bytes < 8) {
            const double value = channel_value(type, static_cast<u32>(word));
            argument.numbers.push_back(value);
            texts.push_back(type.numeric == Numeric::floating
                                ? fmt::format("{}", static_cast<float>(value))
                                : fmt::format("{:.0f}", value));
        } else if (type.numeric == Numeric::floating) {
            texts.push_back(
                fmt::format("{}", argument.numbers.emplace_back(bits_as<double>(word))));
        } else if (type.numeric == Numeric::sint) {
            argument.numbers.push_back(static_cast<double>(static_cast<i64>(word)));
            texts.push_back(fmt::format("{}", static_cast<i64>(word)));
        } else {
            argument.numbers.push_back(static_cast<double>(word));
            texts.push_back(fmt::format("{}", word));
        }
    }
    argument.kind = Argument::Kind::number;
    argument.is_integer = type.numeric != Numeric::floating;
    argument.text = fmt::format("{}", fmt::join(texts, ", "));
}

std::optional<ResourceKind> declared_handle(const KernelParameter& parameter) {
    const auto names = [&](std::string_view type) {
        return contains(parameter.declared_type, type) &&
               parameter.declared_type.find_first_of("*[") == std::string::npos;
    };
    if (names("cudaTextureObject_t") || names("CUtexObject")) return ResourceKind::texture;
    if (names("cudaSurfaceObject_t") || names("CUsurfObject")) return ResourceKind::surface;
    return std::nullopt;
}

/// Handles are `unsigned long long`, which is a different type from size_t and uint64_t.
bool may_be_handle(const KernelParameter& parameter) {
    if (!parameter.type.empty() && parameter.type != "unsigned long long") return false;
    const bool is_plain_number =
        parse_type(parameter.declared_type).element || contains(parameter.declared_type, "int64");
    return !is_plain_number;
}

/// The object whose handle matches the argument, preferring a live object to a destroyed one.
std::optional<ResourceIndex> object_for(const Capture& capture, CallIndex call, u32 position,
                                        std::optional<ResourceKind> kind) {
    std::optional<ResourceIndex> best;
    for (const HandleMatch& match : capture.calls[call].launch->handles) {
        const RecordedResource& object = capture.resources[match.object];
        if (match.argument == position && object.kind == kind.value_or(object.kind) &&
            (!best || object.is_alive_at(call)))
            best = match.object;
    }
    return best;
}

Argument read_argument(const Capture& capture, CallIndex call, u32 position,
                       const KernelParameter& parameter) {
    const RecordedLaunch& launch = *capture.calls[call].launch;
    const std::string& bytes = launch.arguments[position];
    Argument argument;
    argument.name =
        parameter.name.empty() ? fmt::format("argument {}", position + 1) : parameter.name;
    argument.type = parameter.declared_type.empty() ? parameter.type : parameter.declared_type;
    const ParsedType type = parse_type(parameter.type.empty() ? argument.type : parameter.type);
    const u64 word = bytes.size() == 8 ? word_at(bytes, 0, 8) : 0;
    const auto pointer =
        std::find_if(launch.references.begin(), launch.references.end(),
                     [&](const Reference& one) { return one.argument == position; });
    if (pointer != launch.references.end()) {
        argument.resource = pointer->resource;
        argument.offset = pointer->offset;
    }
    const std::optional<ResourceKind> declared = declared_handle(parameter);
    const std::optional<ResourceIndex> object = object_for(capture, call, position, declared);

    if (bytes.size() == 8 && (type.is_pointer || argument.resource)) {
        argument.kind = Argument::Kind::pointer;
        if (type.is_pointer) argument.element = type.element;
        argument.is_const = type.is_const;
        argument.text = argument.resource ? resource_name(capture, *argument.resource)
                                          : fmt::format("{:#x}", word);
        if (argument.offset > 0) argument.text += " + " + count_of(argument.offset, "byte");
    } else if (bytes.size() == 8 && (declared || (object && may_be_handle(parameter)))) {
        argument.kind = Argument::Kind::handle;
        argument.is_declared = declared.has_value();
        argument.resource = object;
        argument.numbers = {static_cast<double>(word)};
        argument.text = fmt::format("{} ({}{})", word, declared ? "" : "perhaps ",
                                    object ? resource_name(capture, *object) : "no object");
    } else if (type.element && static_cast<std::size_t>(type.element->bytes()) == bytes.size()) {
        read_numbers(bytes, *type.element, argument);
    } else if (const auto likeliest = likeliest_type(bytes); likeliest && argument.type.empty()) {
        read_numbers(bytes, *likeliest, argument);
    } else {
        for (std::size_t i = 0; i < std::min(bytes.size(), most_bytes_shown); ++i)
            argument.text += fmt::format("{}{:02x}", i > 0 && i % 4 == 0 ? " " : "", u8(bytes[i]));
        if (bytes.size() > most_bytes_shown) argument.text += " …";
    }
    return argument;
}

}  // namespace

std::vector<Argument> arguments_of(const Capture& capture, CallIndex call) {
    const RecordedLaunch& launch = *capture.calls[call].launch;
    const std::vector<KernelParameter>& parameters = capture.kernels[launch.kernel].parameters;
    const KernelParameter unknown;
    std::vector<Argument> arguments;
    for (u32 i = 0; i < launch.arguments.size(); ++i) {
        const bool known = parameters.size() == launch.arguments.size();
        arguments.push_back(read_argument(capture, call, i, known ? parameters[i] : unknown));
    }
    return arguments;
}

}  // namespace texscope::trace
