// The textures' shapes, from what the user chose and what the files hold.
#include "pipeline/plan/plan.h"

namespace texscope {
namespace {

/// What a test pattern of this kind is, until it is given a size.
Shape usual_pattern(Shape shape, Geometry geometry) {
    constexpr int side = 64;
    if (geometry == shape.geometry) return shape;
    shape.depth = is_layered(geometry) ? 4 : 1;
    if (coordinates_of(geometry) == 1 && geometry != Geometry::linear_memory) shape.size.height = 1;
    if (coordinates_of(geometry) == 3) shape.size = {side, side};
    if (geometry == Geometry::volume) shape.depth = side;
    if (is_cube(geometry)) shape.depth = geometry == Geometry::cube ? 6 : 12;
    return shape;
}

Shape chosen_shape(Shape shape, bool is_file, const std::optional<Size>& size, const Format* format,
                   const KindChoice& kind) {
    const Geometry geometry = kind.geometry.value_or(
        kind.depth && shape.geometry == Geometry::plane ? Geometry::volume : shape.geometry);
    if (!is_file) shape = usual_pattern(shape, geometry);
    // The rows of a picture are the layers of a 1D texture.
    if (is_file && geometry == Geometry::lines && shape.depth == 1)
        shape.depth = std::exchange(shape.size.height, 1);
    shape.geometry = geometry;
    shape.format = format != nullptr ? format : shape.format;
    shape.size = size.value_or(shape.size);
    shape.depth = kind.depth.value_or(shape.depth);
    shape.levels = kind.levels.value_or(std::min(shape.levels, shape.most_levels()));
    if (shape.levels == 0) shape.levels = shape.most_levels();
    return shape;
}

}  // namespace

Shapes plan_shapes(const Settings& settings, const Shapes& files) {
    const bool is_file = files.contains(input_key);
    const Shape pattern{
        settings.pattern_format != nullptr ? settings.pattern_format : &format_named("rgba8"),
        settings.pattern_size, settings.pattern_depth > 1 ? Geometry::volume : Geometry::plane,
        settings.pattern_depth};
    const Shape input = chosen_shape(is_file ? files.at(input_key) : pattern, is_file,
                                     settings.size, settings.format, settings.kind);
    // A size of two numbers asks for a picture.
    const bool is_picture = settings.output_size || input.geometry == Geometry::linear_memory;
    const Shape like_input = is_picture ? Shape{input.format, input.size} : input.level(0);
    Shapes shapes{{input_key, input},
                  {output_key, chosen_shape(like_input, false, settings.output_size,
                                            settings.output_format, settings.output_kind)}};
    add_resource_shapes(settings, files, shapes);
    return shapes;
}

void add_resource_shapes(const Settings& settings, const Shapes& files, Shapes& shapes) {
    const Shape input = shapes.at(input_key);
    for (const NamedResource& resource : settings.resources) {
        const bool is_file = files.contains(resource.name);
        Shape base = input.level(0);
        if (resource.size || input.geometry == Geometry::linear_memory)
            base = {input.format, input.size};
        if (is_file) base = files.at(resource.name);
        const Size whole = resource.divisor > 1 ? input.size : base.size;
        base.size = {divide_up(whole.width, resource.divisor),
                     divide_up(whole.height, resource.divisor)};
        if (base.geometry == Geometry::volume && !is_file)
            base.depth = divide_up(base.depth, resource.divisor);
        shapes[resource.name] =
            chosen_shape(base, is_file, resource.size, resource.format, resource.kind);
    }
}

}  // namespace texscope
