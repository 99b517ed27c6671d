#include "replay/replay_operands.h"

#include <algorithm>
#include <cstring>

#include "trace/capture/arguments.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;
using trace::ResourceIndex;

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
        for (std::size_t i = 0; i < arguments.size(); ++i) {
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
    void add(RecordedReference reference, ResourceIndex resource, bool is_const, bool is_argument) {
        const trace::Resource& named = capture_.resources[resource];
        const std::optional<ResourceIndex> texels = trace::texels_behind(capture_, resource, call_);
        if (!texels) return;
        const int level = named.is_object() ? named.object.level : 0;
        const auto layout = trace::layout_of(capture_, *texels, level, call_, corrections_);
        if (!layout) return;
        if (named.kind == trace::ResourceKind::texture) reference.kind = Kind::texture;
        if (named.kind == trace::ResourceKind::surface) reference.kind = Kind::surface;
        reference.pitch = layout->pitch;
        reference.row_bytes = layout->row_bytes();
        reference.texel = layout->texel;
        const std::vector<ResourceIndex>& changed = capture_.calls[call_].changed;
        operands_.push_back({reference, *texels,
                             named.is_object() ? std::optional(resource) : std::nullopt,
                             is_const || reference.kind == Kind::texture, is_argument,
                             std::count(changed.begin(), changed.end(), *texels) > 0, *layout,
                             trace::moment_of(capture_, *texels, level, call_)});
    }

    bool is_live_object(ResourceIndex index) const {
        const trace::Resource& resource = capture_.resources[index];
        return resource.is_object() && resource.is_alive_at(call_) &&
               capture_.calls[resource.created].process == capture_.calls[call_].process;
    }

    /// Any word of a struct may be a pointer or a handle. The kernel's signature tells later.
    void search_struct(std::size_t argument) {
        const std::string& bytes = launch_.arguments[argument];
        for (std::size_t offset = 0; offset + sizeof(u64) <= bytes.size(); offset += sizeof(u64)) {
            u64 word = 0;
            std::memcpy(&word, &bytes[offset], sizeof word);
            for (const trace::PointerArgument& pointer : launch_.pointers) {
                if (pointer.argument == argument &&
                    capture_.resources[pointer.memory].handle + pointer.offset == word)
                    add({argument, offset}, pointer.memory, false, true);
            }
            for (ResourceIndex index = 0; index < capture_.resources.size(); ++index) {
                if (capture_.resources[index].handle == word && is_live_object(index))
                    add({argument, offset}, index, false, true);
            }
        }
    }

    const trace::Capture& capture_;
    trace::CallIndex call_;
    const trace::Launch& launch_;
    const trace::LayoutCorrections& corrections_;
    std::vector<Operand> operands_;
};

}  // namespace

std::vector<Operand> find_operands(const trace::Capture& capture, trace::CallIndex call,
                                   const trace::LayoutCorrections& corrections) {
    return OperandFinder(capture, call, corrections).find();
}

}  // namespace texscope
