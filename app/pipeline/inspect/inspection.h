// What the window wants to know about the two textures that it shows, and the answers. They are
// gathered inside a frame's one map, and only small results cross to the host.
#pragma once

#include "pipeline/inspect/comparison.h"
#include "pipeline/inspect/texel_source.h"

namespace texscope {

enum Side : std::size_t { left, right };

struct InspectionRequest {
    std::array<std::string, 2> textures{input_key, output_key};
    /// The texels in view, with a stride that leaves about one for each pixel.
    std::array<Region, 2> visible;
    /// Whether the view is close enough to print values in the cells.
    std::array<bool, 2> wants_cells{};
    std::optional<Point> hover;
    std::optional<Point> pin;
    /// On the input, in the sampler's coordinates: floats as bits, so that a NaN equals itself.
    std::optional<std::array<u32, 2>> probe_bits;
    bool wants_statistics = false;
    std::array<std::array<double, 2>, 2> histogram_ranges{{{0, 1}, {0, 1}}};
    bool wants_difference = false;
    bool wants_history = false;
    bool wants_marks = true;
    bool operator==(const InspectionRequest&) const = default;
};

struct Readout {
    Point texel;
    Words stored;
    /// What tex2D returns at the texel's centre, if the sampler is valid for this texture.
    std::optional<Words> fetched;
    ReadMode read_mode;
};

struct SideInspection {
    std::string texture;  // a key that exists
    std::string name;     // as the user sees it
    std::string label;
    Contents contents;
    /// Whether a finding reports NaN or infinity in this texture.
    bool holds_non_finite = false;
    /// Why there are no texels. If it is set, the members after the shape are empty.
    std::string absence;
    Shape shape;
    Region cells_region;
    Image cells;
    std::optional<Readout> hover;
    std::optional<Readout> pin;
    std::optional<Statistics> statistics;
    Region marks_region;
    Image marks;
};

struct TrailPoint {
    u64 step;
    Words stored;
};

struct Inspection {
    InspectionRequest request;
    std::array<SideInspection, 2> sides;
    std::optional<Comparison> difference;  // nothing if the sizes differ
    std::optional<Probe> probe;
    /// The texture that the sampler reads: the input, unless that is absent.
    std::string sampled = input_key;
    Shape sampled_shape;
    Sampler sampler;
    bool marks_are_changes = false;
    std::optional<TexelHistory> history;
    /// The pinned texel on the right, after each of the latest steps.
    std::vector<TrailPoint> trail;

    bool is_ready() const { return sides[left].shape.format != nullptr; }
};

/// The requested texture's key, or the default one if the source lacks that texture.
std::string shown_key(const TexelSource& source, const InspectionRequest& request, Side side);

class Inspector {
  public:
    /// Fills in everything except Inspection::trail. Throws Error.
    void inspect(TexelSource& source, const InspectionRequest& request);
    const Inspection& inspection() const { return inspection_; }

  private:
    void inspect_side(TexelSource& source, Side side);

    Inspection inspection_;
    /// What the statistics and the difference were worked out from, to skip repeating them.
    std::array<std::pair<u64, std::array<double, 2>>, 2> measured_{};
    std::array<u64, 2> compared_{};
};

}  // namespace texscope
