#include <fmt/format.h>

#include "core/error.h"
#include "export/host_code.h"
#include "export/literals.h"
#include "pipeline/plan/arguments.h"
#include "pipeline/plan/values.h"

namespace texscope {
namespace {

// Zeroed padding, so that reading past a short table gives zeros, as it does in texscope.
constexpr std::size_t table_room_bytes = 64 << 10;

std::vector<u8> table_bytes(const ExportedPass& pass, std::size_t index) {
    const TexelLayout element = *pass.signature().parameters[index].element;
    const std::vector<double>& numbers = pass.plan.bindings[index].numbers;
    std::vector<u8> bytes(numbers.size() * element.channel_bytes);
    pack_numbers(numbers, element, bytes.data());
    return bytes;
}

/// In a run, what one pass writes to a table is seen by the passes of its file that have a table of
/// that name and size. Returns the first pass whose memory this one can therefore use.
const ExportedPass& table_owner(const ExportSetup& setup, const ExportedPass& pass,
                                std::size_t index) {
    const Parameter& own = pass.signature().parameters[index];
    if (own.is_const) return pass;
    const std::vector<u8> bytes = table_bytes(pass, index);
    const auto assigns = [&](const ExportedPass& one) {
        return one.signature().usage.assigned_pointers.contains(std::string(own.own_name()));
    };
    for (const ExportedPass* other : setup.enabled_passes()) {
        if (other == &pass) break;
        const std::vector<Parameter>& parameters = other->signature().parameters;
        const auto namesake = std::ranges::find(parameters, own.name, &Parameter::name);
        const std::size_t at = namesake - parameters.begin();
        if (other->chosen.kernel.source != pass.chosen.kernel.source ||
            namesake == parameters.end() || namesake->is_const ||
            other->plan.bindings[at].role != Role::table)
            continue;
        const std::vector<u8> others = table_bytes(*other, at);
        if (others == bytes) return *other;
        if (others.size() == bytes.size() && (assigns(pass) || assigns(*other)))
            throw UsageError(fmt::format(
                "cannot export the table '{}': {} and {} share it once it is written, but start it "
                "with different values; give them the same, or rename one",
                own.name, other->chosen.title(), pass.chosen.title()));
    }
    return pass;
}

std::string add_buffer(HostCode& code, const std::string& wanted_name, const std::string& size) {
    std::string name = fresh_identifier(wanted_name, code.taken);
    code.blanks.values["BUFFERS"] +=
        fmt::format("{} {};\n", code.blanks.values.at("POINTER"), name);
    code.add_line("SET_UP", fmt::format("{} = allocate_zeros({});", name, size));
    return name;
}

std::string table_buffer(HostCode& code, const ExportedPass& pass, std::size_t index) {
    const Parameter& parameter = pass.signature().parameters[index];
    std::string& name = code.buffers[fmt::format(
        "table {} {}", table_owner(code.setup, pass, index).name, parameter.name)];
    if (!name.empty()) return name;
    const std::vector<u8> bytes = table_bytes(pass, index);
    name = add_buffer(
        code, "table_" + parameter.name,
        fmt::format("{} + {} /* room to read past its end */", bytes.size(), table_room_bytes));
    if (bytes.empty()) return name;
    code.add_line("SET_UP", "static const " +
                                definition(*parameter.element, "values_of_" + name, bytes, true));
    code.add_line("SET_UP",
                  fmt::format("CUDA({0}({1}, values_of_{1}, {2}{3}));",
                              code.is_runtime() ? "cudaMemcpy" : "cuMemcpyHtoD", name, bytes.size(),
                              code.is_runtime() ? ", cudaMemcpyHostToDevice" : ""));
    return name;
}

void add_once(std::vector<std::string>& statements, std::string statement) {
    if (std::ranges::count(statements, statement) == 0) statements.push_back(std::move(statement));
}

/// A texture as packed rows: copied out before the launch, and back if the kernel writes them.
std::string rows_buffer(HostCode& code, const ExportedPass& pass, std::size_t index,
                        PassMemory& memory) {
    const std::string& key = pass.plan.bindings[index].texture;
    const Shape& shape = code.setup.texture(key).shape;
    const Format& format = *shape.format;
    const std::size_t texel_bytes = pointer_texel_bytes(
        parameter_for(pass.plan, pass.signature(), key, Parameter::Kind::pointer), format);
    const bool rgb = std::cmp_not_equal(texel_bytes, format.texel_bytes());
    code.blanks.conditions["rgb"] |= rgb;
    const std::string wanted_name = (rgb ? "rgb_of_" : "rows_of_") + code.identifiers.at(key);
    std::string& name = code.buffers[wanted_name];
    if (name.empty())
        name = add_buffer(code, wanted_name,
                          std::to_string(shape.bytes() / format.texel_bytes() * texel_bytes));
    const std::string call = fmt::format("{}({}, {}{}", rgb ? "_rgb" : "", code.texture(key),
                                         rgb || code.is_runtime() ? "" : "nullptr, ", name);
    add_once(memory.before_launch, fmt::format("download{});", call));
    if (writes_through(pass, index)) {
        const std::string opaque =
            rgb ? fmt::format(", {:#x}", channel_bits(format.layout, format.white())) : "";
        add_once(memory.after_launch, fmt::format("upload{}{});", call, opaque));
    }
    return name;
}

}  // namespace

PassMemory describe_memory(HostCode& code, const ExportedPass& pass) {
    PassMemory memory;
    for (std::size_t i = 0; i < pass.plan.bindings.size(); ++i) {
        const Role role = pass.plan.bindings[i].role;
        if (pass.signature().parameters[i].kind != Parameter::Kind::pointer || role == Role::none)
            continue;
        memory.buffers[i] =
            role == Role::table ? table_buffer(code, pass, i) : rows_buffer(code, pass, i, memory);
    }
    return memory;
}

}  // namespace texscope
