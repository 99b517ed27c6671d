// The full checks, for accesses that fail the test in fast_path.h. Types are encoded by pack_type.
#pragma once

#include "core/sampler/surface_address.h"
#include "texscope/site.h"

namespace texscope {

TEXSCOPE_APART void check_fetch(u32 site, u32 type, bool gathers, u64 handle, float x, float y,
                                Words value);
/// Both return whether the access is to be made.
TEXSCOPE_APART bool admit_read(u32 site, u32 type, u64 handle, int x, int y, Boundary mode);
TEXSCOPE_APART bool check_write(u32 site, u32 type, u64 handle, int x, int y, Boundary mode,
                                Words value);
TEXSCOPE_APART void check_read(u32 site, u32 type, u64 handle, int x, int y, Boundary mode,
                               Words value);
TEXSCOPE_APART void report_fetch_dimension(u32 site, u32 type, u64 handle, float x);
TEXSCOPE_APART void report_surface_dimension(u32 site, u32 type, u64 handle, int x);

/// Any value that a texture or surface can be accessed with, padded with zeros.
template <class T>
TEXSCOPE_INLINE Words words_of(const T& value) {
    Words words{};
    memcpy(words.word, &value, sizeof value);
    return words;
}

/// A 12-bit hash of the value.
template <int Bytes>
TEXSCOPE_INLINE u32 hash_of(const Words& value) {
    constexpr u32 factors[] = {0x9e3779b1U, 0xc2b2ae3dU, 0x27d4eb2fU, 0x165667b1U};
    u32 hash = 0;
    // Fold the high bits down first: floats often differ only there, and multiplying only carries
    // upwards.
    for (int i = 0; i < (Bytes + 3) / 4; ++i)
        hash += (value.word[i] ^ value.word[i] >> 16) * factors[i];
    return (hash ^ hash >> 15) * 0x85ebca77U >> 20;
}

TEXSCOPE_INLINE bool is_traced() { return thread_number() == launch_state().traced_thread; }

}  // namespace texscope
