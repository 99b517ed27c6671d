// The device memory in which a kernel's intercepted calls record what they do.
#pragma once

#include "model/site.h"
#include "pipeline/held_texture.h"
#include "pipeline/plan/plan.h"

namespace texscope {

/// A texture object, a surface object or both on one array: an entry of LaunchState::textures.
/// Each parameter has a handle of its own while there is room, so that records can name it.
struct WatchedView {
    std::string key;
    Shape shape;
    Sampler sampler;
    bool has_own_sampler = false;
    /// The parameters that are given its handles.
    std::vector<const Parameter*> textures;
    std::vector<const Parameter*> surfaces;
    /// Among the entries for this array: its number, and the place of the first.
    int view = 0;
    std::size_t first_entry = 0;
    /// These are about the array, and are set in its first entry.
    bool may_be_read = false;
    bool may_be_written = false;
    bool is_result = false;  // a launch is expected to write all of it
};

std::vector<WatchedView> watched_views(const Setup& setup, const Plan& plan,
                                       const Signature& signature);

/// The texel whose history is wanted.
struct Watch {
    std::string texture;
    Point texel;
    u32 traced_thread = no_thread;
};

class Records {
  public:
    Records(Device& device, const Program& program);

    /// Makes room for these textures, and forgets all that was recorded.
    void prepare(std::vector<WatchedView> watched, const LaunchShape& launch);
    /// Also clears what is recorded for one launch only. Needs an Access.
    LaunchState before_launch(const HeldTextures& textures, const std::optional<Watch>& watch,
                              bool is_trial);
    void after_launch(const LaunchState& state);

    const std::vector<WatchedView>& watched() const { return watched_; }
    /// Since prepare; trial launches do not count.
    u32 launches() const { return launches_; }
    /// The sites that are intercepted in the source. read_hits fills in their types.
    const std::vector<Site>& sites() const { return source_sites_; }
    std::vector<Hit> read_hits();
    u64 history_address() const { return history_ ? history_->address() : 0; }
    /// Summed over all launches.
    Coverage read_coverage(std::size_t texture);
    std::unique_ptr<HistoryRecord> read_history();
    /// The calls since the last time, and the number that did not fit.
    std::pair<std::vector<PrintfCall>, u64> take_printed();
    /// The address of the texture's marks; 0 if it has none.
    u64 marks_of(const std::string& key) const;

  private:
    struct TexelRecords {
        std::unique_ptr<Buffer> own_writes, writers, readers, marks, coverage, has_writers;
    };

    /// Leaves `buffer` with this many zeros; with none, there is no buffer.
    void provide(std::unique_ptr<Buffer>& buffer, std::size_t bytes);

    Device& device_;
    bool checked_;  // by intercepting calls, as on the CPU
    std::vector<Site> source_sites_;
    bool prints_;
    /// Only stamps in `writers` say which barriers a write came between.
    bool orders_threads_;
    LaunchShape launch_;
    std::vector<WatchedView> watched_;
    std::vector<TexelRecords> texels_;
    std::unique_ptr<Buffer> sites_, printed_, history_, block_epochs_, tainted_;
    u32 launches_ = 0;
};

}  // namespace texscope
