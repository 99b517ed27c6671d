#include <fmt/format.h>

#include "compile/backend/elf.h"
#include "debug/symbols/debug_info.h"
#include "instrument/analysis/dataflow.h"

namespace texscope::debug {
namespace {

/// A register is read as the instruction that first sets it means it.
Type type_made_by(const ptx::Instruction& instruction, int bytes) {
    using Kind = Type::Kind;
    if (bytes == 0) return {Kind::boolean, "pred", 1};
    const std::vector<std::string_view> types = instruction.types();
    const std::string name(types.empty() ? "b32" : types[0]);
    const auto size = static_cast<u64>(bytes);
    if (ptx::is_among(name, "f16 f32 f64") && ptx::type_bytes(name) == bytes)
        return {Kind::real, name, size};
    return {
        bytes == 8 ? Kind::word : (name[0] == 's' ? Kind::signed_integer : Kind::unsigned_integer),
        fmt::format("{}{}", name[0], 8 * bytes), size};
}

}  // namespace

DebugInfo describe_as_listing(ptx::Module& module, const std::string& file, std::string& listing) {
    DebugInfo info;
    const std::map<int, std::string> files = std::exchange(module.files, {{0, file}});
    const std::vector<ptx::Location> locations = std::exchange(module.locations, {});
    int line = 0;
    const auto add_line = [&](const std::string& text) { listing += text + "\n", ++line; };
    for (u32 number = 0; number < module.functions.size(); ++number) {
        ptx::Function& function = module.functions[number];
        if (!function.is_defined) continue;
        const std::string name = demangled(function.name);
        add_line(fmt::format("{} {} {{", function.is_kernel ? ".entry" : ".func", name));
        const instrument::Dataflow flow(function);
        Scope scope{none, {number, 0, none}, name.substr(0, name.find('('))};
        int source_line = 0;
        for (u32 i = 0; i < function.body.size(); ++i) {
            ptx::Statement& statement = function.body[i];
            if (statement.kind == ptx::Statement::Kind::label) add_line(statement.text + ":");
            const std::optional<u32> place = std::exchange(statement.location, std::nullopt);
            if (!statement.is_instruction()) continue;
            if (const ptx::Location from = place ? locations[*place] : ptx::Location();
                from.line > 0 && files.contains(from.file) &&
                std::exchange(source_line, from.line) != from.line)
                add_line(fmt::format("    // {}:{}",
                                     files.at(from.file).substr(files.at(from.file).rfind('/') + 1),
                                     from.line));
            add_line("    " + to_string(statement.instruction));
            statement.location = module.locations.size();
            module.locations.push_back({0, line});
            for (const std::string& written : statement.instruction.written_names()) {
                const ptx::Variable* const declared = flow.declaration(written);
                if (declared == nullptr || declared->space != "reg" ||
                    flow.definitions(written)[0] != i)
                    continue;
                const Type& type = info.types.emplace_back(
                    type_made_by(statement.instruction, flow.register_bytes(written)));
                scope.variables.push_back(static_cast<u32>(info.variables.size()));
                info.variables.push_back(
                    {.name = written,
                     .type = static_cast<u32>(info.types.size() - 1),
                     .registers = {{scope.where, written, 0, static_cast<u32>(type.bytes)}}});
            }
        }
        add_line("}");
        info.scopes.push_back(std::move(scope));
    }
    return info;
}

}  // namespace texscope::debug
