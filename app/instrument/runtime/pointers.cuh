// The checks on an access through a pointer. Each body returns whether the access is to be made.
#pragma once

#include "instrument/runtime/storage.cuh"

namespace texscope::instrument {

/// The last allocation that starts at or before the address; `none` if there is none.
TEXSCOPE_INLINE u32 memory_before(u64 address) {
    u32 low = 0;
    for (u32 high = state().memory_count; low < high;) {
        const u32 middle = (low + high) / 2;
        if (storage_at(middle).base <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low - 1;
}

TEXSCOPE_INLINE bool holds(u32 storage, u64 address) {
    return storage != none && address - storage_at(storage).base < storage_at(storage).bytes;
}

TEXSCOPE_INLINE bool may_be_unknown_memory(u64 address) {
    const AddressRange* const ranges = at<AddressRange>(state().unknown_ranges);
#pragma unroll 1
    for (u32 i = 0; i < state().unknown_range_count && ranges[i].start <= address; ++i) {
        if (address < ranges[i].end) return true;
    }
    return false;
}

/// `start` and `size` are those of the variable that the address is derived from.
TEXSCOPE_BODY u32 texscope_check_shared(u32 site, u32 address, u32 start, u32 size, u32 v0, u32 v1,
                                        u32 v2, u32 v3) {
    const SiteTraits traits = traits_of(site);
    const u32 offset = address - start;
    Target target{site, none, none, static_cast<i32>(offset)};
    if (offset >= size || size - offset < traits.bytes || address >= state().shared_limit) {
        report(Check::shared_outside, target, halves_of(address, min(size, state().shared_limit)));
        return 0;
    }
    if ((address & (traits.bytes - 1)) != 0) {
        report(Check::misaligned, target, halves_of(offset));
        return 0;
    }
    if (state().blocks == 0) return 1;
    BlockRecord& block = own_block();
    block.last_sites[thread_in_block()] = site + 1;
    if (state().shared_granules == 0) return 1;
    const u32 epoch = block.epochs[thread_in_block()];
    const u32 shift = state().shared_granule_shift;
    // A report gives the offset into the variable, and the stamps go by the address.
    u64* const writers = shared_stamps_of(block) + (start >> shift);
    u64* const readers = shared_stamps_of(block) + state().shared_granules + 2 * (start >> shift);
    bool is_written = true;
    if (traits.kind == AccessKind::load) {
        is_written = stamp_read<true>(target, traits.bytes, epoch, writers, readers, shift);
    } else {
        is_written = traits.kind == AccessKind::store || fresh(writers[offset >> shift]) != 0;
        stamp_write<true>(
            target, traits.bytes, {{v0, v1, v2, v3}}, epoch, writers, readers, true, shift,
            traits.kind == AccessKind::store ? static_cast<u8*>(__cvta_shared_to_generic(address))
                                             : nullptr);
    }
    const u32 thread = thread_in_block();
    // A warp operation hands a value on without a write.
    if (!is_written && (traits.kind == AccessKind::atomic || state().trusts_warps)) {
        report(Check::shared_unwritten, target);
    } else if (!is_written && block.unwritten_sites[thread] == 0) {
        block.unwritten_sites[thread] = site + 1;
        block.unwritten_offsets[thread] = offset;
    }
    if (traits.kind != AccessKind::load && block.unwritten_sites[thread] != 0)
        texscope_before_write(site);
    return 1;
}

/// For an address that is not in the allocation `home` of its root, or has no root. Returns the
/// allocation in which the access is to be tracked, or one of these.
constexpr u32 skip_access = none;
constexpr u32 allow_access = none - 1;

TEXSCOPE_RARE u32 locate(u32 site, u32 home, u64 address) {
    // cudaMalloc rounds sizes up to this, so nothing else can be in the rest.
    constexpr u64 allocation_step = 512;
    const u32 below = memory_before(address);
    const bool is_inside = holds(below, address);
    if (home == none && is_inside) return below;
    if (home == none && below != none && storage_at(below).base % allocation_step == 0 &&
        address / allocation_step ==
            (storage_at(below).base + storage_at(below).bytes - 1) / allocation_step)
        home = below;
    if (home != none) {
        const Target target{site, home, none, static_cast<i64>(address - storage_at(home).base)};
        const bool is_in_other =
            is_inside && storage_at(below).life == Life::alive && !state().stops_faults;
        report(is_in_other ? Check::stray_into_other : Check::stray, target,
               halves_of(address, is_in_other ? storage_at(below).id : none));
        return is_in_other ? below : skip_access;
    }
    if (may_be_unknown_memory(address)) {
        leave_last_words(site, Check::unknown_memory);
        return allow_access;
    }
    report(Check::bad_address, {site, none, none}, halves_of(address));
    return skip_access;
}

TEXSCOPE_RARE void check_padding(Target target, u32 bytes, bool reads) {
    const bool is_unwritten =
        reads && !is_written(storage_at(target.storage), target.offset, bytes);
    const Check check = is_unwritten ? Check::unwritten_padding : Check::padding;
    report(check, target);
    u64& last = hit_record(target.site, check).last_offset;
    if (cached(last) < static_cast<u64>(target.offset))
        atomicMax(&last, static_cast<u64>(target.offset));
}

/// `home` is the allocation of the address's root, or `none`.
TEXSCOPE_BODY u32 texscope_check_pointer(u32 site, u32 home, u64 address, u32 v0, u32 v1, u32 v2,
                                         u32 v3, float taint) {
    const SiteTraits traits = traits_of(site);
    const Words value{{v0, v1, v2, v3}};
    u32 index = home;
    if (!holds(home, address)) {
        const void* const generic = reinterpret_cast<const void*>(address);
        if (traits.is_generic && __isShared(generic))
            return texscope_check_shared(site, static_cast<u32>(__cvta_generic_to_shared(generic)),
                                         0, ~0U, v0, v1, v2, v3);
        if (traits.is_generic && (__isLocal(generic) || __isConstant(generic))) return 1;
        index = locate(site, home, address);
        if (index == skip_access) return 0;
    }
    const bool is_known = index != allow_access;
    const Target target{site, is_known ? index : none, none,
                        is_known ? static_cast<i64>(address - storage_at(index).base) : 0};
    if ((address & (traits.bytes - 1)) != 0) {
        report(Check::misaligned, target, halves_of(address));
        return 0;
    }
    if (!is_known) return 1;
    const StorageRecord& storage = storage_at(index);
    if (storage.life != Life::alive) {
        report(storage.life == Life::freed ? Check::freed_memory : Check::unmapped, target,
               halves_of(address));
        return 0;
    }
    // An aligned access that starts inside cannot fault, and some of its bytes are wanted.
    if (storage.bytes - target.offset < traits.bytes)
        report(Check::stray, target, halves_of(address, none));
    const bool reads = traits.kind != AccessKind::store;
    if (storage.pitch != 0 &&
        static_cast<u64>(target.offset) % storage.pitch >= storage.row_bytes) {
        check_padding(target, traits.bytes, reads);
        if (traits.kind != AccessKind::load) set_written(storage, target.offset, traits.bytes);
        return 1;
    }
    if (reads && tracks_reads(storage)) track_read(target, traits.bytes, traits.may_race);
    const bool writes = traits.kind != AccessKind::load;
    if (writes) check_value(target, traits, traits.value, value, taint);
    if (writes && storage.tracks_writes) track_write(target, traits, value);
    u64 limit = storage.bytes & -u64{traits.bytes};
    if (home == none && storage.pitch == 0 && !(reads && tracks_reads(storage)) &&
        (!writes || add_tracking(index, limit)))
        approve(site, storage.base, limit);
    return 1;
}

/// For a variable in constant or local memory, whose bounds are tested inline.
TEXSCOPE_BODY void texscope_report_index(u32 site, i64 offset, u32 size) {
    const bool is_inside = offset >= 0 && offset + traits_of(site).bytes <= size;
    report(is_inside ? Check::misaligned : Check::outside_variable, {site, none, none, offset},
           halves_of(offset, size));
}

}  // namespace texscope::instrument
