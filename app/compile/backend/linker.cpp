#include "compile/backend/linker.h"

#include <fmt/format.h>

#include "build_config.h"
#include "compile/backend/toolchain.h"
#include "core/error.h"
#include "platform/library.h"

namespace texscope {
namespace {

/// The part of nvJitLink.h that we use; results are 0 for success.
struct Linker {
    using Handle = struct OpaqueLink*;
    static constexpr int cubin_input = 1;

    Linker()
        : library({TEXSCOPE_LINKER_LIBRARY,
                   toolkit_include_folder().value_or("/usr/local/cuda/include") / "../lib64" /
                       TEXSCOPE_LINKER_LIBRARY}) {
        library.require(create, "nvJitLinkCreate");
        library.require(destroy, "nvJitLinkDestroy");
        library.require(add, "nvJitLinkAddData");
        library.require(complete, "nvJitLinkComplete");
        library.require(cubin_size, "nvJitLinkGetLinkedCubinSize");
        library.require(cubin, "nvJitLinkGetLinkedCubin");
    }

    Library library;
    int (*create)(Handle*, unsigned, const char**) = nullptr;
    int (*destroy)(Handle*) = nullptr;
    int (*add)(Handle, int, const void*, std::size_t, const char*) = nullptr;
    int (*complete)(Handle) = nullptr;
    int (*cubin_size)(Handle, std::size_t*) = nullptr;
    int (*cubin)(Handle, void*) = nullptr;
};

/// Null if there is none. Never unloaded: a compile may still be running when the program ends.
const Linker* load_linker() {
    static const Linker* const linker = []() -> const Linker* {
        try {
            return new Linker;
        } catch (const SystemError&) {
            return nullptr;
        }
    }();
    return linker;
}

}  // namespace

bool can_link_cubins() { return load_linker() != nullptr; }

std::string link_cubins(std::initializer_list<std::string_view> cubins, Target target) {
    const Linker& linker = *load_linker();
    const std::string architecture = fmt::format("-arch=sm_{}", target.architecture);
    const char* options[] = {architecture.c_str()};
    Linker::Handle link = nullptr;
    bool is_well = linker.create(&link, 1, options) == 0;
    for (const std::string_view cubin : cubins)
        is_well = is_well && !cubin.empty() &&
                  linker.add(link, Linker::cubin_input, cubin.data(), cubin.size(), "unit") == 0;
    std::size_t size = 0;
    is_well = is_well && linker.complete(link) == 0 && linker.cubin_size(link, &size) == 0;
    std::string linked(size, '\0');
    if (!is_well || linker.cubin(link, linked.data()) != 0) linked.clear();
    if (link != nullptr) linker.destroy(&link);
    return linked;
}

}  // namespace texscope
