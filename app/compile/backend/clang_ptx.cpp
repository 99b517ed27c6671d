#include "compile/backend/clang_ptx.h"

#include <sstream>

#include <utility>
#include "core/accesses.h"
#include "core/image/format.h"

namespace texscope {
namespace {

constexpr std::string_view access_mark = " .pragma \"texscope ";

/// texscope/clang/textures.h puts `.pragma "texscope NAME TYPE"` before each access.
u32 locate_in_header(ptx::Module& module, const ptx::Statement& pragma) {
    std::string name;
    u32 packed = 0;
    std::istringstream(pragma.text.substr(access_mark.size())) >> name >> packed;
    const TexelLayout type = unpack_type(packed);
    const std::string function = fmt::format(
        "{}<{}>()", name, cuda_type_name(type.numeric, type.channels, type.channel_bytes));
    module.strings[function] = function;
    module.files[0] = "/texscope.cuh";
    module.locations.push_back({0, 0, function, pragma.location});
    return static_cast<u32>(module.locations.size() - 1);
}

/// nvcc converts to 32 bits and keeps the low ones. Clang asks for 16, at which PTX saturates.
bool converts_to_short(const ptx::Instruction& instruction) {
    const std::vector<std::string_view> types = instruction.types();
    return instruction.is("cvt") && instruction.modifiers.size() == 3 && types.size() == 2 &&
           instruction.operands.size() == 2 && ptx::is_among(types[0], "u16 s16") &&
           ptx::is_among(types[1], "f32 f64");
}

}  // namespace

void adapt_clang_ptx(ptx::Module& module) {
    for (ptx::Function& function : module.functions) {
        std::vector<ptx::Statement> body;
        std::optional<u32> of_access;
        for (ptx::Statement& statement : function.body) {
            if (statement.text.starts_with(access_mark)) {
                of_access = locate_in_header(module, statement);
                continue;
            }
            if (of_access && statement.is("tex tld4 suld sust"))
                statement.location = std::exchange(of_access, std::nullopt);
            if (converts_to_short(statement.instruction)) {
                const ptx::Operand word{ptx::Operand::Kind::name,
                                        fmt::format("%texscope_word{}", body.size())};
                body.push_back({ptx::Statement::Kind::declaration,
                                {},
                                {".reg .b32", "reg", "b32", word.text}});
                body.back().declared.bytes = 4;
                ptx::Instruction& wide = body.emplace_back(statement).instruction;
                wide.modifiers[1] = wide.modifiers[1] == "u16" ? "u32" : "s32";
                wide.operands[0] = word;
                statement.instruction.modifiers = {"u16", "u32"};
                statement.instruction.operands[1] = word;
            }
            body.push_back(std::move(statement));
        }
        function.body = std::move(body);
    }
}

}  // namespace texscope
