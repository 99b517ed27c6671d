#include "trace/recording/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include <filesystem>

#include "core/text.h"
#include "trace/capture/symbol.h"

namespace texscope::trace {
namespace fs = std::filesystem;
namespace {

/// Looks for debug files only next to the module. libdw's default search would also query network
/// servers, and would find the C library's lines, which are never the caller's.
int find_separate_file(Dwfl_Module* /*module*/, void** /*user*/, const char* /*name*/,
                       Dwarf_Addr /*base*/, const char* path, const char* link,
                       GElf_Word /*checksum*/, char** /*found*/) {
    if (path == nullptr || link == nullptr) return -1;
    for (const char* folder : {".", ".debug"}) {
        const int file =
            open((fs::path(path).parent_path() / folder / link).c_str(), O_RDONLY | O_CLOEXEC);
        if (file >= 0) return file;
    }
    return -1;
}

const Dwfl_Callbacks callbacks{nullptr, find_separate_file, dwfl_offline_section_address, nullptr};

std::string resolved(const char* file, Dwarf_Die* unit) {
    Dwarf_Attribute attribute;
    const char* const folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    return (fs::path(folder != nullptr ? folder : "") / (file != nullptr ? file : ""))
        .lexically_normal();
}

SourceLine call_site(Dwarf_Die& inlined, Dwarf_Die* unit) {
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    Dwarf_Files* files = nullptr;
    dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file);
    dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &line);
    if (dwarf_getsrcfiles(unit, &files, nullptr) != 0) return {};
    return {resolved(dwarf_filesrc(files, file, nullptr, nullptr), unit), static_cast<int>(line)};
}

/// Appends the functions that hold the address, outermost first. libdw's own search misses those in
/// namespaces and lambdas' classes.
bool find_functions(Dwarf_Die& parent, Dwarf_Addr address, std::vector<Dwarf_Die>& found) {
    Dwarf_Die child;
    for (int more = dwarf_child(&parent, &child); more == 0;
         more = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        const bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_function && dwarf_haspc(&child, address) > 0) {
            found.push_back(child);
            find_functions(child, address, found);
            return true;
        }
        if (tag != DW_TAG_inlined_subroutine && dwarf_haschildren(&child) > 0 &&
            find_functions(child, address, found))
            return true;
    }
    return false;
}

bool is_library_code(const std::string& file) {
    const auto has = [&](std::string_view part) { return contains(file, part); };
    return file.starts_with("/usr/include/") || has(".cudafe1.") || has("/cuda_runtime.h") ||
           has("/crt/") ||
           (has("/cuda") && has("/include/") &&
            (file.starts_with("/usr/") || file.starts_with("/opt/")));
}

}  // namespace

std::vector<SourceFrame> DebugInfo::frames_at(const std::string& module, u64 address) {
    const auto [entry, is_new] = modules_.try_emplace(module);
    Module& loaded = entry->second;
    if (is_new) {
        loaded.session.reset(dwfl_begin(&callbacks), dwfl_end);
        loaded.module = dwfl_report_elf(loaded.session.get(), "", module.c_str(), -1, 0, true);
        dwfl_report_end(loaded.session.get(), nullptr, nullptr);
    }
    Dwarf_Addr bias = 0;
    Dwarf_Die* const unit =
        loaded.module != nullptr ? dwfl_module_addrdie(loaded.module, address, &bias) : nullptr;
    // For code outside every compilation unit, such as the static runtime, libdw returns the
    // nearest unit.
    if (unit == nullptr || dwarf_haspc(unit, address - bias) <= 0) return {};
    Dwarf_Line* const row = dwarf_getsrc_die(unit, address - bias);
    if (row == nullptr) return {};
    SourceLine line{resolved(dwarf_linesrc(row, nullptr, nullptr), unit)};
    dwarf_lineno(row, &line.line);

    std::vector<Dwarf_Die> functions;
    find_functions(*unit, address - bias, functions);
    std::vector<SourceFrame> frames;
    for (; !functions.empty(); functions.pop_back()) {
        const char* const name = dwarf_diename(&functions.back());
        frames.push_back({name != nullptr ? name : "", line});
        if (functions.size() > 1) line = call_site(functions.back(), unit);
    }
    if (frames.empty()) frames.push_back({"", line});
    return frames;
}

std::optional<SourceFrame> find_caller(const std::vector<SourceFrame>& frames,
                                       std::vector<std::string>& stubs) {
    std::string stub;
    for (const SourceFrame& frame : frames) {
        const std::string_view name = bare_name(frame.function);
        // nvcc turns a kernel into a host function that calls a stub, whose name contains the
        // kernel's.
        const bool is_kernel = !name.empty() && contains(stub, name) && name != "main";
        const bool is_stub = contains(name, "__device_stub");
        stub = is_stub ? name : "";
        if (is_library_code(frame.line.file)) continue;
        if (!is_kernel && !is_stub) return frame;
        stubs.push_back(frame.line.file);
    }
    return std::nullopt;
}

}  // namespace texscope::trace
