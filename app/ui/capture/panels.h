// A capture's panels that keep no state of their own, and the widgets that they share.
#pragma once

#include "ui/capture/texel_track.h"
#include "ui/viewer/panels.h"

namespace texscope::ui {

/// Whether a lesson shows code that was not run.
bool is_for_reading(const CaptureModel& model);
void draw_capture_top_bar(CaptureModel& model);
/// The pickers of resource, slice and level, or the layout of plain memory.
void draw_picture_bar(CaptureModel& model);
void draw_memory_layout(CaptureModel& model);
void draw_capture_pane_header(CaptureModel& model, Side side, const Rect& area);
void draw_timeline_filters(CaptureModel& model);
void draw_timeline(CaptureModel& model);

void draw_call_tab(CaptureModel& model);
void draw_resources_tab(CaptureModel& model);
void draw_track_tab(CaptureModel& model, const TexelTrack& track);
/// A click goes to the call.
void draw_track_plot(CaptureModel& model, const TexelTrack& track, const Rect& box);
/// Whose sampler the Sampler tab uses.
void draw_sampler_choice(CaptureModel& model);

/// On one line, with control characters spelled out, and no wider than `width`.
std::string one_line(std::string_view words, float width);
/// Text that can be clicked; returns whether it was.
bool link(const std::string& name, std::string_view words, std::string_view tooltip = {});
void resource_link(CaptureModel& model, const std::string& name, ResourceIndex resource);
/// An empty row across the panel, to draw into; returns whether it was clicked.
bool list_row(int id, bool selected);
/// Calls `draw_row` for those of `count` rows of list_row that are in view.
void clipped_list(std::size_t count, const std::function<void(std::size_t)>& draw_row);
/// A list_row's height with the space around it.
float list_row_height();
/// A list_row with a resource's name, a `remark` and its summary. Returns whether it was clicked.
bool resource_row(const CaptureModel& model, const std::string& name, ResourceIndex resource,
                  bool selected, std::string_view remark = {}, ImU32 remark_color = color::faint);
/// A list_row with a call's number, title, summary and marks. Returns whether it was clicked.
bool call_row(const CaptureModel& model, const std::string& name, trace::CallIndex index);
/// The row above a loop's calls, with a slider over its rounds. Returns whether to fold or unfold.
bool loop_heading(CaptureModel& model, const Loop& loop);

}  // namespace texscope::ui
