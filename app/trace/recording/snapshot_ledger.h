// Which snapshots to give up when their budget is full. The recorder is built with this too.
//
// What stays is the whole state at every 2nd, 4th, 8th ... piece of work, from which a replay can
// make the states in between again.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/portable.h"

namespace texscope::trace {

class SnapshotLedger {
  public:
    struct State {
        u32 resource = 0;
        u32 level = 0;
        std::string hash;
        /// Otherwise no replay can make it again.
        bool is_made_by_launch = false;
    };
    struct File {
        std::string hash;
        u64 bytes = 0;
    };

    /// A launch or a copy begins. States that are added from here on are from before it.
    void begin_work();
    /// And from here on, from after it.
    void end_work();
    /// `new_bytes` is what its file has added to the folder: 0 if it was there.
    void add(State state, u64 new_bytes);
    bool has_written(const std::string& hash) const { return file_bytes_.contains(hash); }
    /// Holds on to the states on both sides of the current work, unless `mistake` was seen before.
    void note_mistake(const std::string& mistake);
    /// Whether the current work is the first with one of those.
    bool has_new_mistake() const;

    /// Forgets files until they add up to `bytes`, and returns them. It returns fewer if the rest
    /// are the latest states of resources that are alive.
    std::vector<File> thin(u64 bytes, const std::function<bool(u32 resource)>& is_alive);

  private:
    struct Span {
        State state;
        // Moments: 2n is before work n, and 2n + 1 after it. `until` is the first without it.
        u64 from = 0;
        u64 until = ~u64{0};
    };

    int worth_of(const Span& span, bool is_alive) const;

    u64 now_ = 0;
    std::vector<Span> spans_;
    /// By resource and level, the index of its latest span.
    std::map<std::pair<u32, u32>, std::size_t> latest_;
    /// By hash, those that this process has written.
    std::map<std::string, u64> file_bytes_;
    /// The moment before the work in which each was first seen.
    std::map<std::string, u64> mistakes_;
};

}  // namespace texscope::trace
