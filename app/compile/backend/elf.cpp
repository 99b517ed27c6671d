#include "compile/backend/elf.h"

#include <cxxabi.h>
#include <gelf.h>

#include <memory>

#include "compile/parse/declarations.h"
#include "core/error.h"
#include "core/text.h"

namespace texscope {
namespace {

constexpr unsigned cuda_entry_flag = 0x10;

[[noreturn]] void fail_malformed() {
    throw SystemError(std::string("the compiler made a malformed module: ") + elf_errmsg(-1));
}

/// Whether the section holds writable variables, as opposed to constants or loader data.
bool holds_variables(std::string_view section) {
    return is_one_of(section, ".nv.global .nv.global.init");
}

}  // namespace

std::string demangled(const std::string& name) {
    const std::unique_ptr<char, void (*)(void*)> text(
        name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
        std::free);
    return text ? text.get() : name;
}

std::vector<Symbol> read_symbols(std::string_view binary) {
    // libelf may write to the image that it is given.
    std::string copy(binary);
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(copy.data(), copy.size()), elf_end);
    GElf_Ehdr header;
    std::size_t section_names = 0;
    if (gelf_getehdr(elf.get(), &header) == nullptr ||
        elf_getshdrstrndx(elf.get(), &section_names) != 0)
        fail_malformed();
    const auto text = [&](std::size_t table, std::size_t offset) {
        const char* const found = elf_strptr(elf.get(), table, offset);
        return std::string(found != nullptr ? found : "");
    };
    std::vector<Symbol> symbols;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
        GElf_Shdr table;
        if (gelf_getshdr(section, &table) == nullptr || table.sh_type != SHT_SYMTAB) continue;
        Elf_Data* const entries = elf_getdata(section, nullptr);
        GElf_Sym entry;
        for (int index = 0; gelf_getsym(entries, index, &entry) != nullptr; ++index) {
            const bool is_kernel = header.e_machine == EM_CUDA &&
                                   GELF_ST_TYPE(entry.st_info) == STT_FUNC &&
                                   (entry.st_other & cuda_entry_flag) != 0;
            const bool is_variable = GELF_ST_TYPE(entry.st_info) == STT_OBJECT;
            GElf_Shdr home;
            if ((!is_kernel && !is_variable) || entry.st_shndx == SHN_UNDEF ||
                gelf_getshdr(elf_getscn(elf.get(), entry.st_shndx), &home) == nullptr)
                continue;
            const std::string name = text(table.sh_link, entry.st_name);
            Symbol& symbol = symbols.emplace_back(
                Symbol{name, demangled(name), is_kernel, entry.st_value, entry.st_size});
            symbol.is_writable = is_variable && holds_variables(text(section_names, home.sh_name));
            if (is_variable && home.sh_type == SHT_PROGBITS)
                symbol.contents = binary.substr(
                    std::min<u64>(home.sh_offset + entry.st_value - home.sh_addr, binary.size()),
                    entry.st_size);
        }
    }
    return symbols;
}

bool Symbol::is_users_variable() const {
    // nvlink puts a prefix before the names of internal variables.
    const bool is_ours = (readable.starts_with("texscope") || name.starts_with("_ZN8texscope") ||
                          readable.find("::texscope::") != std::string::npos) &&
                         !readable.starts_with(unnamed_namespace);
    return !is_kernel && size > 0 && !is_ours && !name.starts_with('$') &&
           !name.starts_with("__unnamed_") && !name.starts_with("_$_");
}

}  // namespace texscope
