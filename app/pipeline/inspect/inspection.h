// What the window wants to know about the two textures that it shows, and the answers. They are
// gathered inside a frame's one map, and only small results cross to the host.
#pragma once

#include "pipeline/inspect/comparison.h"
#include "pipeline/inspect/mosaic.h"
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
    /// Chooses the slices of a texture that is not flat.
    std::optional<TexelPlace> cursor;
    /// The arguments of a fetch from the sampled texture, as bits, so that a NaN equals itself.
    std::optional<std::array<u64, 5>> probe_bits;
    FetchForm probe_form;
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
    /// Of the pane's picture, which all points and regions refer to. For a texture that is not
    /// flat, that is `composed` as its `mosaic` says.
    Shape shape;
    Shape whole;
    Mosaic mosaic;
    std::shared_ptr<const Image> composed;
    Region cells_region;
    Image cells;
    std::optional<Readout> hover;
    std::optional<Readout> pin;
    std::optional<Statistics> statistics;
    Region marks_region;
    Image marks;

    /// What the user calls the texel at that point of the picture.
    std::string text_of(Point point) const;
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
    /// The texture that the sampler reads, or the output if that is absent.
    std::string sampled = input_key;
    std::string sampled_name;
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
    /// A texture that is not flat, read once for all the cuts through it.
    struct Whole {
        u64 revision = 0;
        Image texels;
        int projected_level = -1;
        Image projection;
    };

    void inspect_side(TexelSource& source, Side side);
    void compose_side(const HeldTexture& held, Side side);

    Inspection inspection_;
    /// What the statistics and the difference were worked out from, to skip repeating them.
    std::array<std::pair<u64, std::array<double, 2>>, 2> measured_{};
    std::array<u64, 2> compared_{};
    std::array<Whole, 2> wholes_;
};

}  // namespace texscope
