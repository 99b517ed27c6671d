// The launch's state, and the recording of hits from any number of threads at once.
#pragma once

#include "instrument/runtime/words.cuh"

// Each checked kernel defines it, with room for its roots.
extern "C" {
extern __constant__ __align__(16) unsigned char texscope_state[];
}

namespace texscope::instrument {

TEXSCOPE_INLINE const CheckState& state() {
    return *reinterpret_cast<const CheckState*>(texscope_state);
}

TEXSCOPE_INLINE u32 block_threads() { return blockDim.x * blockDim.y * blockDim.z; }
TEXSCOPE_INLINE u32 thread_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
TEXSCOPE_INLINE u64 block_number() {
    return u64{blockIdx.z * gridDim.y + blockIdx.y} * gridDim.x + blockIdx.x;
}
TEXSCOPE_INLINE u64 thread_number() { return block_number() * block_threads() + thread_in_block(); }

TEXSCOPE_INLINE SiteTraits traits_of(u32 site) {
    return bits_as<SiteTraits>(__ldg(at<uint4>(state().traits) + site));
}
TEXSCOPE_INLINE LaunchCounters& counters() { return *at<LaunchCounters>(state().counters); }
TEXSCOPE_INLINE const StorageRecord& storage_at(u32 index) {
    return at<StorageRecord>(state().storages)[index];
}
TEXSCOPE_INLINE HitRecord& hit_record(u32 site, Check check) {
    return at<HitRecord>(
        state().hit_records)[u64{site} * hits::check_count + static_cast<int>(check)];
}

/// Where an access goes. Small enough to be passed in registers.
struct Target {
    u32 site;
    u32 storage;  // an index, or `none`
    u32 view;     // an id, or `none`
    i64 offset;
};

struct Rival {
    u64 thread;
    u32 site;
};

TEXSCOPE_INLINE bool is_first_active_lane() {
    return thread_in_block() % 32 == __ffs(__activemask()) - 1;
}

TEXSCOPE_INLINE void count_hit(HitRecord& record) {
    const u32 lanes = __activemask();
    const int leader = __ffs(lanes) - 1;
    const u32 key = static_cast<u32>(reinterpret_cast<u64>(&record));
    const bool is_like_leader = __shfl_sync(lanes, key, leader) == key;
    const u32 alike = __ballot_sync(lanes, is_like_leader);
    if (!is_like_leader || thread_in_block() % 32 == leader)
        atomicAdd(&record.count, is_like_leader ? __popc(alike) : 1);
}

TEXSCOPE_INLINE void log_mark(Check check, Target target) {
    if (state().mark_log == 0 || target.storage == none || hits::is_count_limited(check) ||
        cached(counters().marks_logged) >= mark_log_capacity)
        return;
    const u32 slot = atomicAdd(&counters().marks_logged, 1U);
    const StorageRecord& storage = storage_at(target.storage);
    if (slot < mark_log_capacity)
        at<LoggedMark>(state().mark_log)[slot] = {target.offset, target.site, storage.id, check,
                                                  storage.level};
}

/// Counts an occurrence, and keeps the details of the lowest thread, so that reports are the same
/// from run to run.
TEXSCOPE_RARE void record_hit(Check check, Target target, Words detail, u64 thread, Rival rival) {
    if (state().is_trial) return;
    HitRecord& record = hit_record(target.site, check);
    if (!hits::is_count_limited(check) || cached(record.count) < hits::count_limit)
        count_hit(record);
    log_mark(check, target);
    const u64 rank = ~thread;
    if (cached(record.best_rank) >= rank || atomicMax(&record.best_rank, rank) >= rank) return;
    atomicOr(&at<SiteRecord>(state().sites)[target.site].checks_hit,
             u64{1} << static_cast<int>(check));
    // The lock is released inside the loop: lanes of a warp must not wait for each other outside
    // it.
    for (bool is_done = false; !is_done && fresh(record.best_rank) == rank;) {
        if (atomicCAS(&record.lock, u64{0}, u64{1}) != 0) continue;
        __threadfence();
        if (fresh(record.best_rank) == rank) {
            const bool is_known = target.storage != none;
            record.first = {
                thread,        rival.thread,
                target.offset, is_known ? storage_at(target.storage).id : none,
                target.view,   is_known ? storage_at(target.storage).level : 0U,
                rival.site,    {detail.word[0], detail.word[1], detail.word[2], detail.word[3]}};
        }
        __threadfence();
        atomicExch(&record.lock, u64{0});
        is_done = true;
    }
}

TEXSCOPE_INLINE void report(Check check, Target target, Words detail = {}) {
    record_hit(check, target, detail, thread_number(), {hits::unknown_thread, none});
}

TEXSCOPE_INLINE Words halves_of(u64 word, u32 more = 0) {
    return {{static_cast<u32>(word), static_cast<u32>(word >> 32), more}};
}

/// Tells the host where this thread is, in case the kernel does not get further.
TEXSCOPE_RARE void leave_last_words(u32 site, Check check) {
    // Writing to the host is slow, so each site does it once in a launch.
    u32& has_spoken = at<u32>(state().spoken_sites)[site];
    if (state().last_words == 0 || cached(has_spoken) != 0 || atomicExch(&has_spoken, 1U) != 0)
        return;
    // Once a thread has run into a fault, that is what the host is to hear.
    const u32 is_fault = check == Check::assertion || check == Check::trap;
    if (atomicOr(&counters().has_fault, is_fault) != 0) return;
    volatile LastWords& words = *reinterpret_cast<volatile LastWords*>(state().last_words);
    words.thread = thread_number();
    words.check = static_cast<u32>(check);
    words.site_plus_one = site + 1;
    __threadfence_system();
}

/// The first approval of a launch stands, so that a site with several subjects causes no traffic.
TEXSCOPE_INLINE void approve(u32 site, u64 subject, u64 limits) {
    // All threads that start together come here, and their atomics would queue up at one address.
    if (!is_first_active_lane()) return;
    Approval& approval = at<Approval>(state().approvals)[site];
    u64 holder = cached(approval.subject);
    if (holder == 0) holder = atomicCAS(&approval.subject, u64{0}, subject);
    if ((holder == 0 || holder == subject) && cached(approval.limits) != limits)
        atomicExch(&approval.limits, limits);
}

}  // namespace texscope::instrument
