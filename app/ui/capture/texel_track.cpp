#include "ui/capture/texel_track.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace texscope::ui {
namespace {

using namespace std::chrono_literals;

// Short, so that a batch for a pin that has moved on delays nothing and need not be cancelled.
constexpr auto batch_time = 150ms;

}  // namespace

void TexelTrack::read_next(const CaptureModel& model,
                           std::vector<const trace::TexelSnapshot*> unread) {
    const i64 selected = model.selection.call.value_or(0);
    std::sort(unread.begin(), unread.end(), [&](const auto* a, const auto* b) {
        return std::abs(a->call - selected) < std::abs(b->call - selected);
    });
    std::vector<std::string> hashes;
    hashes.reserve(unread.size());
    for (const trace::TexelSnapshot* snapshot : unread) hashes.push_back(snapshot->hash);
    batch_basis_ = basis_;
    batch_ = std::async(std::launch::async, [folder = model.capture().folder, basis = *basis_,
                                             hashes = std::move(hashes)] {
        const auto deadline = std::chrono::steady_clock::now() + batch_time;
        Values values;
        for (const std::string& hash : hashes) {
            if (values.contains(hash)) continue;
            try {
                trace::SnapshotFiles files(folder);
                values[hash] =
                    trace::cut_texel(files.texels(hash), basis.layout, basis.slice, basis.texel);
            } catch (const std::exception&) {
                values[hash] = std::nullopt;
            }
            if (std::chrono::steady_clock::now() > deadline) break;
        }
        return values;
    });
}

void TexelTrack::update(const CaptureModel& model) {
    const Selection& selection = model.subject.selection;
    const std::optional<trace::PictureLayout>& layout = model.subject.layout;
    std::optional<Basis> basis;
    if (layout && model.view.pin && layout->size.contains(*model.view.pin))
        basis = {*selection.resource, selection.level, selection.slice, *layout, *model.view.pin};
    bool is_outdated = std::exchange(basis_, basis) != basis;
    if (is_outdated) values_.clear();
    if (batch_.valid() && batch_.wait_for(0s) == std::future_status::ready) {
        Values values = batch_.get();
        if (batch_basis_ == basis_) values_.merge(values);
        is_outdated = true;
    }
    if (!basis) return points_.clear();
    const auto& snapshots = model.capture().resources[basis->resource].snapshots;
    if (std::exchange(snapshots_seen_, snapshots.size()) == snapshots.size() && !is_outdated)
        return;

    points_.clear();
    std::vector<const trace::TexelSnapshot*> unread;
    for (const trace::TexelSnapshot& snapshot : snapshots) {
        if (snapshot.level != basis->level) continue;
        const auto value = values_.find(snapshot.hash);
        const bool is_read = value != values_.end();
        points_.push_back(
            {snapshot.call, snapshot.after, is_read, is_read ? value->second : std::nullopt});
        if (!is_read) unread.push_back(&snapshot);
    }
    if (!unread.empty() && !batch_.valid()) read_next(model, std::move(unread));
}

}  // namespace texscope::ui
