#include "instrument/analysis/places.h"

#include <cxxabi.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace texscope::instrument {
namespace {

std::string demangled(const std::string& symbol) {
    const std::unique_ptr<char, void (*)(void*)> text(
        symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr)
                                 : nullptr,
        std::free);
    return text ? text.get() : symbol;
}

std::optional<TexelLayout> type_named(std::string_view name) {
    u8 channels = 1;
    if (name.ends_with('1') || name.ends_with('2') || name.ends_with('4')) {
        channels = static_cast<u8>(name.back() - '0');
        name.remove_suffix(1);
    }
    if (name == "float") return TexelLayout{Numeric::floating, channels, 4};
    const Numeric numeric = name.starts_with('u') ? Numeric::uint : Numeric::sint;
    for (const auto& [ending, bytes] :
         {std::pair<std::string_view, u8>{"char", 1}, {"short", 2}, {"int", 4}, {"long", 8}}) {
        if (name.ends_with(ending)) return TexelLayout{numeric, channels, bytes};
    }
    return std::nullopt;
}

/// From a function such as `uchar4 detail::tex2D<uchar4>(unsigned long long, float, float)`.
void take_name_and_type(const std::string& symbol, Site& site) {
    const std::string text = demangled(symbol);
    const std::size_t end = text.find(">(");
    const std::size_t open = text.rfind('<', end);
    if (end == std::string::npos || open == std::string::npos) return;
    const std::size_t start = text.find_last_of(": ", open) + 1;
    const std::string name = text.substr(start, open - start);
    const std::optional<TexelLayout> type =
        type_named(std::string_view(text).substr(open + 1, end - open - 1));
    if (!type || !(name.starts_with("tex") || name.starts_with("surf"))) return;
    site.function = name;
    // With a reference that normalizes, the type is the texel's and not the result's.
    if (text.find("(cudaTextureReadMode)1>") != std::string::npos) return;
    site.type = type;
    site.is_type_exact = true;
}

}  // namespace

bool is_library_file(std::string_view path) {
    constexpr const char* patterns[] = {"*/targets/*/include/*",
                                        "*/bin/../include/*",
                                        "*/cuda/include/*",
                                        "*/cuda-[0-9]*/include/*",
                                        "*/include/cccl/*",
                                        "*/include/cub/*",
                                        "*/include/thrust/*",
                                        "*-packages/*/include/*",
                                        "*-packages/numba*/*.py",
                                        "/usr/include/*",
                                        "/usr/lib/*",
                                        "*__nv_nvrtc_builtin_header.h",
                                        "*texture_indirect_functions.h",
                                        "*surface_indirect_functions.h",
                                        "*texscope.cuh"};
    const std::string text(path);
    return std::any_of(std::begin(patterns), std::end(patterns),
                       [&](const char* pattern) { return fnmatch(pattern, text.c_str(), 0) == 0; });
}

std::string plain_name(const std::string& symbol) {
    const std::string text = demangled(symbol);
    return text.substr(text.find_last_of(':') + 1);
}

void place_site(const ptx::Module& module, std::optional<u32> location, Site& site) {
    for (; location; location = module.locations[*location].inlined_at) {
        const ptx::Location& frame = module.locations[*location];
        const auto file = module.files.find(frame.file);
        if (file == module.files.end()) continue;
        if (!is_library_file(file->second)) {
            if (frame.line > 0)
                (site.where.file.empty() ? site.where : site.called_from) =
                    SourceLine{file->second, frame.line};
            continue;
        }
        const auto function = module.strings.find(frame.function_label);
        if (site.kind < AccessKind::load && !site.is_type_exact && function != module.strings.end())
            take_name_and_type(function->second, site);
    }
}

}  // namespace texscope::instrument
