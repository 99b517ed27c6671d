// CUDA's half of a texture's way from a graphics API to CUDA and back.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace texscope::doctor {

constexpr int trip_side = 16;
/// RGBA8, in packed rows.
using TripTexels = std::array<std::uint32_t, std::size_t{trip_side} * trip_side>;

TripTexels first_trip_texels();
/// Maps the registered texture, inverts its bits, and unmaps it. Returns what it held before.
TripTexels invert_in_cuda(void* resource);
/// The step's detail. Throws SystemError if either side did not see the other's texels.
std::string judge_trip(std::string_view api, const TripTexels& seen_by_cuda,
                       const TripTexels& read_back);

}  // namespace texscope::doctor
