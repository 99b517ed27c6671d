#include <fmt/format.h>

#include <algorithm>

#include "core/error.h"
#include "export/host_code.h"
#include "export/kernel_source.h"
#include "export/literals.h"
#include "pipeline/plan/arguments.h"
#include "pipeline/plan/values.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;

// Zeroed padding, so that reading past a short table gives zeros, as it does in texscope.
constexpr std::size_t table_slack_bytes = 64 << 10;
constexpr int default_shared_limit = 48 << 10;
constexpr TexelLayout plain_byte{Numeric::uint, 1, 1};

/// The C++ expression for each channel of a value that changes from step to step.
std::vector<std::string> changing_channels(Role role) {
    switch (role) {
        case Role::frame: return {"step"};
        case Role::time: return {fmt::format("step / {:.1f}", steps_per_second)};
        case Role::mouse: return {"mouse.x", "mouse.y", "mouse.pressed"};
        case Role::mouse_x: return {"mouse.x"};
        case Role::mouse_y: return {"mouse.y"};
        default: return {};
    }
}

class LaunchWriter {
  public:
    LaunchWriter(const ExportSetup& setup, CudaApi api, Blanks& blanks)
        : setup_(setup),
          signature_(setup.signature()),
          runtime_(api != CudaApi::driver),
          blanks_(blanks),
          textures_(texture_identifiers(setup)) {}

    void write() {
        for (const char* name : {"MEMBERS", "SET_UP", "BEFORE_LAUNCH", "AFTER_LAUNCH"})
            blanks_.values[name] = "";
        blanks_.conditions.insert({{"mouse", false}, {"rgb", false}});
        std::vector<std::string> arguments;
        for (std::size_t slot = 0; slot < signature_.argument_count; ++slot)
            arguments.push_back("&" + write_slot(slot));
        if (arguments.empty()) arguments.emplace_back("nullptr");
        const std::vector<std::size_t> variables = bound_variables(setup_);
        for (std::size_t i = 0; i < variables.size(); ++i) write_variable(variables[i], i);
        if (const u32 shared = setup_.plan.launch.shared_bytes; shared > default_shared_limit) {
            add("SET_UP", fmt::format("CUDA({}, {}));",
                                      runtime_ ? "cudaFuncSetAttribute(exported_kernel, "
                                                 "cudaFuncAttributeMaxDynamicSharedMemorySize"
                                               : "cuFuncSetAttribute(kernel, "
                                                 "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES",
                                      shared));
        }
        blanks_.values["ARGUMENTS"] = wrapped_list(arguments);
        blanks_.values["BUFFER_NAMES"] = fmt::format("{}", fmt::join(buffers_, ", "));
        blanks_.conditions["buffers"] = !buffers_.empty();
        blanks_.conditions["variables"] = !variables.empty();
    }

  private:
    static std::string wrapped_list(const std::vector<std::string>& items) {
        std::string text;
        for (std::size_t i = 0; i < items.size(); ++i) {
            if (i > 0) text += i % 3 == 0 ? ",\n" + std::string(25, ' ') : ", ";
            text += items[i];
        }
        return text;
    }

    void add(const std::string& blank, std::string_view line) {
        blanks_.values[blank] += fmt::format("    {}\n", line);
    }

    void write_variable(std::size_t slot, std::size_t number) {
        const std::size_t before = blanks_.values["BEFORE_LAUNCH"].size();
        const std::string member = write_slot(slot);
        const bool changes = blanks_.values["BEFORE_LAUNCH"].size() != before;
        const StorageSlot& storage = signature_.slots[slot];
        add(changes ? "BEFORE_LAUNCH" : "SET_UP",
            fmt::format("set_variable({}, &{}, {});",
                        runtime_
                            ? std::to_string(number)
                            : string_literal(variable_symbol(setup_.program(), storage.variable)),
                        member, storage.initial.size()));
    }

    std::size_t bytes_of_parameter(std::size_t index) const {
        const Parameter& parameter = signature_.parameters[index];
        return parameter.kind == Kind::value ? parameter.count * parameter.element->bytes()
                                             : sizeof(u64);
    }

    /// Declares the member of Parameters for one argument or variable, and returns its full name.
    std::string write_slot(std::size_t slot) {
        const std::span<const u8> initial = signature_.slots[slot].initial;
        std::string outer;
        std::vector<std::size_t> bound;
        for (std::size_t i = 0; i < signature_.parameters.size(); ++i) {
            const Parameter& parameter = signature_.parameters[i];
            if (parameter.slot != slot) continue;
            outer = parameter.name.substr(0, parameter.name.find_first_of(".["));
            if (setup_.plan.bindings[i].role != Role::none) bound.push_back(i);
        }
        const std::string name = fresh_identifier(outer, members_);
        std::string path = "parameters." + name;
        if (bound.empty()) {
            add("MEMBERS", definition(plain_byte, name, initial));
        } else if (bound.size() == 1 && bytes_of_parameter(bound[0]) == initial.size()) {
            add("MEMBERS", member(bound[0], name, path));
        } else {
            write_record(bound, initial, outer.size() + 1, name);
        }
        return path;
    }

    void write_record(const std::vector<std::size_t>& bound, std::span<const u8> initial,
                      std::size_t prefix, const std::string& name) {
        std::set<std::string> taken;
        std::size_t end = 0;
        const auto pad_to = [&](std::size_t offset) {
            if (offset <= end) return;
            add("MEMBERS",
                "    " + definition(plain_byte,
                                    fresh_identifier(fmt::format("padding{}", end), taken),
                                    initial.subspan(end, offset - end)));
        };
        add("MEMBERS", "struct {");
        for (const std::size_t index : bound) {
            const Parameter& parameter = signature_.parameters[index];
            const std::size_t alignment =
                parameter.kind == Kind::value ? parameter.element->channel_bytes : sizeof(u64);
            if (parameter.offset < end || parameter.offset % alignment != 0)
                throw UsageError(fmt::format(
                    "cannot export '{}': it is in a union or a packed struct", parameter.name));
            pad_to(parameter.offset);
            const std::string inner = fresh_identifier(
                parameter.name.substr(std::min(prefix, parameter.name.size())), taken);
            add("MEMBERS",
                "    " + member(index, inner, fmt::format("parameters.{}.{}", name, inner)));
            end = parameter.offset + bytes_of_parameter(index);
        }
        pad_to(initial.size());
        add("MEMBERS", fmt::format("}} {};", name));
    }

    /// Returns the member's declaration. A value that changes is also assigned before each launch.
    std::string member(std::size_t index, const std::string& name, const std::string& path) {
        const Parameter& parameter = signature_.parameters[index];
        const Binding& binding = setup_.plan.bindings[index];
        if (parameter.kind == Kind::value) return value_member(index, name, path);
        std::string type = "POINTER";
        std::string source;
        if (parameter.kind == Kind::pointer) {
            source =
                binding.role == Role::table ? table(parameter, binding) : rows(parameter, binding);
        } else {
            const bool fetches = parameter.kind == Kind::texture;
            type = fetches ? "TEXTURE_OBJECT" : "SURFACE_OBJECT";
            source = fmt::format("textures[{}].{}", textures_.at(binding.texture),
                                 fetches ? "texture" : "surface");
        }
        add("BEFORE_LAUNCH", fmt::format("{} = {};", path, source));
        return fmt::format("{} {} = {{}};", blanks_.values.at(type), name);
    }

    std::string value_member(std::size_t index, const std::string& name, const std::string& path) {
        const Parameter& parameter = signature_.parameters[index];
        const TexelLayout element = *parameter.element;
        const std::vector<std::string> channels =
            changing_channels(setup_.plan.bindings[index].role);
        const bool is_real = element.numeric == Numeric::floating;
        if (!channels.empty() && is_real && element.channel_bytes == 2)
            throw UsageError(fmt::format("cannot export '{}': a half that changes with each step",
                                         parameter.name));
        for (std::size_t c = 0; c < std::min(channels.size(), parameter.numbers()); ++c) {
            std::string value = channels[c];
            blanks_.conditions["mouse"] |= value.starts_with("mouse");
            // texscope rounds down and saturates, whereas a plain cast would truncate and wrap.
            if (!is_real && value != "step") value = fmt::format("std::floor({})", value);
            if (element.numeric == Numeric::uint && contains(value, "mouse"))
                value = fmt::format("std::fmax({}, 0)", value);
            if (!is_real && element.channel_bytes < 4) {
                value = fmt::format("std::fmin({}, {})", value, channel_bits(element, 1e10));
            }
            add("BEFORE_LAUNCH", fmt::format("{}{} = {}({});", path,
                                             parameter.numbers() > 1 ? fmt::format("[{}]", c) : "",
                                             channel_type(element), value));
        }
        std::vector<u8> bytes(bytes_of_parameter(index));
        pack_numbers(numbers_for(setup_.plan, signature_, index, {}), element, bytes.data());
        return definition(element, name, bytes);
    }

    std::string table(const Parameter& parameter, const Binding& binding) {
        std::string name = fresh_identifier("table_" + parameter.name, buffers_);
        std::vector<u8> bytes(binding.numbers.size() * parameter.element->channel_bytes);
        pack_numbers(binding.numbers, *parameter.element, bytes.data());
        add("SET_UP",
            fmt::format("{} = allocate_zeros({} + {});  // with room to read past its end", name,
                        bytes.size(), table_slack_bytes));
        if (bytes.empty()) return name;
        add("SET_UP",
            "static const " + definition(*parameter.element, "values_of_" + name, bytes, true));
        add("SET_UP", fmt::format("CUDA({0}({1}, values_of_{1}, {2}{3}));",
                                  runtime_ ? "cudaMemcpy" : "cuMemcpyHtoD", name, bytes.size(),
                                  runtime_ ? ", cudaMemcpyHostToDevice" : ""));
        return name;
    }

    /// A texture as packed rows: copied out before the launch, and back if the kernel writes them.
    std::string rows(const Parameter& parameter, const Binding& binding) {
        const std::string texture = fmt::format("textures[{}]", textures_.at(binding.texture));
        std::string name = "rows_of_" + textures_.at(binding.texture);
        const Shape& shape =
            std::find_if(setup_.textures.begin(), setup_.textures.end(),
                         [&](const ExportedTexture& one) { return one.key == binding.texture; })
                ->shape;
        const Format& format = *shape.format;
        const std::size_t texel_bytes = pointer_texel_bytes(
            parameter_for(setup_.plan, signature_, binding.texture, Kind::pointer), format);
        const bool rgb = texel_bytes * shape.size.area() != shape.bytes();
        blanks_.conditions["rgb"] |= rgb;
        const std::string target = fmt::format("{}({}, {}{}", rgb ? "_rgb" : "", texture,
                                               rgb || runtime_ ? "" : "nullptr, ", name);
        if (buffers_.insert(name).second) {
            add("SET_UP",
                fmt::format("{} = allocate_zeros({});", name, shape.size.area() * texel_bytes));
            add("BEFORE_LAUNCH", fmt::format("download{});", target));
        }
        const bool is_source = binding.role == Role::input || binding.role == Role::file;
        const bool writes =
            !parameter.is_const && (!is_source || signature_.usage.assigned_pointers.contains(
                                                      std::string(parameter.own_name())));
        if (writes && written_.insert(name).second) {
            add("AFTER_LAUNCH",
                fmt::format(
                    "upload{}{});", target,
                    rgb ? fmt::format(", {:#x}", channel_bits(format.layout, format.white()))
                        : ""));
        }
        return name;
    }

    const ExportSetup& setup_;
    const Signature& signature_;
    bool runtime_;
    Blanks& blanks_;
    std::map<std::string, std::string> textures_;
    std::set<std::string> members_{"Parameters"};
    std::set<std::string> buffers_;
    std::set<std::string> written_;
};

}  // namespace

void describe_launch(const ExportSetup& setup, CudaApi api, Blanks& blanks) {
    const LaunchShape& launch = setup.plan.launch;
    blanks.values["GRID"] = fmt::format("{}, {}, {}", launch.grid.x, launch.grid.y, launch.grid.z);
    blanks.values["BLOCK"] =
        fmt::format("{}, {}, {}", launch.block.x, launch.block.y, launch.block.z);
    blanks.values["SHARED"] = std::to_string(launch.shared_bytes);
    blanks.conditions["swaps"] = setup.swaps;
    blanks.conditions["in_place"] = setup.plan.works_in_place();
    LaunchWriter(setup, api, blanks).write();
}

}  // namespace texscope
