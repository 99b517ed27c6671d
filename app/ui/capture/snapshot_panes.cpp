#include "ui/capture/snapshot_panes.h"

#include "gl/context.h"

namespace texscope::ui {

SnapshotPanes::SnapshotPanes(const std::filesystem::path& capture_folder,
                             std::function<void()> on_news)
    : on_news_(std::move(on_news)),
      source_(capture_folder),
      presenter_(current_gl_facts().max_texture_side) {}

void SnapshotPanes::ask(const SnapshotRequest& snapshots, const InspectionRequest& request) {
    if (is_busy() || has_answered(snapshots, request)) return;
    const bool loads = snapshots_ != snapshots;
    snapshots_ = snapshots;
    request_ = request;
    if (loads) load_start_ = std::chrono::steady_clock::now();
    is_done_ = false;
    work_ = std::async(std::launch::async, [this, loads] {
        std::packaged_task<void()> task([&] {
            if (loads) source_.load(*snapshots_);
            inspector_.inspect(source_, request_);
        });
        // The window must hear of a failure too.
        task();
        is_done_ = true;
        on_news_();
        task.get_future().get();
    });
}

void SnapshotPanes::take_news() {
    if (!has_news()) return;
    load_start_.reset();
    work_.get();
    presenter_.present(source_, inspector_.inspection());
    inspection_ = std::make_shared<Inspection>(inspector_.inspection());
    changes_ = source_.changes();
}

double SnapshotPanes::seconds_loading() const {
    return load_start_
               ? std::chrono::duration<double>(std::chrono::steady_clock::now() - *load_start_)
                     .count()
               : 0;
}

Image SnapshotPanes::download(const std::string& key) {
    if (is_busy()) work_.wait();
    const auto held = source_.textures().find(key);
    if (held == source_.textures().end() || !held->second.absence.empty())
        throw UsageError("that pane has no picture to save");
    return held->second.texture->download();
}

}  // namespace texscope::ui
