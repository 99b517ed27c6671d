// One resource of a capture before and after a call, as textures on the CPU device.
#pragma once

#include "pipeline/inspect/texel_source.h"
#include "trace/texels/pictures.h"

namespace texscope {

struct SnapshotChoice {
    std::string hash;     // empty if there is no snapshot
    std::string absence;  // and then why
    bool operator==(const SnapshotChoice&) const = default;
};

struct SnapshotRequest {
    std::array<SnapshotChoice, 2> sides;
    trace::PictureLayout layout;
    u64 slice = 0;
    Sampler sampler;
    bool operator==(const SnapshotRequest&) const = default;
};

/// Texels that differ in any bit.
struct Changes {
    u64 in_slice = 0;
    u64 in_all_slices = 0;
    std::vector<u64> slices;  // that have any
};

/// "Before" is under input_key, and "after" under output_key, with the changed texels marked.
class SnapshotPair final : public TexelSource {
  public:
    explicit SnapshotPair(std::filesystem::path capture_folder);

    /// A snapshot that cannot be read becomes an absence.
    void load(const SnapshotRequest& request);
    /// Nothing unless both snapshots exist.
    const std::optional<Changes>& changes() const { return changes_; }

    Device& device() const override { return *device_; }
    const HeldTextures& textures() const override { return textures_; }
    const Sampler& sampler() const override { return sampler_; }
    Image read_marks(const std::string& key, const Region& region) override;
    bool marks_changes() const override { return true; }
    std::string name_of_texture(const std::string& key) const override {
        return textures_.at(key).label;
    }

  private:
    void find_changes(std::string_view before, std::string_view after,
                      const SnapshotRequest& request);

    trace::SnapshotFiles files_;
    std::unique_ptr<Device> device_;
    HeldTextures textures_;
    Sampler sampler_;
    std::optional<Changes> changes_;
    Image marks_;
    /// The last answer of read_marks, which every move of the pointer asks for again.
    Region merged_region_;
    Image merged_marks_;
};

}  // namespace texscope
