#include "instrument/launch/session.h"

namespace texscope::instrument {
namespace {

/// Whether no correct code does it, however clever.
bool is_always_wrong(Check check) {
    return check <= Check::surface_outside || check >= Check::assertion ||
           check == Check::shared_outside || check == Check::outside_variable ||
           (check >= Check::stray && check <= Check::misaligned);
}

class Judge {
  public:
    Judge(const LaunchFacts& launch, const std::vector<RawHit>& raw) : launch_(launch), raw_(raw) {}

    /// Returns whether the hit is kept.
    bool judge(const RawHit& one, Hit& hit) const {
        const KernelSite& site = launch_.kernel.sites[hit.site];
        if ((site.is_library || launch_.kernel.traits.is_library) && !is_always_wrong(hit.check))
            return false;
        switch (hit.check) {
            case Check::stray_into_other:
                return !is_from_end_pointer(hit, site) && !is_from_biased_pointer(hit, site);
            case Check::padding:
            case Check::unwritten_padding: return is_harmful_padding(one, site);
            case Check::unwritten:
                // Copying all of a buffer that is partly filled is common, and copying an empty one
                // is not.
                hit.is_mild = site.is_only_copied &&
                              !launch_.written.at(index_of(hit.first.storage)).is_untouched;
                return true;
            case Check::shared_unwritten:
                hit.is_mild = site.is_only_copied;
                return !has(Check::shared_hazard, hit.site);
            case Check::same_value: return !has(Check::conflict, hit.site);
            case Check::barrier_skipped:
                // A thread that has returned counts as having arrived.
                hit.is_mild = site.follows_early_return &&
                              !site.followers.contains(hit.first.other_site) &&
                              !has(Check::shared_unwritten);
                return true;
            default: return true;
        }
    }

    /// Hits keep their storage's id from launch to launch, so it may be gone.
    std::size_t index_of(u32 id) const {
        const std::vector<Storage>& storages = launch_.reach.storages;
        const auto found = std::find_if(storages.begin(), storages.end(),
                                        [&](const Storage& storage) { return storage.id == id; });
        return found != storages.end() ? found - storages.begin() : 0;
    }

  private:
    bool has(Check check, std::optional<u32> site = {}) const {
        return std::any_of(raw_.begin(), raw_.end(), [&](const RawHit& other) {
            return other.hit.check == check && other.hit.site == site.value_or(other.hit.site);
        });
    }

    /// A pointer to the end of one allocation is also one to the start of the next. It is the
    /// former if most accesses go backwards from it.
    bool is_from_end_pointer(const Hit& hit, const KernelSite& site) const {
        const Storage& other = launch_.reach.storages.at(index_of(hit.first.detail[2]));
        const std::optional<u32> root = site.origin.only_root();
        return root && launch_.reach.root_values[*root] == other.address + other.bytes &&
               2 * hit.count >= std::min<u64>(launch_.threads, other.bytes / site.bytes);
    }

    /// `strip - first_row * width` may point into any allocation. Then all accesses through it go
    /// to one other, even those of the first thread. In an allocation that is too small, the first
    /// ones fit.
    bool is_from_biased_pointer(const Hit& hit, const KernelSite& site) const {
        const std::vector<KernelSite>& sites = launch_.kernel.sites;
        const std::optional<u32> root = site.origin.only_root();
        if (!root || !launch_.kernel.roots[*root].is_argument()) return false;
        const bool loops = std::any_of(sites.begin(), sites.end(), [](const KernelSite& one) {
            return one.role == SiteRole::loop;
        });
        const u64 home_bytes = launch_.reach.storages.at(index_of(hit.first.storage)).bytes;
        bool starts_outside = false;
        for (u32 index = 0; index < sites.size(); ++index) {
            if (sites[index].role != SiteRole::global || sites[index].origin.only_root() != root)
                continue;
            const auto other = std::find_if(raw_.begin(), raw_.end(), [&](const RawHit& one) {
                return one.hit.site == index && one.hit.check == Check::stray_into_other;
            });
            if (has(Check::stray, index) || other == raw_.end() ||
                other->hit.first.detail[2] != hit.first.detail[2] ||
                (!loops && 5 * other->hit.count < 4 * launch_.threads &&
                 other->hit.first.thread != 0))
                return false;
            // In a loop, the first thread too gets past the end, but by no more than a grid's
            // stride.
            const hits::Occurrence& first = other->hit.first;
            starts_outside =
                starts_outside ||
                (first.thread == 0 &&
                 2 * other->hit.count >= std::min(launch_.threads, home_bytes / site.bytes) &&
                 (!loops ||
                  static_cast<u64>(first.offset) >= home_bytes + launch_.threads * site.bytes));
        }
        return starts_outside;
    }

    /// Rows taken as packed end before the last row does. A kernel that works on the padding on
    /// purpose, or for want of a bounds test, reaches that of the last row too.
    bool is_harmful_padding(const RawHit& one, const KernelSite& site) const {
        const Storage& storage = launch_.reach.storages.at(index_of(one.hit.first.storage));
        bool reaches_last_row = false;
        bool writes_padding = false;
        for (const RawHit& other : raw_) {
            if (other.hit.check != Check::padding && other.hit.check != Check::unwritten_padding)
                continue;
            reaches_last_row =
                reaches_last_row || (other.hit.first.storage == storage.id &&
                                     other.last_offset + storage.pitch >= storage.bytes);
            writes_padding = writes_padding || launch_.kernel.sites[other.hit.site].writes();
        }
        return !reaches_last_row || (one.hit.check == Check::unwritten_padding &&
                                     !site.is_only_copied && !writes_padding);
    }

    const LaunchFacts& launch_;
    const std::vector<RawHit>& raw_;
};

}  // namespace

std::vector<Hit> judge_hits(const LaunchFacts& launch, const std::vector<RawHit>& raw) {
    const Judge judge(launch, raw);
    std::vector<Hit> hits;
    for (const RawHit& one : raw) {
        Hit hit = one.hit;
        if (!judge.judge(one, hit)) continue;
        const KernelSite& site = launch.kernel.sites[hit.site];
        if (site.role == SiteRole::global && site.argument)
            hit.pointer = launch.reach.root_values[*site.origin.only_root()];
        if (hit.first.storage != none && hit.first.storage >= first_variable_id) {
            if (hit.check == Check::stray || hit.check == Check::stray_into_other) {
                hit.check = Check::outside_variable;
                hit.first.detail[2] = static_cast<u32>(
                    launch.reach.storages.at(judge.index_of(hit.first.storage)).bytes);
            }
            hit.first.storage = none;
        }
        hits.push_back(hit);
    }
    return hits;
}

}  // namespace texscope::instrument
