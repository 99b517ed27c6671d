#include <fmt/format.h>

#include <algorithm>

#include "export/host_code.h"
#include "export/literals.h"
#include "pipeline/plan/arguments.h"
#include "pipeline/plan/plan_setup.h"
#include "pipeline/plan/values.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;

constexpr TexelLayout plain_byte{Numeric::uint, 1, 1};

/// The C++ expression for each channel of a value that changes from step to step.
std::vector<std::string> changing_channels(Role role) {
    switch (role) {
        case Role::frame: return {"step_number"};
        case Role::time: return {fmt::format("step_number / {:.1f}", steps_per_second)};
        case Role::mouse: return {"mouse.x", "mouse.y", "mouse.pressed"};
        case Role::mouse_x: return {"mouse.x"};
        case Role::mouse_y: return {"mouse.y"};
        default: return {};
    }
}

bool is_half(TexelLayout element) {
    return element.numeric == Numeric::floating && element.channel_bytes == 2;
}

/// texscope rounds down and saturates, whereas a plain cast would truncate and wrap.
std::string converted(std::string value, TexelLayout element) {
    if (is_half(element)) return fmt::format("__half(float({}))", value);
    if (element.numeric != Numeric::floating) {
        if (value != "step_number") value = fmt::format("std::floor({})", value);
        if (element.numeric == Numeric::uint && contains(value, "mouse"))
            value = fmt::format("std::fmax({}, 0)", value);
        if (element.channel_bytes < 4)
            value = fmt::format("std::fmin({}, {})", value, channel_bits(element, 1e10));
    }
    return fmt::format("{}({})", channel_type(element), value);
}

std::size_t bytes_of_parameter(const Parameter& parameter) {
    return parameter.kind == Kind::value ? parameter.count * parameter.element->bytes()
                                         : sizeof(u64);
}

class SlotWriter {
  public:
    SlotWriter(HostCode& code, const ExportedPass& pass, const PassMemory& memory, std::size_t slot)
        : code_(code),
          pass_(pass),
          memory_(memory),
          parameters_(pass.signature().parameters),
          initial_(pass.signature().slots[slot].initial) {
        for (std::size_t i = 0; i < parameters_.size(); ++i) {
            if (parameters_[i].slot != slot) continue;
            outer_ = parameters_[i].name.substr(0, parameters_[i].name.find_first_of(".["));
            if (pass.plan.bindings[i].role != Role::none) bound_.push_back(i);
        }
    }

    SlotCode write(std::set<std::string>& locals) && {
        slot_.name = fresh_identifier(outer_, locals);
        if (bound_.empty()) {
            slot_.lines = {definition(plain_byte, slot_.name, initial_)};
        } else if (bound_.size() == 1 &&
                   bytes_of_parameter(parameters_[bound_[0]]) == initial_.size()) {
            slot_.lines = {declaration(bound_[0], slot_.name)};
        } else if (has_natural_layout()) {
            write_struct();
        } else {
            write_bytes(locals);
        }
        return std::move(slot_);
    }

  private:
    /// As opposed to a union or a packed struct.
    bool has_natural_layout() const {
        std::size_t end = 0;
        for (const std::size_t index : bound_) {
            const Parameter& parameter = parameters_[index];
            const std::size_t alignment =
                parameter.kind == Kind::value ? parameter.element->channel_bytes : sizeof(u64);
            if (parameter.offset < end || parameter.offset % alignment != 0) return false;
            end = parameter.offset + bytes_of_parameter(parameter);
        }
        return true;
    }

    void write_struct() {
        std::set<std::string> members = code_.taken;
        std::size_t end = 0;
        const auto pad_to = [&](std::size_t offset) {
            if (offset <= end) return;
            const std::string name = fresh_identifier(fmt::format("padding{}", end), members);
            slot_.lines.push_back(
                "    " + definition(plain_byte, name, initial_.subspan(end, offset - end)));
        };
        slot_.lines.emplace_back("struct {");
        for (const std::size_t index : bound_) {
            const Parameter& parameter = parameters_[index];
            pad_to(parameter.offset);
            const std::string name = fresh_identifier(
                parameter.name.substr(std::min(outer_.size() + 1, parameter.name.size())), members);
            slot_.lines.push_back("    " + declaration(index, name));
            end = parameter.offset + bytes_of_parameter(parameter);
        }
        pad_to(initial_.size());
        slot_.lines.push_back(fmt::format("}} {};", slot_.name));
    }

    void write_bytes(std::set<std::string>& locals) {
        slot_.lines = {definition(plain_byte, slot_.name, initial_, true)};
        // Where members overlap, a run lets a handle or a pointer win over a number.
        std::stable_partition(bound_.begin(), bound_.end(), [&](std::size_t index) {
            return parameters_[index].kind == Kind::value;
        });
        for (const std::size_t index : bound_) {
            const std::string name = fresh_identifier(parameters_[index].name, locals);
            slot_.lines.push_back(declaration(index, name));
            slot_.lines.push_back(fmt::format("std::memcpy({0} + {1}, &{2}, sizeof {2});",
                                              slot_.name, parameters_[index].offset, name));
        }
    }

    std::string declaration(std::size_t index, const std::string& name) {
        const Parameter& parameter = parameters_[index];
        if (parameter.kind == Kind::value) return value_declaration(index, name);
        slot_.changes = true;
        const auto& types = code_.blanks.values;
        if (parameter.kind == Kind::pointer)
            return fmt::format("{} {} = {};", types.at("POINTER"), name, memory_.buffers.at(index));
        const std::string& key = pass_.plan.bindings[index].texture;
        if (parameter.kind == Kind::surface) {
            code_.blanks.conditions["surfaces"] = true;
            return fmt::format("{} {} = surface_object({});", types.at("SURFACE_OBJECT"), name,
                               code_.texture(key));
        }
        return fmt::format(
            "{} {} = texture_object({}, {});", types.at("TEXTURE_OBJECT"), name, code_.texture(key),
            sampler_function(code_, code_.setup.texture(key).shape, sampler_of(parameter)));
    }

    const Sampler& sampler_of(const Parameter& parameter) const {
        const Setup& model = pass_.model;
        return model.resources[reference_of(model.launches[0], parameter)->resource].view.sampler;
    }

    std::string value_declaration(std::size_t index, const std::string& name) {
        const Parameter& parameter = parameters_[index];
        const TexelLayout element = *parameter.element;
        std::vector<std::string> channels = changing_channels(pass_.plan.bindings[index].role);
        if (channels.empty()) {
            std::vector<u8> bytes(bytes_of_parameter(parameter));
            pack_numbers(numbers_for(pass_.plan, pass_.signature(), index, {}), element,
                         bytes.data());
            return definition(element, name, bytes);
        }
        slot_.changes = true;
        code_.blanks.conditions["mouse"] |= channels[0].starts_with("mouse");
        code_.blanks.conditions["halves"] |= is_half(element);
        channels.resize(std::min(channels.size(), parameter.numbers()));
        for (std::string& channel : channels) channel = converted(channel, element);
        const std::string type = is_half(element) ? "__half" : channel_type(element);
        if (parameter.numbers() == 1) return fmt::format("{} {} = {};", type, name, channels[0]);
        return fmt::format("{} {}[{}] = {{{}}};", type, name, parameter.numbers(),
                           fmt::join(channels, ", "));
    }

    HostCode& code_;
    const ExportedPass& pass_;
    const PassMemory& memory_;
    const std::vector<Parameter>& parameters_;
    std::span<const u8> initial_;
    std::string outer_;               // the name of the argument or the variable
    std::vector<std::size_t> bound_;  // the parameters in it that get something
    SlotCode slot_;
};

}  // namespace

SlotCode describe_slot(HostCode& code, const ExportedPass& pass, const PassMemory& memory,
                       std::size_t slot, std::set<std::string>& locals) {
    return SlotWriter(code, pass, memory, slot).write(locals);
}

}  // namespace texscope
