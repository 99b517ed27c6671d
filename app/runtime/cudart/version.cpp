// Which runtime the program was built for. One library stands in for all of them.
#include <fmt/format.h>
#include <link.h>

#include <set>

#include "runtime/cudart/forward.h"

namespace texscope::runtime {
namespace {

void add_needed_majors(const link_map& object, std::set<int>& majors) {
    constexpr std::string_view stem = "libcudart.so.";
    const ElfW(Dyn)* entry = object.l_ld;
    while (entry != nullptr && entry->d_tag != DT_NULL && entry->d_tag != DT_STRTAB) ++entry;
    // The loader has relocated this address, in all objects but the kernel's own.
    if (entry == nullptr || entry->d_tag == DT_NULL || entry->d_un.d_ptr < object.l_addr) return;
    const auto* const names = reinterpret_cast<const char*>(entry->d_un.d_ptr);
    for (entry = object.l_ld; entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_NEEDED &&
            std::string_view(names + entry->d_un.d_val).starts_with(stem))
            majors.insert(std::atoi(names + entry->d_un.d_val + stem.size()));
    }
}

}  // namespace

int runtime_major() {
    static const int major = [] {
        std::set<int> majors;
        for (const link_map* object = _r_debug.r_map; object != nullptr; object = object->l_next)
            add_needed_majors(*object, majors);
        if (majors.size() > 1)
            not_implemented(
                fmt::format("the runtimes of CUDA {} in one process", fmt::join(majors, " and ")));
        return majors.empty() ? CUDART_VERSION / 1000 : *majors.begin();
    }();
    return major;
}

TEXSCOPE_CALL(cudaRuntimeGetVersion, int* version) {
    constexpr int last_of_11 = 11080;
    out(version) = runtime_major() == 11 ? last_of_11 : 1000 * runtime_major();
    if (runtime_major() == CUDART_VERSION / 1000) *version = CUDART_VERSION;
}

}  // namespace texscope::runtime
