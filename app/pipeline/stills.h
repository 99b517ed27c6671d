// Two pictures that no kernel makes: one resource of a capture, before and after a call.
#pragma once

#include "core/sampler/sampler.h"
#include "trace/texels/pictures.h"

namespace texscope {

/// The bit of a mark that follows Mark's own.
constexpr u8 mark_changed = 8;

struct StillChoice {
    std::string hash;     // of a snapshot; empty if there is none
    std::string absence;  // and then why
    bool operator==(const StillChoice&) const = default;
};

struct StillsRequest {
    std::array<StillChoice, 2> sides;
    trace::PictureLayout layout;
    u64 slice = 0;
    Sampler sampler;
    bool operator==(const StillsRequest&) const = default;
};

/// Texels that differ in any bit.
struct Changes {
    u64 in_slice = 0;
    u64 in_all_slices = 0;
    std::vector<u64> slices;  // that have any
};

/// The changed texels of a picture.
class ChangeMarks {
  public:
    ChangeMarks() = default;
    explicit ChangeMarks(Image marks) : marks_(std::move(marks)) {}

    /// As Device::read_marks gives them; empty if there are none.
    const Image& in(const Region& region);

  private:
    Image marks_;
    Region region_;
    Image merged_;
};

struct Stills {
    std::array<Image, 2> images;
    std::array<std::string, 2> absences;  // why an image is empty
    Sampler sampler;
    std::optional<Changes> changes;  // nothing unless there are both
    ChangeMarks marks;
};

/// A snapshot that cannot be read becomes an absence.
Stills load_stills(trace::SnapshotFiles& files, const StillsRequest& request);

}  // namespace texscope
