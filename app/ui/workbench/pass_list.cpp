#include "ui/workbench/pass_list.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include "core/image/measure.h"

namespace texscope::ui {
namespace {

constexpr const char* dragged_pass = "pass";

/// Values beyond black and white are scaled to fit, with 0 in the middle if some are negative.
Image displayable(const Image& image) {
    const Format& format = image.format();
    const int channels = std::min(format.channels(), 3);
    const Statistics statistics = measure_rows(image.bytes().data(), image.shape(), {0, 1});
    ChannelStatistics all;
    for (int c = 0; c < channels; ++c) all.merge(statistics.channel[c]);
    const bool is_signed = all.has_finite() && all.minimum < 0;
    const double reach = all.has_finite()
                             ? std::max({-all.minimum, all.maximum, is_signed ? 0 : format.white()})
                             : 1;
    Image shown({&format_named("rgba8"), image.size()});
    for (std::size_t i = 0; i < image.size().area(); ++i) {
        const Point at = point_at(static_cast<i64>(i), image.size().width);
        for (int c = 0; c < 3; ++c) {
            const double value =
                c < channels || channels == 1 ? image.value(at, c % channels) / reach : 0;
            shown.set_value(at, c, is_signed ? 0.5 + value / 2 : value);
        }
        shown.set_value(at, 3, 1);
        for (int c = 0; c < channels; ++c) {
            if (std::isfinite(image.value(at, c))) continue;
            // ImGui's colours have the bytes of rgba8.
            std::memcpy(&shown.bytes()[4 * i],
                        &color::flags[std::isnan(image.value(at, c)) ? 0 : 1], 4);
        }
    }
    return shown;
}

std::optional<Severity> worst_in(const Snapshot& snapshot, std::size_t pass) {
    // They are sorted.
    for (const Finding& finding : snapshot.findings) {
        if (finding.pass.value_or(0) == pass && finding.severity != Severity::note)
            return finding.severity;
    }
    return std::nullopt;
}

/// Returns whether it was clicked.
bool card(const std::string& name, ImVec2 size, bool is_selected, bool is_shown) {
    const bool clicked = ImGui::InvisibleButton(name.c_str(), size);
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const Rect area{ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
    draw.AddRectFilled(
        area.min, area.max,
        ImGui::IsItemHovered() ? color::control_hot : (is_selected ? color::control : color::bar),
        px(6));
    if (is_shown) draw.AddRect(area.min, area.max, color::accent, px(6), 0, px(1.5F));
    return clicked;
}

std::string pass_tooltip(const Pass& pass, const PassStatus* status) {
    std::string words =
        fmt::format("{} reads {} and writes {}", pass.title(), pass.reads, pass.writes);
    if (!pass.swap.empty())
        words += fmt::format(", then swaps {} and {}", pass.swap[0], pass.swap[1]);
    if (status != nullptr && status->kernel_seconds > 0)
        words += fmt::format(".\nOne launch takes {:.3g} ms", status->kernel_seconds * 1000);
    return printable(words) + ".\nClick to pause each step after it. Drag to move it.";
}

}  // namespace

void PassList::draw_thumbnail(std::size_t pass, const std::shared_ptr<const Image>& image,
                              const Rect& area, bool is_dimmed) {
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRectFilled(area.min, area.max, color::backdrop);
    if (!image) return;
    Thumbnail& thumbnail = thumbnails_[pass];
    if (std::exchange(thumbnail.source, image) != image) {
        const Image shown = displayable(*image);
        if (thumbnail.texture.name() == 0 || thumbnail.texture.shape() != shown.shape())
            thumbnail.texture = GlTexture(shown.shape());
        thumbnail.texture.upload(shown.bytes().data());
    }
    const ImVec2 size(static_cast<float>(image->size().width),
                      static_cast<float>(image->size().height));
    const ImVec2 half = size * (area.size().x / std::max(size.x, size.y) / 2);
    draw.AddImage(texture_id(thumbnail.texture.name()), area.centre() - half, area.centre() + half,
                  {0, 0}, {1, 1}, rgb(0xffffff, is_dimmed ? 90 : 255));
}

void PassList::draw_card(WorkbenchModel& model, std::size_t index, ImVec2 size) {
    const Settings& settings = model.settings;
    const Pass pass = settings.passes[index];
    const PassStatus* const status =
        model.pass_status() != nullptr ? &model.snapshot->passes[index] : nullptr;
    const bool is_selected = index == settings.selected_pass;
    const bool is_idle =
        !pass.enabled || (settings.stops_after_selected && index > settings.selected_pass);
    const std::string name = fmt::format("pass.{}", index + 1);
    if (card(name, size, is_selected, is_selected && settings.stops_after_selected))
        model.select_pass(index, true);
    const Rect area{ImGui::GetItemRectMin(), ImGui::GetItemRectMax()};
    describe(name, pass_tooltip(pass, status));
    if (ImGui::BeginDragDropSource()) {
        ImGui::SetDragDropPayload(dragged_pass, &index, sizeof index);
        text(printable(pass.title()));
        ImGui::EndDragDropSource();
    }
    if (ImGui::BeginDragDropTarget()) {
        if (const ImGuiPayload* const payload = ImGui::AcceptDragDropPayload(dragged_pass))
            model.move_pass(*static_cast<const std::size_t*>(payload->Data), index);
        ImGui::EndDragDropTarget();
    }

    const float side = size.y - px(10);
    const Rect picture{area.min + ImVec2(px(5), px(5)),
                       area.min + ImVec2(px(5) + side, px(5) + side)};
    draw_thumbnail(index, status != nullptr ? status->thumbnail : nullptr, picture, is_idle);
    const ImVec2 corner{picture.max.x + px(7), picture.min.y};
    const float room = area.max.x - corner.x - px(4);
    draw_text(corner, fitted(printable(pass.title()), room), is_idle ? color::faint : color::text);
    const FontScope font(fonts().small);
    draw_text(corner + ImVec2(0, side * 0.38F), fitted(pass.writes, room),
              is_idle ? color::faint : color::muted);
    const ImVec2 last_line = corner + ImVec2(0, side - ImGui::GetTextLineHeight());
    if (const std::optional<Severity> worst = worst_in(*model.snapshot, index)) {
        draw_text(last_line, fitted(fmt::format("{} {}", icon_of(*worst), name_of(*worst)), room),
                  color_of(*worst));
        return;
    }
    const std::string number = std::to_string(index + 1);
    draw_text(last_line + ImVec2(room - text_width(number) - px(2), 0), number, color::faint);
    if (!pass.enabled) {
        draw_text(last_line, "disabled", color::faint);
    } else {
        const std::string repeats = pass.repeat > 1 ? fmt::format("× {}  ", pass.repeat) : "";
        draw_text(
            last_line,
            fitted(repeats + (pass.swap.empty() ? "" : icon::swap), room - text_width(number)),
            color::faint);
    }
}

void PassList::draw(WorkbenchModel& model) {
    const std::size_t count = model.settings.passes.size();
    thumbnails_.resize(count);
    const float gap = px(14);
    const float end_width = px(62);
    const ImVec2 room = ImGui::GetContentRegionAvail();
    const ImVec2 size{std::clamp(std::floor((room.x - end_width) / static_cast<float>(count)) - gap,
                                 px(128), px(170)),
                      room.y};
    for (std::size_t index = 0; index < count; ++index) {
        draw_card(model, index, size);
        // The scroll range is known only once the list has been laid out.
        if (index == model.settings.selected_pass && ImGui::GetScrollMaxX() > 0 &&
            std::exchange(scrolled_to_, index) != index)
            ImGui::SetScrollHereX();
        const ImVec2 end = ImGui::GetItemRectMax();
        draw_text({end.x + (gap - text_width(icon::closed)) / 2,
                   end.y - (size.y + ImGui::GetTextLineHeight()) / 2},
                  icon::closed, color::faint);
        ImGui::SameLine(0, gap);
    }
    if (card("pass.result", {end_width, size.y}, false, !model.settings.stops_after_selected))
        model.select_pass(model.settings.selected_pass, false);
    const ImVec2 centre = Rect{ImGui::GetItemRectMin(), ImGui::GetItemRectMax()}.centre();
    describe("pass.result",
             "Run whole steps, and show the input beside the result. The selected pass can still "
             "be edited.");
    draw_text(centre - ImVec2(text_width("Result"), ImGui::GetTextLineHeight()) * 0.5F, "Result",
              color::text);
    if (ImGui::IsWindowHovered())
        ImGui::SetScrollX(ImGui::GetScrollX() - ImGui::GetIO().MouseWheel * px(60));
}

}  // namespace texscope::ui
