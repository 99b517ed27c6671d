#include "trace/capture/content_hash.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace texscope::trace {

std::string hash_of(std::string_view contents) {
    const XXH128_hash_t hash = XXH3_128bits(contents.data(), contents.size());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace texscope::trace
