// Turns a C++ function of one thread into a Native that PTX can call.
#pragma once

#include <tuple>
#include <type_traits>

#include "device/cpu/natives/natives.h"

namespace texscope::cpu {

/// Takes the argument that starts at `row`, and moves past it.
template <class T>
TEXSCOPE_SHARED T take_argument(const Context& context, int& row, int lane) {
    u32 words[sizeof(T) / 4];
    for (u32& word : words) word = context.rows[row++].lane[lane];
    return bits_as<T>(words);
}

/// `function` takes the Parameters, and returns a value of 4 or 8 bytes or nothing.
template <class... Parameters, class Function>
TEXSCOPE_SHARED void call_for_lane(Context& context, [[maybe_unused]] int lane,
                                   const Function& function) {
    [[maybe_unused]] int row = 0;
    // Braces evaluate from left to right.
    const std::tuple<Parameters...> arguments{take_argument<Parameters>(context, row, lane)...};
    if constexpr (std::is_void_v<decltype(std::apply(function, arguments))>) {
        std::apply(function, arguments);
    } else {
        const u64 result = std::apply(function, arguments);
        context.rows[0].lane[lane] = static_cast<u32>(result);
        context.rows[1].lane[lane] = static_cast<u32>(result >> 32);
    }
}

}  // namespace texscope::cpu
