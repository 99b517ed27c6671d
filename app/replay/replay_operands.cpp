#include "replay/replay_operands.h"

#include <algorithm>
#include <cstring>

#include "core/limits.h"
#include "trace/capture/arguments.h"

namespace texscope {
namespace {

class OperandFinder {
  public:
    OperandFinder(const trace::Capture& capture, trace::CallIndex call,
                  const trace::LayoutCorrections& corrections)
        : capture_(capture),
          call_(call),
          launch_(*capture.calls[call].launch),
          corrections_(corrections) {}

    std::vector<Operand> find() {
        const std::vector<trace::Argument> arguments = trace::arguments_of(capture_, call_);
        for (u32 i = 0; i < arguments.size(); ++i) {
            const trace::Argument& argument = arguments[i];
            if (argument.kind == trace::Argument::Kind::bytes) {
                search_struct(i);
            } else if (argument.resource) {
                add({i}, *argument.resource, argument.is_const, true);
            }
        }
        for (const ResourceIndex changed : capture_.calls[call_].changed) {
            if (std::none_of(operands_.begin(), operands_.end(),
                             [&](const Operand& one) { return one.texels == changed; }))
                add({}, changed, false, false);
        }
        return std::move(operands_);
    }

  private:
    void add(Reference reference, ResourceIndex resource, bool is_const, bool is_argument) {
        const trace::RecordedResource& named = capture_.resources[resource];
        const std::optional<ResourceIndex> texels = trace::texels_behind(capture_, resource, call_);
        if (!texels) return;
        const std::optional<ResourceView>& range = named.view.resource_view;
        const int level = named.view.level +
                          (range ? static_cast<int>(std::min<u32>(range->first_level, 31)) : 0);
        std::optional<trace::PictureLayout> layout =
            trace::layout_of(capture_, *texels, level, call_, corrections_);
        if (!layout) return;
        if (const std::optional<TexelLayout> seen = range ? range->texel() : std::nullopt;
            seen && seen->bytes() == layout->texel.bytes())
            layout->texel = trace::texel_as_used(capture_, *texels, *seen);
        reference.resource = resource;
        const std::vector<ResourceIndex>& changed = capture_.calls[call_].changed;
        operands_.push_back({reference, named.kind, *texels,
                             named.is_view() ? std::optional(resource) : std::nullopt,
                             is_const || named.kind == ResourceKind::texture, is_argument,
                             std::count(changed.begin(), changed.end(), *texels) > 0, *layout,
                             level, 0, layout->shape(),
                             trace::moment_of(capture_, *texels, level, call_)});
        find_shape(operands_.back());
    }

    void find_shape(Operand& operand) const {
        const Resource& storage = capture_.resources[operand.texels];
        const View view = operand.object ? capture_.resources[*operand.object].view : View();
        Shape& shape = operand.shape;
        shape.depth = static_cast<int>(std::min<u64>(operand.layout.slices, limits::texture_side));
        if (view.memory) {
            shape.depth = 1;
            shape.geometry =
                view.memory->size.height > 0 ? Geometry::plane : Geometry::linear_memory;
            return;
        }
        if (storage.kind == ResourceKind::memory) {
            shape.geometry = shape.depth > 1 ? Geometry::volume : Geometry::plane;
            return;
        }
        shape.geometry = geometry_of(storage.array);
        const std::optional<ResourceView>& range = view.resource_view;
        if (range && is_layered(shape.geometry) && !is_cube(shape.geometry)) {
            const u64 last = std::min<u64>(range->last_layer, shape.depth - 1);
            operand.first_slice = std::min<u64>(range->first_layer, last);
            shape.depth = static_cast<int>(last - operand.first_slice + 1);
        }
        if (operand.kind != ResourceKind::texture) return;
        const i64 end = std::min<i64>(levels_seen_by(view, storage.array),
                                      range ? range->last_level + i64{1} : storage.array.levels);
        shape.levels =
            static_cast<int>(std::clamp<i64>(end - operand.level, 1, shape.most_levels()));
    }

    bool is_live_object(ResourceIndex index) const {
        const trace::RecordedResource& resource = capture_.resources[index];
        return resource.is_view() && resource.is_alive_at(call_) &&
               capture_.calls[resource.created].process == capture_.calls[call_].process;
    }

    /// Any word of a struct may be a pointer or a handle. The kernel's signature tells later.
    void search_struct(u32 argument) {
        const std::string& bytes = launch_.arguments[argument];
        for (u32 offset = 0; offset + sizeof(u64) <= bytes.size(); offset += sizeof(u64)) {
            u64 word = 0;
            std::memcpy(&word, &bytes[offset], sizeof word);
            for (const Reference& pointer : launch_.references) {
                if (pointer.argument == argument && pointer.at == offset)
                    add(pointer, pointer.resource, false, true);
            }
            for (ResourceIndex index = 0; index < capture_.resources.size(); ++index) {
                if (capture_.resources[index].handle == word && is_live_object(index))
                    add({argument, offset}, index, false, true);
            }
        }
    }

    const trace::Capture& capture_;
    trace::CallIndex call_;
    const trace::RecordedLaunch& launch_;
    const trace::LayoutCorrections& corrections_;
    std::vector<Operand> operands_;
};

}  // namespace

std::vector<Operand> find_operands(const trace::Capture& capture, trace::CallIndex call,
                                   const trace::LayoutCorrections& corrections) {
    return OperandFinder(capture, call, corrections).find();
}

}  // namespace texscope
