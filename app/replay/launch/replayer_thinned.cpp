// How a Replayer makes snapshots again that were thinned out. Their hashes prove it right.
#include <fmt/format.h>

#include "compile/cache.h"
#include "replay/launch/replayer.h"
#include "trace/capture/content_hash.h"
#include "trace/capture/describe.h"
#include "trace/capture/reader.h"
#include "trace/texels/moments.h"

namespace texscope {

trace::CallIndex Replayer::starting_launch(trace::CallIndex call) const {
    for (trace::CallIndex start = call;;) {
        trace::CallIndex earliest = start;
        for (ResourceIndex index = 0; index < capture_.resources.size(); ++index) {
            const trace::RecordedResource& resource = capture_.resources[index];
            if (!resource.has_texels() || !resource.is_alive_at(start)) continue;
            for (int level = 0; level < resource.array.levels; ++level) {
                const auto before = trace::moment_of(capture_, index, level, start).before;
                if (before && before->after && capture_.calls[before->call].launch &&
                    !unequal_.contains(before->call) && !state_.holds(index, before->hash) &&
                    trace::is_thinned_out(capture_, before->hash))
                    earliest = std::min(earliest, before->call);
            }
        }
        if (std::exchange(start, earliest) == earliest) return start;
    }
}

void Replayer::catch_up(trace::CallIndex call, const std::stop_token& stop) {
    if (capture_.thinned.empty()) return;
    const std::size_t own_hits = hits_.size();
    const std::size_t own_findings = findings_.size();
    for (trace::CallIndex earlier = starting_launch(call); earlier < call && !stop.stop_requested();
         ++earlier) {
        const trace::Call& work = capture_.calls[earlier];
        if (work.launch && !work.changed.empty() && replay_alone(earlier, true).is_equal != true)
            unequal_.insert(earlier);
    }
    hits_.resize(own_hits);
    findings_.erase(findings_.begin() + static_cast<i64>(own_findings), findings_.end());
}

void Replayer::compare_by_hash(ResourceIndex resource, std::span<const u8> made,
                               ReplayResult& result) {
    const bool is_equal = state_.has_recorded_hashes(resource, made);
    result.is_equal = result.is_equal.value_or(true) && is_equal;
    if (is_equal) return state_.confirm(resource);
    result.notes.push_back(
        fmt::format("{} differs; its snapshot was thinned out, so it is not known where",
                    trace::resource_name(capture_, resource)));
}

void Replayer::restore(ResourceIndex resource, const trace::TexelSnapshot& snapshot,
                       const std::stop_token& stop) {
    const std::string what =
        fmt::format("cannot make {} at call {} again", trace::resource_name(capture_, resource),
                    snapshot.call + 1);
    if (!snapshot.after || !capture_.calls[snapshot.call].launch)
        throw UsageError(what + ": it was not a launch that wrote these texels");
    if (!state_.holds(resource, snapshot.hash)) {
        const ReplayResult result = replay(snapshot.call, stop);
        if (!state_.holds(resource, snapshot.hash))
            throw UsageError(fmt::format("{}: {}", what,
                                         result.reason.empty()
                                             ? fmt::format("its launch gives other texels here; {}",
                                                           fmt::join(result.notes, "; "))
                                             : result.reason));
    }
    const std::string file = state_.as_files(resource, state_.read(resource)).at(snapshot.level);
    if (trace::hash_of(file) != snapshot.hash)
        throw UsageError(what + ": it holds pointers, which are others here");
    ensure_contents(trace::restored_snapshot_path(snapshot.hash), file);
}

}  // namespace texscope
