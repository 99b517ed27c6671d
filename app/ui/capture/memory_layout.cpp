// The guessed layout of plain memory, as fields that correct it.
#include <fmt/format.h>

#include <cmath>

#include "core/limits.h"
#include "ui/capture/panels.h"

namespace texscope::ui {
namespace {

struct ChannelType {
    const char* name;
    Numeric numeric;
    u8 bytes;
    const char* meaning;
};

constexpr ChannelType channel_types[] = {
    {"8", Numeric::unorm, 1, "unsigned char, shown from 0 to 1"},
    {"16", Numeric::unorm, 2, "unsigned short, shown from 0 to 1"},
    {"8_snorm", Numeric::snorm, 1, "signed char, shown from -1 to 1"},
    {"16_snorm", Numeric::snorm, 2, "short, shown from -1 to 1"},
    {"16f", Numeric::floating, 2, "half"},
    {"32f", Numeric::floating, 4, "float"},
    {"64f", Numeric::floating, 8, "double, rounded to float to be shown"},
    {"8ui", Numeric::uint, 1, "unsigned char"},
    {"16ui", Numeric::uint, 2, "unsigned short"},
    {"32ui", Numeric::uint, 4, "unsigned int"},
    {"8i", Numeric::sint, 1, "signed char"},
    {"16i", Numeric::sint, 2, "short"},
    {"32i", Numeric::sint, 4, "int"}};

constexpr const char* channel_names[] = {"r", "rg", "rgb", "rgba"};

/// Returns whether `corrected` has changed. An empty field gives it back to the guess.
template <class Number>
bool number_field(Model& model, const std::string& name, u64 shown, double least, double most,
                  std::string_view meaning, std::optional<Number>& corrected) {
    ImGui::SameLine(0, px(8));
    text(name, color::muted);
    ImGui::SameLine(0, px(4));
    ImGui::SetNextItemWidth(std::max(px(40), text_width(std::to_string(shown)) + px(18)));
    ImGui::PushStyleColor(ImGuiCol_FrameBg, corrected ? color::accent_fill : color::control);
    const auto typed = text_field("layout." + name, std::to_string(shown),
                                  fmt::format("{}. Clear it to undo your choice.", meaning));
    ImGui::PopStyleColor();
    if (!typed) return false;
    const double number = parse_number(*typed).value_or(-1);
    if (trim(*typed).empty()) {
        corrected.reset();
    } else if (number >= least && number <= most && number == std::floor(number)) {
        corrected = static_cast<Number>(number);
    } else {
        model.log.error("view", fmt::format("the {} must be a whole number from {:.0f} to {:.0f}",
                                            name, least, most));
        return false;
    }
    return true;
}

bool texel_pickers(TexelLayout shown, std::optional<TexelLayout>& corrected) {
    if (shown.numeric == Numeric::srgb) shown.numeric = Numeric::unorm;
    const auto is_shown = [&](const ChannelType& type) {
        return type.numeric == shown.numeric && type.bytes == shown.channel_bytes;
    };
    std::optional<TexelLayout> picked;
    ImGui::PushStyleColor(ImGuiCol_FrameBg, corrected ? color::accent_fill : color::control);
    ImGui::SameLine(0, px(8));
    ImGui::SetNextItemWidth(px(58));
    combo("layout.channels", channel_names[shown.channels - 1], "The channels of each texel", [&] {
        for (u8 count = 1; count <= 4; ++count) {
            if (option({channel_names[count - 1]}, count == shown.channels))
                picked = {shown.numeric, count, shown.channel_bytes};
        }
    });
    std::string_view name;
    for (const ChannelType& type : channel_types) name = is_shown(type) ? type.name : name;
    ImGui::SameLine(0, px(2));
    ImGui::SetNextItemWidth(std::max(px(50), text_width(name) + px(28)));
    combo("layout.type", name, "What each channel holds", [&] {
        for (const ChannelType& type : channel_types) {
            if (option({type.name, type.meaning}, is_shown(type)))
                picked = {type.numeric, shown.channels, type.bytes};
        }
    });
    ImGui::PopStyleColor();
    if (picked) corrected = picked;
    return picked.has_value();
}

}  // namespace

void draw_memory_layout(CaptureModel& model) {
    const trace::LayoutGuess& guess = *model.subject.guess;
    const trace::PictureLayout& layout = guess.layout;
    const ResourceIndex memory = *model.subject.selection.resource;
    const u64 bytes = model.capture().resources[memory].memory.bytes;
    trace::LayoutCorrection correction = trace::correction_of(model.corrections, memory);
    const std::string basis = printable(
        fmt::format("Plain memory of {} has no shape of its own.\nThe size is from {}.\nThe format "
                    "is from {}.",
                    count_of(bytes, "byte"), guess.size_from, guess.texel_from));
    bool changed = false;
    ImGui::SameLine(0, px(8));
    if (correction.any()) {
        changed = flat_button(fmt::format("{} Guess", icon::reset), color::accent);
        if (changed) correction = {};
        describe("layout.reset", basis + "\nClick to drop your corrections.");
    } else {
        badge(guess.is_declared ? "as texture" : "guessed",
              guess.is_declared ? color::muted : color::warning);
        describe("layout.basis", basis + "\nCorrect any field, and the others follow.");
    }
    const auto most = static_cast<double>(bytes);
    changed |= texel_pickers(layout.texel, correction.texel);
    changed |= number_field(model, "width", layout.size.width, 1, limits::texture_side,
                            "Texels in a row", correction.width);
    changed |= number_field(model, "height", layout.size.height, 1, limits::texture_side, "Rows",
                            correction.height);
    changed |= number_field(model, "pitch", layout.pitch, 1, most,
                            "Bytes from one row's start to the next", correction.pitch);
    changed |= number_field(model, "offset", layout.offset, 0, most - 1,
                            "Bytes before the first row", correction.offset);
    if (changed) model.correct_layout(correction);

    const u64 alignment = layout.texel.channel_bytes;
    const bool overlaps = layout.pitch < layout.row_bytes();
    if (overlaps || layout.pitch % alignment != 0 || layout.offset % alignment != 0) {
        ImGui::SameLine(0, px(8));
        badge(overlaps ? "rows overlap" : "misaligned", color::warning);
        describe("layout.doubt", overlaps ? "The pitch is less than a row"
                                          : "The pitch or the offset cuts through a channel");
    }
    if (layout.slices == 1) return;
    std::optional<u64> slice;
    if (number_field(model, "slice", model.subject.selection.slice, 0,
                     static_cast<double>(layout.slices - 1),
                     fmt::format("The memory holds {} such pictures", layout.slices), slice))
        model.selection.slice = slice.value_or(0);
}

}  // namespace texscope::ui
