#include "debug/symbols/dwarf_image.h"

#include <elf.h>

#include "ptx/lexer.h"

namespace texscope::debug {
namespace {

constexpr u64 symbol_flag = u64{1} << 62;

/// The reader has added `_3$` to a label inside braces.
std::string label_as_written(const std::string& label) {
    return label.ends_with('$') ? label.substr(0, label.rfind('_')) : label;
}

template <class T>
std::string_view raw_bytes(const T& object) {
    return {reinterpret_cast<const char*>(&object), sizeof object};
}

}  // namespace

DwarfImage::DwarfImage(const ptx::Module& module, std::string_view text) {
    for (u64 function = 0; function < module.functions.size(); ++function) {
        const std::vector<ptx::Statement>& body = module.functions[function].body;
        for (u64 i = 0; i < body.size(); ++i) {
            if (body[i].kind == ptx::Statement::Kind::label)
                addresses_[label_as_written(body[i].text)] = (function + 1) << 32 | i;
        }
    }
    // The first round finds the labels inside the sections.
    assemble(text);
    assemble(text);
    if (!sections_.contains(".debug_info")) throw ptx::PtxError("it has no debug information");
    write_elf();
}

u64 DwarfImage::address_of(const std::string& name) {
    if (name.starts_with(".debug_")) return 0;
    const auto [entry, is_new] = addresses_.try_emplace(name, symbol_flag | symbols_.size() << 32);
    if (is_new) symbols_.push_back(name);
    return entry->second;
}

void DwarfImage::assemble(std::string_view text) {
    sections_.clear();
    ptx::Lexer in(text.substr(std::min(text.find(".section"), text.size())));
    const auto read_term = [&] {
        const std::string word(in.take_word());
        return ptx::is_number_token(word)
                   ? ptx::Operand{ptx::Operand::Kind::number, word}.bits().value_or(0)
                   : address_of(word);
    };
    while (!in.peek().empty()) {
        if (in.take() != ".section") continue;
        std::string& section = sections_[std::string(in.take())];
        in.expect("{");
        while (!in.take_if("}")) {
            const std::string word(in.take());
            if (in.take_if(":")) addresses_[word] = section.size();
            if (!ptx::is_among(word, ".b8 .b16 .b32 .b64")) continue;
            do {
                u64 value = in.peek() == "-" ? 0 : read_term();
                while (in.peek() == "+" || in.peek() == "-")
                    value = in.take() == "+" ? value + read_term() : value - read_term();
                section += raw_bytes(value).substr(0, ptx::type_bytes(word.substr(1)));
            } while (in.take_if(","));
        }
    }
}

void DwarfImage::write_elf() {
    std::string names(1, '\0');
    std::vector<Elf64_Shdr> headers(1);
    bytes_.assign(sizeof(Elf64_Ehdr), '\0');
    const auto add = [&](const std::string& name, u32 type, const std::string& contents) {
        const auto name_at = static_cast<u32>(names.size());
        names.append(name).push_back('\0');
        headers.push_back({name_at, type, 0, 0, bytes_.size(), contents.size(), 0, 0, 1, 0});
        bytes_ += contents;
    };
    for (const auto& [name, contents] : sections_) add(name, SHT_PROGBITS, contents);
    add(".shstrtab", SHT_STRTAB, names);
    bytes_.resize((bytes_.size() + 7) / 8 * 8);
    const Elf64_Ehdr header{
        {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        ET_EXEC,
        EM_CUDA,
        EV_CURRENT,
        0,
        0,
        bytes_.size(),
        0,
        sizeof(Elf64_Ehdr),
        0,
        0,
        sizeof(Elf64_Shdr),
        static_cast<u16>(headers.size()),
        static_cast<u16>(headers.size() - 1)};
    bytes_.replace(0, sizeof header, raw_bytes(header));
    for (const Elf64_Shdr& one : headers) bytes_ += raw_bytes(one);
}

Statements DwarfImage::statements(u64 low, u64 high) {
    if (low >> 32 == 0 || (low & symbol_flag) != 0 || low >> 32 != high >> 32) return {};
    return {static_cast<u32>(low >> 32) - 1, static_cast<u32>(low), static_cast<u32>(high)};
}

std::pair<std::string, u64> DwarfImage::symbol_at(u64 address) const {
    const u64 number = (address ^ symbol_flag) >> 32;
    if (number >= symbols_.size()) return {};
    return {symbols_[number], static_cast<u32>(address)};
}

}  // namespace texscope::debug
