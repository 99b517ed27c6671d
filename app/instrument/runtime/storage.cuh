// What every read and write of an allocation or an array goes through, whatever its instruction.
#pragma once

#include "instrument/runtime/stamps.cuh"

namespace texscope::instrument {

TEXSCOPE_INLINE u32 own_epoch() {
    return state().stamps.epoch_bits == 0 ? 0 : own_block().epochs[thread_in_block()];
}

/// For two words of the bitmap: an array's rows are taken as packed, so an access may straddle.
TEXSCOPE_INLINE u64 bitmap_mask(i64 offset, u32 bytes) {
    return u64{~0U >> (32 - bytes)} << (offset & 31);
}

/// A struct's padding is read along with it, so one written byte is enough.
TEXSCOPE_INLINE bool is_written(const StorageRecord& storage, i64 offset, u32 bytes) {
    if (storage.written == 0) return true;
    const u32* const words = at<u32>(storage.written) + (offset >> 5);
    const u64 mask = bitmap_mask(offset, bytes);
    return (fresh(words[0]) & mask) != 0 ||
           (mask >> 32 != 0 && (fresh(words[1]) & mask >> 32) != 0);
}

/// Neighbours in a warp mostly share a word, where their atomics would be made one by one.
TEXSCOPE_INLINE void merged_atomic_or(u32* word, u32 bits) {
#ifdef __CUDACC__
    if (__activemask() == ~0U) {
        const u64 address = reinterpret_cast<u64>(word);
        // Of two lanes with one word, the lower takes the other's bits.
#pragma unroll
        for (int distance = 1; distance < 8; distance *= 2) {
            const bool shares = __shfl_xor_sync(~0U, address, distance) == address;
            const u32 other = __shfl_xor_sync(~0U, bits, distance);
            if (shares) bits = (thread_in_block() & distance) == 0 ? bits | other : 0;
        }
    }
#endif
    if (bits != 0) atomicOr(word, bits);
}

TEXSCOPE_INLINE void set_written(const StorageRecord& storage, i64 offset, u32 bytes) {
    if (storage.written == 0 || state().is_trial) return;
    u32* const words = at<u32>(storage.written) + (offset >> 5);
    const u64 mask = bitmap_mask(offset, bytes);
    merged_atomic_or(words, static_cast<u32>(mask));
    if (mask >> 32 != 0) atomicOr(words + 1, static_cast<u32>(mask >> 32));
}

TEXSCOPE_INLINE bool tracks_reads(const StorageRecord& storage) {
    return storage.reports_unwritten || storage.readers != 0;
}

TEXSCOPE_RARE void track_read(Target target, u32 bytes, bool may_race) {
    const StorageRecord& storage = storage_at(target.storage);
    if (storage.reports_unwritten && !is_written(storage, target.offset, bytes))
        report(Check::unwritten, target);
    if (storage.readers != 0 && !may_race)
        stamp_read<false>(target, bytes, own_epoch(), at<u64>(storage.writers),
                          at<u64>(storage.readers), storage.granule_shift);
}

TEXSCOPE_RARE void note_watched_write(u32 site) {
    HistoryRecord& history = *at<HistoryRecord>(state().history);
    const u32 slot = atomicAdd(&history.writer_count, 1U);
    if (slot >= history_writers) return;
    history.writer_threads[slot] = static_cast<u32>(thread_number());
    history.writer_sites[slot] = site;
}

/// Many threads that set one flag would queue up at its stamp, which soon has nothing to learn.
TEXSCOPE_INLINE bool is_settled_flag(const StorageRecord& storage, Target target, u32 bytes,
                                     const Words& value) {
    const Stamp<false> stamp{
        cached(at<u64>(storage.writers)[target.offset >> storage.granule_shift])};
    return bytes == 1U << storage.granule_shift && stamp.exists() &&
           stamp.flags() == stamp.has_far_twin && stamp.value() == bytes_in(value, 0, bytes);
}

TEXSCOPE_INLINE void track_write(Target target, const SiteTraits& traits, const Words& value) {
    const StorageRecord& storage = storage_at(target.storage);
    if (storage.is_watched &&
        static_cast<u64>(target.offset) < state().watched_offset + storage.texel_bytes &&
        state().watched_offset < static_cast<u64>(target.offset) + traits.bytes)
        note_watched_write(target.site);
    set_written(storage, target.offset, traits.bytes);
    if (storage.writers == 0 || traits.may_race || traits.kind == AccessKind::atomic) return;
    stamp_write<false>(target, traits.bytes, value, own_epoch(), at<u64>(storage.writers),
                       at<u64>(storage.readers), storage.readers != 0, storage.granule_shift,
                       storage.base != 0 ? at<u8>(storage.base + target.offset) : nullptr);
}

TEXSCOPE_RARE void finish_contested_store(u32 site, u32 index, i64 offset, Words value, u32 done,
                                          u64 earlier) {
    const StorageRecord& storage = storage_at(index);
    const Target target{site, index, none, offset};
    const u32 step = 1U << storage.granule_shift;
    const u64 who = Stamp<false>::of_this_thread(site, own_epoch()).word;
    u64* cell =
        at<u64>(storage.writers) + (static_cast<u64>(offset + done) >> storage.granule_shift);
    bool has_conflict = false;
#pragma unroll 1
    for (const u32 first = done; done < traits_of(site).bytes; done += step, ++cell) {
        const u64 mine = who | bytes_in(value, done, step);
        if (done != first) earlier = atomicExch(cell, mine);
        if (earlier >= state().stamps.floor && !has_conflict)
            has_conflict = judge_second_write<false>(target, cell, done == 0, {mine}, {earlier});
    }
}

/// track_write for a write that has passed its inline test. Every write of a kernel may come here,
/// so it keeps nothing across a call, which would cost stores to the stack.
TEXSCOPE_BODY void texscope_track_store(u32 site, u32 tracked, i64 offset, u32 v0, u32 v1, u32 v2,
                                        u32 v3) {
    const SiteTraits traits = traits_of(site);
    const StorageRecord& storage = storage_at(tracked - 1);
    const Words value{{v0, v1, v2, v3}};
    const bool is_stamped =
        storage.writers != 0 && !traits.may_race && traits.kind != AccessKind::atomic;
    if (is_stamped && traits.is_constant_store && traits.kind == AccessKind::store &&
        is_settled_flag(storage, {site, none, none, offset}, traits.bytes, value))
        return;
    set_written(storage, offset, traits.bytes);
    if (!is_stamped) return;
    const u32 step = 1U << storage.granule_shift;
    const u64 who = Stamp<false>::of_this_thread(site, own_epoch()).word;
    u64* cell = at<u64>(storage.writers) + (static_cast<u64>(offset) >> storage.granule_shift);
#pragma unroll 1
    for (u32 done = 0; done < traits.bytes; done += step, ++cell) {
        const u64 earlier = atomicExch(cell, who | bytes_in(value, done, step));
        if (earlier >= state().stamps.floor)
            return finish_contested_store(site, tracked - 1, offset, value, done, earlier);
    }
}

/// The bits of an Approval's limits that say how writes are tracked. Returns false if they cannot.
TEXSCOPE_INLINE bool add_tracking(u32 index, u64& limits) {
    const StorageRecord& storage = storage_at(index);
    if (limits >> tracked_shift != 0) return false;
    if (storage.tracks_writes) limits |= u64{index + 1} << tracked_shift;
    return !storage.tracks_writes ||
           (storage.has_simple_writes() && index + 1 < 1U << (64 - tracked_shift));
}

/// `taint` is NaN if this thread has read a NaN or an infinity.
TEXSCOPE_RARE void report_non_finite(Target target, ValueKind kind, u32 bytes, Words value,
                                     float taint, bool is_copy) {
    const u32 width = kind == ValueKind::halves ? 2 : (kind == ValueKind::floats ? 4 : 8);
    const u32 exponent = width == 2 ? 0x7c00U : (width == 4 ? 0x7f800000U : 0x7ff00000U);
#pragma unroll 1
    for (u32 start = 0; start < bytes; start += width) {
        const u32 bits = width == 8 ? bytes_in(value, start + 4, 4) : bytes_in(value, start, width);
        if ((bits & exponent) != exponent) continue;
        const bool is_kept =
            is_copy || taint != taint || fresh(counters().has_read_non_finite) != 0;
        return report(is_kept ? Check::kept_non_finite : Check::made_non_finite, target,
                      {{start / width, bits, width}});
    }
}

/// For values that are cut short, word 3 has the widest as it was before.
TEXSCOPE_INLINE void check_value(Target target, const SiteTraits& traits, ValueKind kind,
                                 Words value, float taint) {
    if (kind == ValueKind::other) return;
    if (is_cut(kind)) {
        const int wide = static_cast<int>(value.word[3]);
        const u32 bits = kind == ValueKind::cut_to_bytes ? 8 : 16;
        const int limit = 1 << bits;
        const bool is_unsigned =
            target.storage != none && storage_at(target.storage).holds_unsigned;
        if (wide >= limit || wide < (is_unsigned ? 0 : -limit / 2))
            report(Check::wraps, target, {{value.word[3], bits}});
        return;
    }
#pragma unroll
    for (int i = 0; i < 4; ++i)
        value.word[i] = (traits.ignored_words >> i & 1) != 0 ? 0 : value.word[i];
    // Adding one to an exponent of all ones carries into the sign bit.
    const u32 exponents = kind == ValueKind::halves ? 0x7c007c00U : 0x7f800000U;
    const u32 ones = kind == ValueKind::halves ? 0x04000400U : 0x00800000U;
    u32 carries = 0;
    for (const u32 word : value.word) carries |= (word & exponents) + ones;
    if ((carries & 0x80008000U) != 0)
        report_non_finite(target, kind, traits.bytes, value, taint, traits.is_copied_value);
}

/// Called where a value may pass to another thread or function.
TEXSCOPE_BODY void texscope_share_taint() {
    if (cached(counters().has_read_non_finite) != 0) return;
    atomicExch(&counters().has_read_non_finite, 1U);
    __threadfence();
}

}  // namespace texscope::instrument
