// Reads what the recorders in tests/hardware write.
#pragma once

#include <nlohmann/json.hpp>

#include <cstdlib>
#include <filesystem>

#include "core/image/format.h"
#include "core/sampler/sampler.h"

namespace texscope {

/// The word at `index` in "3f800000 00000000 ...".
inline u32 word_at(const std::string& text, int index) {
    return static_cast<u32>(std::stoul(text.substr(std::size_t{9} * index, 8), nullptr, 16));
}

inline Address address_named(const std::string& name) {
    if (name == "wrap") return Address::wrap;
    if (name == "mirror") return Address::mirror;
    return name == "border" ? Address::border : Address::clamp;
}

inline Sampler recorded_sampler(const nlohmann::json& recorded, const Format& format) {
    const char* natural = format.is_float() || format.is_integer() ? "element" : "normalized";
    Sampler sampler;
    sampler.filter = recorded.at("filter") == "linear" ? Filter::linear : Filter::point;
    sampler.address_x = address_named(recorded.at("address").at(0));
    sampler.address_y = address_named(recorded.at("address").at(1));
    sampler.read_mode = recorded.value("read_mode", natural) == "element" ? ReadMode::element
                                                                          : ReadMode::normalized;
    sampler.normalized = recorded.at("normalized");
    for (int c = 0; c < 4; ++c) {
        sampler.border[c] = recorded.contains("border_bits")
                                ? bits_as<float>(word_at(recorded.at("border_bits"), c))
                                : recorded.at("border").at(c).get<float>();
    }
    return sampler;
}

}  // namespace texscope
