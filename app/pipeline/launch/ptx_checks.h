// The workbench's side of the checks that are in a kernel's PTX.
#pragma once

#include "pipeline/launch/watched_views.h"

namespace texscope {

/// Plain memory that a kernel is given: a texture's copy, or a table.
struct PointerTarget {
    std::string key;  // empty for a table
    const Parameter* parameter = nullptr;
    u64 address = 0;
    u64 bytes = 0;
    /// A table has no size, and a format only if its type suggests one.
    Shape shape;
    std::size_t texel_bytes = 0;
    bool may_be_written = false;
    bool is_result = false;
};

/// Storage is numbered with the watched views first, and the pointers after them. A view has the
/// number of its entry, and its array that of its first entry.
class PtxChecks {
  public:
    PtxChecks(Device& device, instrument::LoadedKernel kernel);

    /// Forgets all that was recorded. Both lists must outlive this object or the next call.
    void prepare(const std::vector<WatchedView>& watched,
                 const std::vector<PointerTarget>& pointers, double limit_seconds);
    /// Needs an Access.
    void before_launch(const LaunchShape& shape, std::span<const std::string> arguments,
                       const HeldTextures& textures, const std::optional<Watch>& watch,
                       bool is_trial);
    void after_launch();

    const std::vector<Site>& sites() const { return sites_; }
    /// Since prepare. The launches must have ended.
    std::vector<Hit> read_hits() { return session_.collect(records_, false).hits; }
    /// Of the last launch, if it had a Watch.
    std::unique_ptr<HistoryRecord> read_history();
    /// Summed over all launches.
    Coverage read_coverage(std::size_t storage);
    /// 0 if it has no marks.
    u64 marks_of(std::size_t storage);
    /// Whether some launch had to go without a rule for lack of memory.
    bool has_dropped_rules() const { return has_dropped_rules_; }

  private:
    struct Picture {
        Size size;
        u32 texel_bytes = 0;
        instrument::Allocation marks, written, coverage;
    };

    void run_scans();
    void provide(Picture& picture, bool may_be_written, bool is_result);
    instrument::Storage storage_of(std::size_t index, const std::string& key,
                                   const std::optional<Watch>& watch,
                                   instrument::LaunchRequest& request);

    Device& device_;
    instrument::Backend& backend_;
    /// Stays empty, as the workbench fills all that it gives a kernel.
    instrument::WrittenBytes written_;
    instrument::CheckSession session_;
    instrument::KernelRecords records_;
    std::unique_ptr<Buffer> history_;
    std::vector<Site> sites_;
    const std::vector<WatchedView>* watched_ = nullptr;
    const std::vector<PointerTarget>* pointers_ = nullptr;
    std::vector<Picture> pictures_;
    /// Of the last launch. They wait to share a kernel with the next one's set-up.
    std::vector<instrument::CoverageScan> scans_;
    double limit_seconds_ = 0;
    bool has_dropped_rules_ = false;
};

}  // namespace texscope
