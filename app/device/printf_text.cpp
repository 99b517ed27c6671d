#include "device/printf_text.h"

#include <fmt/printf.h>

#include <cstring>
#include <utility>

namespace texscope {
namespace {

std::string_view text_from(const PrintfCall& call, u64 offset) {
    if (offset >= printf_text_bytes) return {};
    return {&call.text[offset], strnlen(&call.text[offset], printf_text_bytes - offset)};
}

/// `spec` is a percent sign with flags, width and precision only.
std::string convert(const PrintfCall& call, u32 argument, const std::string& spec,
                    char conversion) {
    if (argument >= std::min<u32>(call.argument_count, printf_arguments)) return "(missing)";
    const char kind = call.kinds[argument];
    const u64 bits = call.arguments[argument];
    const auto among = [&](std::string_view conversions) {
        return conversions.find(conversion) != std::string_view::npos;
    };
    const bool whole = kind == 'i' || kind == 'l';
    try {
        if (kind == 'f' && among("fFeEgGaA"))
            return fmt::sprintf(spec + conversion, bits_as<double>(bits));
        if (kind == 's' && conversion == 's')
            return fmt::sprintf(spec + conversion, text_from(call, bits));
        if (whole && among("dic"))
            return fmt::sprintf(spec + conversion,
                                kind == 'i' ? static_cast<i32>(bits) : static_cast<i64>(bits));
        if (whole && among("uxXo")) return fmt::sprintf(spec + conversion, bits);
        if (whole && conversion == 'p') return fmt::format("{:#x}", bits);
    } catch (const fmt::format_error&) {
        return spec + conversion;
    }
    if (kind == 's') return fmt::format("(%{} given a string)", conversion);
    return whole ? fmt::format("(%{} given the integer {})", conversion, bits)
                 : fmt::format("(%{} given the float {})", conversion, bits_as<double>(bits));
}

}  // namespace

std::string printf_text(const PrintfCall& call) {
    constexpr std::size_t longest_number = 3;  // of digits in a width, which bounds the output
    std::string text;
    u32 argument = 0;
    for (std::string_view rest = text_from(call, 0); !rest.empty();) {
        const std::size_t percent = std::min(rest.find('%'), rest.size());
        text += rest.substr(0, percent);
        rest.remove_prefix(percent);
        const std::size_t end = rest.find_first_not_of("-+ #0123456789.*hlLzjt", 1);
        if (end == std::string_view::npos) return text += rest;
        std::string spec;
        std::size_t digits = 0;
        for (const char c : rest.substr(0, end)) {
            digits = c >= '0' && c <= '9' ? digits + 1 : 0;
            if (c == '*') {
                spec += std::to_string(
                    static_cast<i32>(call.arguments[argument++ % printf_arguments]) % 1000);
            } else if (digits <= longest_number && std::strchr("hlLzjt", c) == nullptr) {
                spec += c;
            }
        }
        text += rest[end] == '%' ? "%" : convert(call, argument++, spec, rest[end]);
        rest.remove_prefix(end + 1);
    }
    return text;
}

void log_printed(LaunchSummary summary, Log& log) {
    std::vector<PrintfCall>& calls = summary.printed;
    const u64 dropped = summary.printf_calls - std::min<u64>(summary.printf_calls, calls.size());
    std::stable_sort(calls.begin(), calls.end(), [](const PrintfCall& a, const PrintfCall& b) {
        return std::tie(a.launch, a.thread) < std::tie(b.launch, b.thread);
    });
    // One thread's calls make one entry until a newline ends it.
    std::string text;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        text += printf_text(calls[i]);
        const bool continues =
            !text.ends_with('\n') && i + 1 < calls.size() && calls[i + 1].thread == calls[i].thread;
        if (continues) continue;
        if (text.ends_with('\n')) text.pop_back();
        log.note("printf", std::exchange(text, {}));
    }
    if (dropped > 0)
        log.note("printf", fmt::format("({} not shown: the limit is {} a frame)",
                                       count_of(dropped, "more call"), printf_capacity));
}

}  // namespace texscope
