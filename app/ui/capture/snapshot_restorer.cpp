#include "ui/capture/snapshot_restorer.h"

#include "device/devices.h"
#include "replay/launch/replayer.h"
#include "trace/capture/reader.h"
#include "trace/texels/moments.h"

namespace texscope::ui {
namespace {

std::vector<std::string> restore_all(const std::filesystem::path& capture,
                                     const std::vector<ThinnedSnapshot>& wanted,
                                     const std::stop_token& stop) {
    constexpr double limit_seconds = 30;
    Log unread;
    const std::unique_ptr<Device> device =
        open_device("cpu", Transport::automatic, nullptr, unread);
    // With checks, as they skip the stray accesses that the recorded launch skipped.
    Replayer replayer(trace::read_capture(capture), *device, {{.source = ""}, {}, true},
                      limit_seconds, unread);
    std::vector<std::string> failures;
    for (const ThinnedSnapshot& one : wanted) {
        try {
            if (!stop.stop_requested()) replayer.restore(one.resource, one.snapshot, stop);
        } catch (const Error& error) {
            failures.emplace_back(error.what());
        }
    }
    return failures;
}

}  // namespace

std::vector<ThinnedSnapshot> thinned_around(const trace::Capture& capture, trace::CallIndex call,
                                            std::optional<ResourceIndex> shown) {
    if (capture.thinned.empty()) return {};
    std::vector<ResourceIndex> resources = trace::pictures_of(capture, call);
    if (shown) resources.push_back(*shown);
    std::vector<ThinnedSnapshot> thinned;
    std::set<std::string> hashes;
    for (const ResourceIndex resource : resources) {
        for (int level = 0; level < capture.resources[resource].array.levels; ++level) {
            const trace::Moment moment = trace::moment_of(capture, resource, level, call);
            for (const auto& snapshot : {moment.before, moment.after}) {
                if (snapshot && hashes.insert(snapshot->hash).second &&
                    trace::is_thinned_out(capture, snapshot->hash))
                    thinned.push_back({resource, *snapshot});
            }
        }
    }
    std::ranges::sort(thinned, {}, [](const ThinnedSnapshot& one) { return one.snapshot.call; });
    return thinned;
}

void SnapshotRestorer::start(const std::filesystem::path& capture,
                             std::vector<ThinnedSnapshot> wanted) {
    std::packaged_task<std::vector<std::string>(const std::stop_token&)> task(
        [capture, wanted = std::move(wanted)](const std::stop_token& stop) {
            return restore_all(capture, wanted, stop);
        });
    failures_ = task.get_future();
    thread_ = std::jthread([this, task = std::move(task)](const std::stop_token& stop) mutable {
        task(stop);
        on_done_();
    });
}

bool SnapshotRestorer::has_news() const {
    return is_busy() && failures_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void SnapshotRestorer::finish(Log& log) {
    try {
        for (const std::string& failure : failures_.get()) log.error("replay", failure);
    } catch (const std::exception& error) {
        log.error("replay", error.what());
    }
}

}  // namespace texscope::ui
