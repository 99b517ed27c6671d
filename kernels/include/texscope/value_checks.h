// Where NaN and infinity come from, and the accesses of the one thread that is being traced.
#pragma once

#include "texscope/ownership.h"
#include "texscope/slow_path.h"

namespace texscope {

/// Whether any of the floats, or of the pairs of halves, has an exponent of all ones.
TEXSCOPE_INLINE bool has_non_finite(const Words& words, bool halves) {
    const u32 exponents = halves ? 0x7c007c00U : 0x7f800000U;
    const u32 ones = halves ? 0x04000400U : 0x00800000U;
    u32 carries = 0;
    for (int i = 0; i < 4; ++i) carries |= (words.word[i] & exponents) + ones;
    return (carries & (halves ? 0x80008000U : 0x80000000U)) != 0;
}

/// Barriers and shuffles let values pass between threads, so the whole block then shares one bit.
TEXSCOPE_INLINE u32 taint_bit() {
#if defined(TEXSCOPE_BARRIERS) || defined(TEXSCOPE_WARP_SYNC)
    return block_number();
#else
    return thread_number();
#endif
}

TEXSCOPE_RARE void note_non_finite_read() {
    atomicOr(pointer_to<u32>(launch_state().tainted) + taint_bit() / 32, 1U << taint_bit() % 32);
}

TEXSCOPE_RARE void note_non_finite_write(u32 site, TexelPlace at, Words value) {
    const TexelLayout layout = at.watched().layout;
    const bool halves = layout.channel_bytes == 2;
    const u32 tainted =
        pointer_to<volatile u32>(launch_state().tainted)[taint_bit() / 32] >> taint_bit() % 32 & 1;
    for (u32 i = 0; i < (halves ? 8 : 4); ++i) {
        const u32 bits = halves ? value.word[i / 2] >> i % 2 * 16 & 0xffff : value.word[i];
        if (!has_non_finite({{bits}}, halves)) continue;
        record_hit(site, tainted != 0 ? Check::kept_non_finite : Check::made_non_finite,
                   {thread_number(),
                    at.texture,
                    at.x + static_cast<int>(i / layout.channels),
                    at.y,
                    {i % layout.channels, bits}});
        return;
    }
}

TEXSCOPE_RARE void trace_access(AccessKind kind, u32 site, int texture, u32 type, u32 x, u32 y,
                                Words value) {
    HistoryRecord& history = *pointer_to<HistoryRecord>(launch_state().history);
    const u32 slot = history.access_count++;
    if (slot >= history_accesses) return;
    history.accesses[slot] = {kind, site, texture, type, x, y, {}};
    memcpy(history.accesses[slot].value, &value, sizeof value);
}

}  // namespace texscope
