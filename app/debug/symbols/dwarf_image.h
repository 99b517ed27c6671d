// PTX has its DWARF as assembler text. This assembles it into an ELF file, which libdw can read.
#pragma once

#include "debug/symbols/debug_info.h"

namespace texscope::debug {

/// A label's address is its function and its statement. Any other symbol gets a range of its own.
class DwarfImage {
  public:
    /// Throws PtxError.
    DwarfImage(const ptx::Module& module, std::string_view text);

    std::string& bytes() { return bytes_; }
    static Statements statements(u64 low, u64 high);
    /// The symbol that an address is in, and the offset there; no name if there is none.
    std::pair<std::string, u64> symbol_at(u64 address) const;

  private:
    u64 address_of(const std::string& name);
    void assemble(std::string_view text);
    void write_elf();

    std::map<std::string, u64> addresses_;
    std::vector<std::string> symbols_;
    std::map<std::string, std::string> sections_;
    std::string bytes_;
};

}  // namespace texscope::debug
