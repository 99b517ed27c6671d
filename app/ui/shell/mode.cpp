#include "ui/shell/mode.h"

namespace texscope::ui {

InspectionRequest inspection_request(const Model& model, bool wants_statistics) {
    const ViewSettings& view = model.view;
    InspectionRequest request{view.textures, model.visible, model.wants_cells, model.hover,
                              view.pin};
    for (const Side side : {left, right}) {
        // Around the input, any of its texels can be in view.
        if (view.shading.surround && !model.wants_cells[side])
            request.visible[side] = {{0, 0},
                                     model.snapshot->inspection.sides[side].shape.size,
                                     model.visible[side].stride};
    }
    if (view.tab == Tab::sampler && view.probe)
        request.probe_bits = bits_as<std::array<u32, 2>>(*view.probe);
    request.wants_statistics = view.tab == Tab::histogram || view.follow_range ||
                               model.wants_range_fit || wants_statistics;
    for (const Side side : {left, right}) {
        const Format* format = model.snapshot->inspection.sides[side].shape.format;
        if (view.tab != Tab::histogram || format == nullptr) continue;
        const Range range = view.shading.range_for(*format);
        request.histogram_ranges[side] = {std::min(range[0], range[1]),
                                          std::max(range[0], range[1])};
    }
    request.wants_difference = view.shading.difference;
    request.wants_history = view.tab == Tab::history && !model.shows_capture;
    request.wants_marks = view.shading.faults;
    return request;
}

}  // namespace texscope::ui
