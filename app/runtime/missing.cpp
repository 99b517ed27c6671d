// Every function in the toolkit's headers is there, so that a program loads. One that is not
// defined elsewhere stops the program with its name.
#include <string>

namespace texscope::runtime {
// As in entry.h, whose header of CUDA's would rename these functions.
[[noreturn]] void not_implemented(const std::string& what);
}  // namespace texscope::runtime

#define TEXSCOPE_WEAK(name, target) \
    [[gnu::weak, gnu::alias(#target), gnu::visibility("default")]] void name();
#define TEXSCOPE_DECLARED(name)                                          \
    void missing_##name() { texscope::runtime::not_implemented(#name); } \
    TEXSCOPE_WEAK(name, missing_##name)                                  \
    TEXSCOPE_WEAK(name##_ptsz, missing_##name) TEXSCOPE_WEAK(name##_ptds, missing_##name)

extern "C" {
#include "declared_functions.inc"
}
