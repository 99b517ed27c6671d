// One launch with all that it starts from, on no device. The workbench and a capture both make
// these, and the debugger runs them.
#pragma once

#include <map>

#include "compile/request.h"
#include "core/image/image.h"
#include "model/launch.h"

namespace texscope {

struct LaunchCopy {
    /// An array, or plain memory.
    struct Storage {
        std::string name;
        /// Where it was, which the arguments still say; 0 for an array.
        u64 address = 0;
        /// Of an array. For memory, that of its picture; without a format if it has none.
        Shape shape;
        /// What the texels are shown as. It has the same bytes.
        const Format* shown_as = nullptr;
        /// Where memory has its picture. A texel may lack its alpha, or be of doubles.
        TexelLayout texel{};
        u64 offset = 0, pitch = 0;
        std::vector<u8> before;
        /// Empty if the launch does not write it, or its result is not known.
        std::vector<u8> after;
    };

    struct Object {
        std::string name;
        ResourceKind kind = ResourceKind::texture;
        u64 handle = 0;
        /// Its target is among the storages.
        View view;
        int levels = 1;
    };

    std::string kernel;
    /// Without a source if there is none.
    CompileRequest request;
    /// As it was recorded, with the kernel's symbol.
    std::string ptx, symbol;
    /// The text of the files that the PTX names.
    std::map<std::string, std::string> sources;
    /// What the user calls a file that is compiled from a copy.
    std::map<std::string, std::string> original_files;

    LaunchShape shape;
    std::vector<std::string> arguments;
    /// By their demangled names. The others start as declared.
    std::map<std::string, std::vector<u8>> variables;
    std::vector<Storage> storages;
    std::vector<Object> objects;
    /// The storage that was asked about, or else the launch's main result.
    std::optional<std::size_t> target;
    /// Of a launch that was sought by a finding: that finding as this launch gives it.
    std::optional<Finding> first_finding;
    double limit_seconds = 0;
    std::vector<std::string> notes;
};

}  // namespace texscope
