// How textures are shown. Nothing here changes a value.
#pragma once

#include "core/log.h"
#include "pipeline/inspect/inspection.h"
#include "pipeline/plan/plan.h"

namespace texscope {

namespace ui {
enum class ColorMap { grey, heat, ocean, diverging };
enum class Tab { source, texel, history, sampler, histogram, call, resources, interop, variables };
}  // namespace ui

template <>
struct Names<ui::ColorMap> {
    static constexpr std::string_view what = "colour map";
    static constexpr std::array<std::string_view, 4> names{"grey", "heat", "ocean", "signed"};
};

template <>
struct Names<ui::Tab> {
    static constexpr std::string_view what = "tab";
    static constexpr std::array<std::string_view, 9> names{"source",    "texel",     "history",
                                                           "sampler",   "histogram", "call",
                                                           "resources", "interop",   "variables"};
};

namespace ui {

/// The camera of the pane that was last moved. The other pane follows it.
struct Camera {
    double x = 0;  // the texel coordinates at a pane's centre
    double y = 0;
    double zoom = 1;  // pixels for each texel
    bool flip_y = false;
    bool operator==(const Camera&) const = default;
};

constexpr double least_zoom = 1.0 / 256;
constexpr double most_zoom = 512;

using Range = std::array<double, 2>;

/// What decides a texel's colour.
struct Shading {
    std::array<bool, 4> channels{true, true, true, false};
    std::optional<Range> range;  // black and white points; by default the format's
    ColorMap color_map = ColorMap::grey;
    bool srgb = false;
    bool non_finite = true;
    bool negative = false;
    bool faults = true;
    bool difference = false;
    bool surround = false;
    bool operator==(const Shading&) const = default;

    Range range_for(const Format& format) const;
    /// Those that are on and that the format has; its first if that leaves none.
    std::array<bool, 4> channels_for(const Format& format) const;
};

struct ViewSettings {
    Shading shading;
    /// The left pane's own, where one range would leave a pane black. It is not saved.
    std::optional<Range> left_range;
    bool follow_range = false;  // fit the range again in every frame
    Camera camera;
    bool camera_on_left = false;  // matters only for textures of different sizes
    bool fit = true;              // the camera follows the textures' and the panes' size
    std::array<std::string, 2> textures{input_key, output_key};
    std::optional<Point> pin;
    /// Where a texture that is not flat is cut.
    std::optional<TexelPlace> cursor;
    /// A fetch's arguments after the handle.
    std::optional<std::array<double, 5>> probe;
    FetchForm probe_form;
    Tab tab = Tab::source;
    bool running = true;
    bool operator==(const ViewSettings&) const = default;

    Shading shading_of(Side side) const {
        Shading own = shading;
        if (side == left && left_range) own.range = left_range;
        return own;
    }
    Side leading_side() const { return camera_on_left ? left : right; }
};

/// Of the channels that are shown, but for alpha.
ChannelStatistics colours_of(const SideInspection& shown, const Shading& shading);
/// Numbers can have any range, and would often show as all black or all white.
Range range_to_show(const ChannelStatistics& values, const Format& format);

std::string view_json(const ViewSettings& view);
/// A key that is unknown or wrong is logged and left at its default.
ViewSettings parse_view(std::string_view json, Log& log);

}  // namespace ui
}  // namespace texscope
