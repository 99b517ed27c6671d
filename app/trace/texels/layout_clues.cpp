#include "trace/texels/layout_clues.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "trace/capture/arguments.h"
#include "trace/capture/describe.h"
#include "trace/texels/moments.h"
#include "trace/texels/pictures.h"

namespace texscope::trace {
namespace {

constexpr std::size_t most_arrays = 16;

enum class Meaning { unknown, width, height, pitch };

struct Integer {
    u64 value;
    std::string name;
    Meaning meaning;
};

/// `dstImageW`, `out_width` and `ncols` are all widths.
Meaning meaning_of(std::string_view name) {
    const std::string lower = lower_case(name);
    const auto has = [&](std::string_view part) { return contains(lower, part); };
    std::size_t start = name.size();
    while (start > 0 && name[start - 1] != '_' &&
           std::isupper(static_cast<unsigned char>(name[--start])) == 0) {
    }
    const std::string_view last_word = std::string_view(lower).substr(start);
    if (has("pitch") || has("stride") || last_word == "step") return Meaning::pitch;
    if (has("width") || has("cols") || has("columns") || is_one_of(last_word, "w nx") ||
        is_one_of(lower, "nx sizex dimx size_x dim_x imgw"))
        return Meaning::width;
    if (has("height") || has("rows") || is_one_of(last_word, "h ny") ||
        is_one_of(lower, "ny sizey dimy size_y dim_y imgh"))
        return Meaning::height;
    return Meaning::unknown;
}

std::vector<Integer> integers_among(const std::vector<Argument>& arguments) {
    std::vector<Integer> integers;
    for (const Argument& argument : arguments) {
        if (argument.kind != Argument::Kind::number || !argument.is_integer) continue;
        for (const double number : argument.numbers) {
            if (!(number >= 1 && number < 1e12)) continue;
            integers.push_back(
                {static_cast<u64>(number), argument.name,
                 argument.numbers.size() == 1 ? meaning_of(argument.name) : Meaning::unknown});
        }
    }
    return integers;
}

void add_arguments(const std::vector<Integer>& integers, LayoutClues& clues) {
    const auto named = [](const Integer& a, const Integer& b) {
        if (a.name.starts_with("argument ")) return fmt::format("{} and {}", a.name, b.name);
        return a.name == b.name ? "the argument " + a.name
                                : fmt::format("the arguments {} and {}", a.name, b.name);
    };
    std::vector<const Integer*> widths;
    std::vector<const Integer*> heights;
    for (const Integer& integer : integers) {
        if (integer.meaning == Meaning::width) widths.push_back(&integer);
        if (integer.meaning == Meaning::height) heights.push_back(&integer);
    }
    // A kernel with several sizes declares their widths and heights in the same order.
    const std::size_t pairs =
        widths.empty() || heights.empty() ? 0 : std::max(widths.size(), heights.size());
    for (std::size_t i = 0; i < pairs; ++i) {
        const Integer& width = *widths[std::min(i, widths.size() - 1)];
        const Integer& height = *heights[std::min(i, heights.size() - 1)];
        clues.sizes.push_back({width.value, height.value, named(width, height), true});
    }
    for (std::size_t i = 0; i + 1 < integers.size(); ++i) {
        const Integer& first = integers[i];
        const Integer& second = integers[i + 1];
        if (first.meaning == Meaning::unknown && second.meaning == Meaning::unknown &&
            first.value > 1 && second.value > 1)
            clues.sizes.push_back({first.value, second.value, named(first, second)});
    }
    for (const Meaning meaning : {Meaning::pitch, Meaning::unknown}) {
        for (const Integer& integer : integers) {
            if (integer.meaning == meaning) clues.pitches.push_back(integer.value);
        }
    }
}

/// Adds the sizes of arrays as clues, starting with the arrays that the launch uses.
void add_arrays(const Capture& capture, CallIndex call, LayoutClues& clues) {
    std::vector<ResourceIndex> arrays = pictures_of(capture, call);
    for (ResourceIndex index = 0; index < capture.resources.size() && arrays.size() < most_arrays;
         ++index) {
        const RecordedResource& resource = capture.resources[index];
        if (resource.kind == ResourceKind::array && resource.is_alive_at(call))
            arrays.push_back(index);
    }
    for (const ResourceIndex index : arrays) {
        const ArrayInfo& array = capture.resources[index].array;
        if (capture.resources[index].kind != ResourceKind::array || array.size.height == 0)
            continue;
        SizeClue clue{array.size.width, array.size.height,
                      "the size of " + resource_name(capture, index)};
        if (array.texel) clue.texel = texel_as_used(capture, index, *array.texel);
        clues.sizes.push_back(std::move(clue));
    }
}

/// Among the calls that involve the memory and satisfy `suit`, the one nearest to `call`.
template <class Predicate>
std::optional<CallIndex> nearest(const RecordedResource& memory, CallIndex call, Predicate suit) {
    if (suit(call)) return call;
    std::optional<CallIndex> best;
    for (const CallIndex one : memory.life) {
        if (best && std::abs(i64{one} - call) >= std::abs(static_cast<i64>(*best) - call)) break;
        if (suit(one)) best = one;
    }
    return best;
}

/// Numba passes an array's shape after its pointer. A last axis of up to four is taken as channels.
void add_shape(std::span<const Argument> from_pointer, LayoutClues& clues) {
    const std::string& name = from_pointer[0].name;
    std::vector<u64> sides;
    for (const Argument& argument : from_pointer.subspan(1)) {
        if (!argument.name.starts_with(name + ".shape[") || argument.numbers.empty()) break;
        sides.push_back(static_cast<u64>(std::clamp(argument.numbers[0], 1.0, 1e12)));
    }
    if (sides.empty()) return;
    if (sides.size() > 2 && sides.back() <= 4 && clues.element) {
        clues.element->channels = static_cast<u8>(sides.back());
        sides.pop_back();
    }
    clues.sizes.push_back(
        {sides.back(), sides.size() > 1 ? sides[sides.size() - 2] : 1, name + ".shape", true});
}

void add_launch(const Capture& capture, ResourceIndex memory, CallIndex call, LayoutClues& clues) {
    const std::vector<Argument> arguments = arguments_of(capture, call);
    const auto pointer = std::find_if(arguments.begin(), arguments.end(), [&](const Argument& one) {
        return one.kind == Argument::Kind::pointer && one.resource == memory;
    });
    if (pointer != arguments.end()) {
        // A char* is used for byte arithmetic, and says nothing about the element type.
        const std::optional<TexelLayout>& element = pointer->element;
        if (element && (element->numeric != Numeric::sint || element->bytes() > 1))
            clues.element = element;
        clues.element_from = fmt::format("the type of {}, {}", pointer->name, pointer->type);
        clues.offset = pointer->offset;
        add_shape({pointer, arguments.end()}, clues);
    }
    const std::vector<Integer> integers = integers_among(arguments);
    add_arguments(integers, clues);
    add_arrays(capture, call, clues);
    const RecordedLaunch& launch = *capture.calls[call].launch;
    const u64 rows = u64{launch.shape.grid.y} * launch.shape.block.y;
    if (rows > 1) {
        clues.sizes.push_back({u64{launch.shape.grid.x} * launch.shape.block.x, rows,
                               "the launch's grid and block", false, launch.shape.block.x,
                               launch.shape.block.y});
    }
    for (const Integer& integer : integers) {
        if (integer.meaning == Meaning::width)
            clues.sizes.push_back({integer.value, 0, "the argument " + integer.name, true});
    }
}

}  // namespace

LayoutClues gather_layout_clues(const Capture& capture, ResourceIndex memory, CallIndex call) {
    const RecordedResource& resource = capture.resources[memory];
    LayoutClues clues;
    for (const ResourceIndex texture : textures_on(capture, memory, call)) {
        clues.view = capture.resources[texture].view.memory;
        if (!clues.view) continue;
        clues.view->texel = texel_as_used(capture, memory, clues.view->texel);
        clues.view_from = resource_name(capture, texture);
        break;
    }

    const auto end_in_memory = [&](CallIndex index) -> const CopyEnd* {
        const Copy* copy = capture.calls[index].copy.get();
        if (copy == nullptr || copy->rows < 2 || copy->row_bytes == 0) return nullptr;
        const CopyEnd& end = copy->to.resource == memory ? copy->to : copy->from;
        return end.resource == memory && end.pitch >= copy->row_bytes ? &end : nullptr;
    };
    if (resource.memory.pitch > 0 && resource.memory.row_bytes > 0) {
        clues.rows = {resource.memory.pitch, resource.memory.row_bytes, "its pitched allocation"};
    } else if (const std::optional<CallIndex> copy = nearest(resource, call, end_in_memory)) {
        clues.rows = {end_in_memory(*copy)->pitch, capture.calls[*copy].copy->row_bytes,
                      fmt::format("the 2D copy at call {}", *copy + 1)};
    }

    const auto is_given_memory = [&](CallIndex index) {
        return capture.calls[index].launch && involves(capture, index, memory);
    };
    if (const std::optional<CallIndex> launch = nearest(resource, call, is_given_memory)) {
        add_launch(capture, memory, *launch, clues);
    } else {
        add_arrays(capture, call, clues);
    }
    return clues;
}

}  // namespace texscope::trace
