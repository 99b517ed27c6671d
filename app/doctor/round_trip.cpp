#include "doctor/round_trip.h"

#include <fmt/format.h>

#include <numeric>

#include "doctor/driver.h"

namespace texscope::doctor {
namespace {

/// Half of CUDA_MEMCPY2D: the source or the destination.
struct CopyEnd {
    enum class Memory : int { host = 1, array = 3 };

    std::size_t x_bytes = 0;
    std::size_t y = 0;
    Memory memory = Memory::host;
    void* host = nullptr;
    unsigned long long device = 0;
    void* array = nullptr;
    std::size_t pitch = 0;
};

struct Copy {
    CopyEnd from;
    CopyEnd to;
    std::size_t row_bytes = trip_side * sizeof(std::uint32_t);
    std::size_t rows = trip_side;
};

void copy(const CopyEnd& from, const CopyEnd& to) {
    const Copy description{from, to};
    Driver::get().call("cuMemcpy2D_v2", &description);
}

TripTexels inverted(TripTexels texels) {
    for (std::uint32_t& texel : texels) texel = ~texel;
    return texels;
}

}  // namespace

TripTexels first_trip_texels() {
    TripTexels texels{};
    std::iota(texels.begin(), texels.end(), 0x10203040U);
    return texels;
}

TripTexels invert_in_cuda(void* resource) {
    const Driver& driver = Driver::get();
    void* const stream = nullptr;
    void* array = nullptr;
    driver.call("cuGraphicsMapResources", 1U, &resource, stream);
    driver.call("cuGraphicsSubResourceGetMappedArray", &array, resource, 0U, 0U);
    TripTexels texels{};
    const CopyEnd host{.host = texels.data(), .pitch = trip_side * sizeof(std::uint32_t)};
    const CopyEnd mapped{.memory = CopyEnd::Memory::array, .array = array};
    copy(mapped, host);
    texels = inverted(texels);
    copy(host, mapped);
    driver.call("cuGraphicsUnmapResources", 1U, &resource, stream);
    return inverted(texels);
}

std::string judge_trip(std::string_view api, const TripTexels& seen_by_cuda,
                       const TripTexels& read_back) {
    if (seen_by_cuda != first_trip_texels())
        throw SystemError(
            fmt::format("every call succeeds, but CUDA does not see {}'s texels", api));
    if (read_back != inverted(seen_by_cuda))
        throw SystemError(
            fmt::format("every call succeeds, but {} does not see CUDA's texels", api));
    return fmt::format("registered, mapped, written by CUDA and read back by {}", api);
}

}  // namespace texscope::doctor
