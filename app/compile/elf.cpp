#include "compile/elf.h"

#include <cxxabi.h>
#include <elf.h>

#include <cstring>
#include <memory>

#include "core/error.h"

namespace texscope {
namespace {

constexpr unsigned cuda_entry_flag = 0x10;

std::string_view part(std::string_view elf, u64 offset, u64 size) {
    if (offset > elf.size() || size > elf.size() - offset)
        throw SystemError("the compiler made a malformed module");
    return elf.substr(offset, size);
}

template <class T>
T read_at(std::string_view elf, u64 offset) {
    T value;
    std::memcpy(&value, part(elf, offset, sizeof value).data(), sizeof value);
    return value;
}

std::string demangled(const std::string& name) {
    const std::unique_ptr<char, void (*)(void*)> text(
        name.starts_with("_Z") ? abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr)
                               : nullptr,
        std::free);
    return text ? text.get() : name;
}

}  // namespace

std::vector<Symbol> read_symbols(std::string_view elf) {
    const auto header = read_at<Elf64_Ehdr>(elf, 0);
    const auto section = [&](u64 index) {
        return read_at<Elf64_Shdr>(elf, header.e_shoff + index * header.e_shentsize);
    };
    std::vector<Symbol> symbols;
    for (u64 index = 0; index < header.e_shnum; ++index) {
        const Elf64_Shdr table = section(index);
        if (table.sh_type != SHT_SYMTAB) continue;
        const std::string_view names =
            part(elf, section(table.sh_link).sh_offset, section(table.sh_link).sh_size);
        for (u64 offset = 0; offset < table.sh_size; offset += sizeof(Elf64_Sym)) {
            const auto entry = read_at<Elf64_Sym>(elf, table.sh_offset + offset);
            const bool is_kernel = header.e_machine == EM_CUDA &&
                                   ELF64_ST_TYPE(entry.st_info) == STT_FUNC &&
                                   (entry.st_other & cuda_entry_flag) != 0;
            const bool is_variable = ELF64_ST_TYPE(entry.st_info) == STT_OBJECT;
            if ((!is_kernel && !is_variable) || entry.st_shndx == SHN_UNDEF ||
                entry.st_shndx >= header.e_shnum)
                continue;
            const std::string_view rest =
                names.substr(std::min<std::size_t>(entry.st_name, names.size()));
            const std::string name(rest.substr(0, rest.find('\0')));
            symbols.push_back(
                {name, demangled(name), is_kernel, entry.st_value, entry.st_size, {}});
            const Elf64_Shdr home = section(entry.st_shndx);
            if (is_variable && home.sh_type == SHT_PROGBITS) {
                symbols.back().contents =
                    part(elf, home.sh_offset + entry.st_value - home.sh_addr, entry.st_size);
            }
        }
    }
    return symbols;
}

}  // namespace texscope
