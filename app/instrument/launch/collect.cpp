#include <tuple>

#include "instrument/launch/session.h"

namespace texscope::instrument {

std::vector<std::vector<MarkedRun>> CheckSession::read_marks(const CheckedKernel& kernel,
                                                             const std::vector<Hit>& hits,
                                                             u32 count) {
    std::vector<std::vector<MarkedRun>> marks(hits.size());
    std::vector<LoggedMark> logged(hits.empty() ? 0 : std::min(count, mark_log_capacity));
    if (!logged.empty()) backend_.read(state_.mark_log, std::as_writable_bytes(std::span(logged)));
    std::sort(logged.begin(), logged.end(), [](const LoggedMark& a, const LoggedMark& b) {
        return std::tie(a.storage, a.level, a.offset) < std::tie(b.storage, b.level, b.offset);
    });
    std::map<std::pair<u32, Check>, std::size_t> hit_indices;
    for (std::size_t i = 0; i < hits.size(); ++i) hit_indices[{hits[i].site, hits[i].check}] = i;
    std::map<u32, u64> texel_bytes;
    for (const ViewRecord& view : reach_.views) {
        if (view.storage != none)
            texel_bytes[reach_.storages[view.storage].id] = view.texel.bytes();
    }
    for (const LoggedMark& mark : logged) {
        const auto hit = hit_indices.find({mark.site, mark.check});
        if (hit == hit_indices.end() || mark.storage >= first_variable_id) continue;
        const KernelSite& site = kernel.sites[mark.site];
        const u64 bytes = site.role == SiteRole::fetch ? texel_bytes[mark.storage] : site.bytes;
        std::vector<MarkedRun>& runs = marks[hit->second];
        MarkedRun* const last = runs.empty() ? nullptr : &runs.back();
        if (last != nullptr && last->storage == mark.storage && last->level == mark.level &&
            static_cast<u64>(mark.offset - last->offset) <= last->bytes) {
            last->bytes = mark.offset - last->offset + bytes;
        } else {
            runs.push_back({mark.storage, mark.level, mark.offset, bytes});
        }
    }
    return marks;
}

CheckResults CheckSession::collect(KernelRecords& records, bool forgets) {
    const CheckedKernel& kernel = records.code();
    CheckResults results;
    std::vector<SiteRecord> sites(kernel.sites.size());
    backend_.read(records.sites(), std::as_writable_bytes(std::span(sites)));
    std::vector<RawHit> raw;
    for (u32 site = 0; site < sites.size(); ++site) {
        results.seen.push_back(static_cast<u32>(sites[site].seen));
        if (sites[site].checks_hit == 0) continue;
        std::array<HitRecord, hits::check_count> found{};
        backend_.read(records.hit_record(site, Check{}), std::as_writable_bytes(std::span(found)));
        if (forgets) backend_.fill(records.hit_record(site, Check{}), 0, sizeof found);
        for (int i = 0; i < hits::check_count; ++i) {
            if (found[i].count > 0)
                raw.push_back({{static_cast<Check>(i), site, found[i].count, results.seen[site],
                                found[i].first},
                               found[i].last_offset});
        }
        sites[site].checks_hit = 0;
    }
    if (forgets && !raw.empty()) backend_.write(records.sites(), std::as_bytes(std::span(sites)));
    for (const RawHit& one : raw) {
        if (one.hit.check == Check::stray_into_other && kernel.sites[one.hit.site].writes())
            written_.note_whole(one.hit.first.detail[2]);
    }
    if (kernel.traits.has_unknown_writes) written_.note_everything();
    results.hits = judge_hits({kernel, reach_, written_states_, threads_}, raw);
    if (state_.mark_log == 0 && !forgets) return results;
    const auto counters = backend_.read_value<LaunchCounters>(state_.counters);
    results.has_run = counters.has_run != 0;
    results.marks =
        read_marks(kernel, results.hits, state_.mark_log != 0 ? counters.marks_logged : 0);
    return results;
}

}  // namespace texscope::instrument
