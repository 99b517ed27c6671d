// Finds accesses to one granule that nothing orders: see StampLayout.
#pragma once

#include "instrument/runtime/blocks.cuh"

namespace texscope::instrument {

/// The stamps of global memory and arrays, or with `Shared` those of a block's shared memory, where
/// threads are numbered within the block.
template <bool Shared>
struct Stamp {
    u64 word;

    // A writer's flags: another thread, or one of another block, has written the same value.
    static constexpr u64 has_twin = 1;
    static constexpr u64 has_far_twin = 2;
    // In their place: the write left the value as it was, so no reader can tell when it came.
    static constexpr u64 changes_nothing = 3;

    TEXSCOPE_INLINE static const StampLayout& layout() {
        return Shared ? state().shared_stamps : state().stamps;
    }
    TEXSCOPE_INLINE static u32 last_epoch() { return (1U << layout().epoch_bits) - 1; }
    TEXSCOPE_INLINE static Stamp of_this_thread(u32 site, u32 epoch) {
        const u64 thread = Shared ? thread_in_block() : thread_number();
        const u64 who =
            (thread << layout().site_bits | site) << layout().epoch_bits | min(epoch, last_epoch());
        return {layout().floor | who << (layout().value_bits + 2)};
    }

    TEXSCOPE_INLINE bool exists() const { return word >= layout().floor; }
    TEXSCOPE_INLINE u64 who() const { return (word - layout().floor) >> (layout().value_bits + 2); }
    TEXSCOPE_INLINE u64 thread() const {
        return who() >> (layout().epoch_bits + layout().site_bits);
    }
    TEXSCOPE_INLINE u32 site() const {
        return who() >> layout().epoch_bits & ((1U << layout().site_bits) - 1);
    }
    TEXSCOPE_INLINE u32 epoch() const { return who() & last_epoch(); }
    TEXSCOPE_INLINE u64 flags() const { return word >> layout().value_bits & 3; }
    TEXSCOPE_INLINE u64 twins() const { return flags() == changes_nothing ? 0 : flags(); }
    TEXSCOPE_INLINE bool changes_value() const { return exists() && flags() != changes_nothing; }
    TEXSCOPE_INLINE u32 value() const { return word & ((u64{1} << layout().value_bits) - 1); }

    /// Its thread's number in this thread's block; too high if it is of another block.
    TEXSCOPE_INLINE u64 neighbour() const {
        return thread() - (Shared ? 0 : block_number() * block_threads());
    }
    TEXSCOPE_INLINE bool is_far() const { return neighbour() >= block_threads(); }
    TEXSCOPE_INLINE Rival as_rival() const {
        return {thread() + (Shared ? block_number() * block_threads() : 0), site()};
    }
    /// Whether a barrier lies between the two, which is assumed once the count has run out.
    TEXSCOPE_INLINE bool is_after(Stamp other) const {
        return epoch() != other.epoch() || (layout().epoch_bits > 0 && epoch() == last_epoch());
    }
    /// This stamp is this thread's.
    TEXSCOPE_INLINE bool races_with(Stamp other) const {
        if (!other.exists()) return false;
        if (other.is_far()) return true;
        const u32 ignored_bits = state().trusts_warps ? 5 : 0;
        return (other.neighbour() ^ thread_in_block()) >> ignored_bits != 0 && !is_after(other);
    }
};

/// Returns whether the mark is new.
TEXSCOPE_INLINE bool set_mark(Target target, Mark mark) {
    if (target.storage == none || storage_at(target.storage).marks == 0) return true;
    const StorageRecord& storage = storage_at(target.storage);
    const u64 texel = static_cast<u64>(target.offset) / storage.texel_bytes;
    const u32 bit = u32{mark} << texel % 4 * 8;
    return (atomicOr(at<u32>(storage.marks) + texel / 4, bit) & bit) == 0;
}

TEXSCOPE_RARE void report_hazard(Check check, Target target, Rival reader, Rival writer) {
    if (traits_of(reader.site).may_race || traits_of(writer.site).may_race) return;
    target.site = reader.site;
    if (set_mark(target, mark_hazard)) record_hit(check, target, {}, reader.thread, writer);
}

/// `earlier` is the stamp that `mine` has replaced in `cell`. Returns whether it is a conflict.
template <bool Shared>
TEXSCOPE_RARE bool judge_second_write(Target target, u64* cell, bool is_first_granule,
                                      Stamp<Shared> mine, Stamp<Shared> earlier) {
    using Own = Stamp<Shared>;
    const bool races = mine.races_with(earlier);
    const u64 twins = earlier.twins() & (mine.is_after(earlier) ? Own::has_far_twin : 3);
    if (!races && twins == 0) return false;
    const SiteTraits own = traits_of(target.site);
    const SiteTraits other = traits_of(earlier.site());
    const int atomics = (own.kind == AccessKind::atomic) + (other.kind == AccessKind::atomic);
    if (own.may_race || other.may_race || atomics == 2) return false;
    const bool is_same = atomics == 0 && mine.value() == earlier.value();
    if (is_same) {
        const u64 flags =
            max(twins, races ? (earlier.is_far() ? Own::has_far_twin : Own::has_twin) : 0);
        atomicCAS(cell, mine.word, mine.word | flags << Own::layout().value_bits);
        // Through a pointer, that is how a flag is set.
        if (!races || !is_first_granule || own.kind != AccessKind::write) return false;
    } else {
        set_mark(target, mark_conflict);
    }
    // Report from the side of the lower thread, whichever of the two wrote first.
    Rival first = mine.as_rival();
    Rival second = races ? earlier.as_rival() : Rival{hits::unknown_thread, none};
    if (second.thread < first.thread) {
        first = second;
        second = mine.as_rival();
    }
    target.site = first.site;
    record_hit(Shared ? Check::shared_conflict : (is_same ? Check::same_value : Check::conflict),
               target, {}, first.thread, second);
    return !is_same;
}

TEXSCOPE_INLINE u32 bytes_in(const Words& value, u32 start, u32 count) {
    const u32 low = start & 4 ? value.word[1] : value.word[0];
    const u32 high = start & 4 ? value.word[3] : value.word[2];
    return (start & 8 ? high : low) >> start % 4 * 8 & ~0U >> (32 - 8 * count);
}

// A reader and a writer each leave their stamp before they look for the other's, so whichever comes
// second sees the first.

/// Whether the granule at `memory` has this value, and had it before any write that may race.
template <bool Shared>
TEXSCOPE_INLINE bool holds_already(const volatile u8* memory, u32 granule_shift, Stamp<Shared> mine,
                                   const u64& cell) {
    const u32 held = granule_shift == 0
                         ? *memory
                         : (granule_shift == 1 ? *reinterpret_cast<const volatile u16*>(memory)
                                               : *reinterpret_cast<const volatile u32*>(memory));
    if (held != mine.value()) return false;
    Shared ? __threadfence_block() : __threadfence();
    const Stamp<Shared> earlier{fresh(cell)};
    // Shared memory that nothing wrote holds what another block left.
    if (!earlier.exists()) return !Shared;
    return !earlier.changes_value() || (!earlier.is_far() && mine.is_after(earlier));
}

/// `target.offset` and `bytes` are multiples of the granule. `memory` is where a plain store goes,
/// and else null.
template <bool Shared>
TEXSCOPE_INLINE void stamp_write(Target target, u32 bytes, const Words& value, u32 epoch,
                                 u64* writers, const u64* readers, bool has_readers,
                                 u32 granule_shift, const u8* memory) {
    using Own = Stamp<Shared>;
    const Own who = Own::of_this_thread(target.site, epoch);
    bool has_conflict = false;
    bool seeks_readers = has_readers;
#pragma unroll 1
    for (u32 done = 0; done < bytes; done += 1 << granule_shift) {
        const u64 granule = static_cast<u64>(target.offset + done) >> granule_shift;
        Own mine{who.word | bytes_in(value, done, 1 << granule_shift)};
        if (has_readers && memory != nullptr &&
            holds_already(memory + done, granule_shift, mine, writers[granule]))
            mine.word |= Own::changes_nothing << Own::layout().value_bits;
        const Own earlier{atomicExch(writers + granule, mine.word)};
        if (earlier.exists() && !has_conflict)
            has_conflict = judge_second_write(target, writers + granule, done == 0, mine, earlier);
        if (!seeks_readers || !mine.changes_value()) continue;
        if (!Shared) __threadfence();
        if (Shared) __threadfence_block();
        Own reader{fresh(readers[2 * granule])};
        if (!mine.races_with(reader)) reader.word = fresh(readers[2 * granule + 1]);
        if (!mine.races_with(reader)) continue;
        report_hazard(Shared ? Check::shared_hazard : Check::hazard, target, reader.as_rival(),
                      mine.as_rival());
        seeks_readers = false;
    }
}

/// Two readers are kept that race with each other, of different blocks if there are such. Any
/// writer that races with some reader then races with one of these.
template <bool Shared>
TEXSCOPE_INLINE void add_reader(u64* pair, Stamp<Shared> mine) {
    using Own = Stamp<Shared>;
    for (;;) {
        const Own first{fresh(pair[0])};
        u64* cell = pair;
        Own replaced = first;
        if (first.exists() && (first.is_far() || mine.epoch() == first.epoch())) {
            if (!mine.races_with(first)) return;
            replaced.word = fresh(*++cell);
            const bool is_outdated =
                !replaced.exists() || (!replaced.is_far() && mine.epoch() != replaced.epoch());
            const bool adds_a_block =
                first.is_far() && replaced.is_far() &&
                first.thread() / block_threads() == replaced.thread() / block_threads();
            if (!is_outdated && !adds_a_block) return;
        }
        if (atomicCAS(cell, replaced.word, mine.word) == replaced.word) return;
    }
}

/// Returns whether any of the bytes has a writer's stamp.
template <bool Shared>
TEXSCOPE_INLINE bool stamp_read(Target target, u32 bytes, u32 epoch, const u64* writers,
                                u64* readers, u32 granule_shift) {
    using Own = Stamp<Shared>;
    const Own mine = Own::of_this_thread(target.site, epoch);
    bool is_written = false;
#pragma unroll 1
    for (u32 done = 0; done < bytes; done += 1 << granule_shift) {
        const u64 granule = static_cast<u64>(target.offset + done) >> granule_shift;
        add_reader(readers + 2 * granule, mine);
        if (!Shared) __threadfence();
        if (Shared) __threadfence_block();
        const Own writer{fresh(writers[granule])};
        is_written = is_written || writer.exists();
        if (!writer.changes_value() || !mine.races_with(writer)) continue;
        report_hazard(Shared ? Check::shared_hazard : Check::hazard, target, mine.as_rival(),
                      writer.as_rival());
        break;
    }
    return is_written;
}

}  // namespace texscope::instrument
