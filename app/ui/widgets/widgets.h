// The small vocabulary that panels are written in. Text is always shown as it is, never formatted.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "ui/widgets/theme.h"

namespace texscope::ui {

struct Rect {
    ImVec2 min, max;
    ImVec2 size() const { return max - min; }
    ImVec2 centre() const { return (min + max) * 0.5F; }
};

class FontScope {
  public:
    explicit FontScope(ImFont* font) { push_font(font); }
    FontScope(const FontScope&) = delete;
    FontScope& operator=(const FontScope&) = delete;
    ~FontScope() { ImGui::PopFont(); }
};

void text(std::string_view words, ImU32 color = color::text);
/// ImGui would also break after the comma or the point inside a number. A word that is wider than
/// the line is left whole.
std::string broken_at_spaces(std::string_view words, float width);
void wrapped(std::string_view words, ImU32 color = color::text);
void mono(std::string_view words, ImU32 color = color::text);
void strong(std::string_view words, ImU32 color = color::text);
void draw_text(ImVec2 at, std::string_view words, ImU32 color);
float text_width(std::string_view words);
float button_width(std::string_view label);
/// Cut short with an ellipsis if it is wider than `width`.
std::string fitted(std::string_view words, float width);
void badge(std::string_view label, ImU32 color);
/// What a panel shows when it has nothing to show, centred in the space that is left.
void empty_state(const char* symbol, std::string_view title, std::string_view advice);
/// From ImGui's cursor to the bottom right of the panel.
Rect remaining_area();
/// Whether the last item has `width` more beside it.
bool fits_on_line(float width);
/// Continues this line so that `width` more ends at the right edge, if there is room.
void align_right(float width);

/// Gives the last item a tooltip, and a name in named_items().
void describe(const std::string& name, std::string_view tooltip = {});
/// The described items that are in view in this frame.
std::map<std::string, Rect>& named_items();
/// For what appears or goes with time, as the window otherwise draws only after an event.
void draw_again_soon();
bool take_wish_to_draw();

/// Whether Escape was pressed in this frame, which closes a popup. The App sets it.
bool& escape_pressed();

/// A header that folds what follows; returns whether that is shown.
bool section(const char* title, bool open_at_first = true);
/// A label in the left column; the next item fills the right one.
void form_row(std::string_view label);
bool toggle_button(const std::string& label, bool on, ImU32 on_color = color::accent_fill,
                   float width = 0);
/// Without a frame until it is hovered.
bool flat_button(const std::string& label, ImU32 text_color = color::muted);

struct Choice {
    std::string label;
    std::string tooltip;
    std::string why_disabled;
};
/// Buttons side by side, across the item width. Each is named `name`.label.
std::optional<std::size_t> segmented(const std::string& name, std::span<const Choice> choices,
                                     std::size_t selected);
/// `options` is called while the list is open, and calls option() for each.
void combo(const std::string& name, std::string_view preview, std::string_view tooltip,
           const std::function<void()>& options);
bool option(const Choice& choice, bool selected, float width = 0);

/// Gives the text once the user has finished editing it.
std::optional<std::string> text_field(const std::string& name, const std::string& value,
                                      std::string_view tooltip, const std::string& hint = {});

}  // namespace texscope::ui
