#include "pipeline/plan/values.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "core/error.h"
#include "core/image/image.h"
#include "core/limits.h"
#include "io/npy.h"
#include "io/number_table.h"
#include "platform/files.h"

namespace texscope {
namespace {

std::vector<double> numbers_in_file(const NumberUse& use) {
    const std::string& path = use.origin;
    const std::string bytes = read_file(path, limits::text_file_bytes);
    if (!bytes.starts_with("\x93NUMPY")) return read_number_table(read_text_file(path), use);
    try {
        return read_npy_numbers(bytes);
    } catch (const Error& error) {
        throw FileError(fmt::format("cannot read {}: {}", path, error.what()));
    }
}

void require_in_range(const Parameter& parameter, double number) {
    const TexelLayout element = *parameter.element;
    if (element.numeric == Numeric::floating) return;
    const double span = parameter.is_bool ? 2 : std::exp2(8 * element.channel_bytes);
    const double lowest = element.numeric == Numeric::sint ? -span / 2 : 0;
    if (number == std::trunc(number) && number >= lowest && number < lowest + span) return;
    throw UsageError(
        fmt::format("{} is {}, which holds whole numbers from {:.0f} to {:.0f}, not {}",
                    parameter.name, parameter.type_name, lowest, lowest + span - 1, number));
}

}  // namespace

std::vector<double> parse_values(const Parameter& parameter, std::string_view text) {
    const bool is_table = parameter.kind == Parameter::Kind::pointer;
    if (!parameter.element || (parameter.kind != Parameter::Kind::value && !is_table)) {
        throw UsageError(
            fmt::format("{} is {}, which takes no numbers", parameter.name, parameter.type_name));
    }
    const bool is_file = text.starts_with('@');
    const NumberUse use{is_file ? std::string(text.substr(1)) : "the value of " + parameter.name,
                        !is_file, parameter.element->numeric != Numeric::floating,
                        is_table ? std::nullopt : std::optional(parameter.numbers())};
    std::vector<double> numbers = is_file ? numbers_in_file(use) : read_number_table(text, use);
    if (numbers.empty()) throw UsageError(fmt::format("{} was given no value", parameter.name));
    if (!is_table && parameter.count == 1 && numbers.size() == 1)
        numbers.resize(parameter.numbers(), numbers[0]);
    // An array is often larger than the part in use, so it may be given fewer.
    if (!is_table && (numbers.size() > parameter.numbers() ||
                      (parameter.count == 1 && numbers.size() < parameter.numbers()))) {
        throw UsageError(fmt::format("{} holds {}, and was given {}", parameter.name,
                                     count_of(parameter.numbers(), "number"), numbers.size()));
    }
    for (const double number : numbers) require_in_range(parameter, number);
    return numbers;
}

void pack_numbers(std::span<const double> numbers, TexelLayout element, u8* out) {
    for (const double number : numbers) {
        u64 bits = bits_as<u64>(number);
        if (element.channel_bytes < 8) {
            bits = channel_bits(element,
                                element.numeric == Numeric::floating ? number : std::floor(number));
        } else if (element.numeric != Numeric::floating) {
            const double whole =
                std::isnan(number) ? 0
                                   : std::clamp(std::floor(number), -0x1p63, 0x1.fffffffffffffp63);
            bits = whole < 0 ? static_cast<u64>(static_cast<i64>(whole)) : static_cast<u64>(whole);
        }
        std::memcpy(out, &bits, element.channel_bytes);
        out += element.channel_bytes;
    }
}

std::vector<double> unpack_numbers(const u8* bytes, TexelLayout element, std::size_t count) {
    std::vector<double> numbers(count);
    for (double& number : numbers) {
        u64 bits = 0;
        std::memcpy(&bits, bytes, element.channel_bytes);
        bytes += element.channel_bytes;
        if (element.channel_bytes < 8) {
            number = channel_value(element, static_cast<u32>(bits));
        } else if (element.numeric == Numeric::floating) {
            number = bits_as<double>(bits);
        } else {
            number = element.numeric == Numeric::sint ? static_cast<double>(static_cast<i64>(bits))
                                                      : static_cast<double>(bits);
        }
    }
    return numbers;
}

}  // namespace texscope
