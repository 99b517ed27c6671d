// Tracks which thread wrote and read each texel in this launch, for conflicts, hazards and history.
#pragma once

#include "texscope/barriers.h"

namespace texscope {

/// One access in one word, so that it can be swapped atomically. 0 is no access.
struct Stamp {
    u64 word;

    // The low 12 bits are a hash of the value for a write, and these flags for a read.
    static constexpr u32 several_threads = 1;
    static constexpr u32 several_blocks = 2;

    TEXSCOPE_INLINE static Stamp of_this_thread(u32 site, u32 low_bits) {
        return {u64{thread_number() + 1} << 32 | (site < 1023 ? site : 1023) << 22 |
                (barrier_epoch() & 1023) << 12 | low_bits};
    }
    TEXSCOPE_INLINE u32 thread() const { return static_cast<u32>(word >> 32) - 1; }
    TEXSCOPE_INLINE u32 block() const { return thread() / block_threads(); }
    TEXSCOPE_INLINE u32 site() const { return word >> 22 & 1023; }
    TEXSCOPE_INLINE u32 epoch() const { return word >> 12 & 1023; }
    TEXSCOPE_INLINE u32 low_bits() const { return word & 4095; }

    /// Whether nothing orders the two accesses.
    TEXSCOPE_INLINE bool races_with(Stamp other) const {
        if (other.word == 0 || thread() == other.thread()) return false;
        if (block() != other.block()) return true;
#ifdef TEXSCOPE_WARP_SYNC
        // Warp barriers are not counted, so a kernel that has them is trusted within a warp.
        if (thread() % block_threads() / 32 == other.thread() % block_threads() / 32) return false;
#endif
        return epoch() == other.epoch();
    }
};

struct TexelPlace {
    int texture, x, y;

    TEXSCOPE_INLINE const WatchedTexture& watched() const {
        return launch_state().textures[texture];
    }
    TEXSCOPE_INLINE u64 index() const { return static_cast<u64>(y) * watched().width + x; }

    /// Returns whether the mark is new.
    TEXSCOPE_INLINE bool set_mark(Mark mark) const {
        const u32 bit = u32{mark} << index() % 4 * 8;
        return (atomicOr(pointer_to<u32>(watched().marks) + index() / 4, bit) & bit) == 0;
    }
};

TEXSCOPE_RARE void report_hazard(TexelPlace at, Stamp reader, Stamp writer) {
    if (!at.set_mark(mark_hazard)) return;
    record_hit(reader.site(), Check::hazard,
               {reader.thread(), at.texture, at.x, at.y, {writer.thread(), writer.site()}});
}

TEXSCOPE_RARE void judge_second_write(TexelPlace at, Stamp mine, Stamp earlier) {
    if (!mine.races_with(earlier)) return;
    const bool same_value = mine.low_bits() == earlier.low_bits();
    if (!same_value) at.set_mark(mark_conflict);
    // Report from the lower-numbered thread's side, whichever of the two wrote first.
    const Stamp low = mine.thread() < earlier.thread() ? mine : earlier;
    const Stamp high = mine.thread() < earlier.thread() ? earlier : mine;
    record_hit(low.site(), same_value ? Check::same_value : Check::conflict,
               {low.thread(), at.texture, at.x, at.y, {high.thread(), high.site()}});
}

// A reader and a writer each leave their stamp before they look for the other's, so whichever
// comes second sees the first.

TEXSCOPE_RARE void judge_readers(TexelPlace at, Stamp writer) {
    __threadfence();
    const Stamp reader{pointer_to<volatile u64>(at.watched().readers)[at.index()]};
    bool others_too = (reader.low_bits() & Stamp::several_blocks) != 0;
#ifndef TEXSCOPE_WARP_SYNC
    others_too = others_too || ((reader.low_bits() & Stamp::several_threads) != 0 &&
                                reader.epoch() == writer.epoch());
#endif
    if (others_too || writer.races_with(reader)) report_hazard(at, reader, writer);
}

TEXSCOPE_RARE void note_read(u32 site, TexelPlace at) {
    if (launch_state().is_trial != 0) return;
    const Stamp mine = Stamp::of_this_thread(site, 0);
    u64* const slot = pointer_to<u64>(at.watched().readers) + at.index();
    for (Stamp before{0};;) {
        Stamp merged = mine;
        if (before.word != 0) {
            const bool other_block = before.block() != mine.block();
            const bool same_epoch = before.epoch() == mine.epoch();
            // The thread at the texel's own position is its likely writer, so keep another reader
            // to name in a hazard report.
            const bool own_texel = blockIdx.x * blockDim.x + threadIdx.x == at.x &&
                                   blockIdx.y * blockDim.y + threadIdx.y == at.y;
            if (own_texel && (same_epoch || other_block)) merged = before;
            merged.word |=
                before.low_bits() & (same_epoch ? Stamp::several_threads | Stamp::several_blocks
                                                : Stamp::several_blocks);
            if (other_block) merged.word |= Stamp::several_blocks;
            if (same_epoch && before.thread() != mine.thread())
                merged.word |= Stamp::several_threads;
        }
        const u64 found = atomicCAS(slot, before.word, merged.word);
        if (found == before.word) break;
        before.word = found;
    }
    __threadfence();
    const Stamp writer{pointer_to<volatile u64>(at.watched().writers)[at.index()]};
    if (mine.races_with(writer)) report_hazard(at, mine, writer);
}

TEXSCOPE_RARE void note_watched_write(u32 site) {
    HistoryRecord& history = *pointer_to<HistoryRecord>(launch_state().history);
    const u32 slot = atomicAdd(&history.writer_count, 1U);
    if (slot >= history_writers) return;
    history.writer_threads[slot] = thread_number();
    history.writer_sites[slot] = site;
}

TEXSCOPE_INLINE void note_write(u32 site, TexelPlace at, u32 value_hash) {
    const LaunchState& state = launch_state();
    if (at.x == state.watched_x && at.y == state.watched_y &&
        at.watched().first_entry == state.watched_texture)
        note_watched_write(site);
    if (at.watched().writers == 0 || state.is_trial != 0) return;
    u32& has_writers = *pointer_to<u32>(at.watched().has_writers);
    if (has_writers == 0) has_writers = 1;
    const Stamp mine = Stamp::of_this_thread(site, value_hash);
    const Stamp earlier{atomicExch(pointer_to<u64>(at.watched().writers) + at.index(), mine.word)};
    if (earlier.word != 0) judge_second_write(at, mine, earlier);
    if (at.watched().readers != 0) judge_readers(at, mine);
}

}  // namespace texscope
