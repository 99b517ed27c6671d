#include "compile/parse/refusals.h"

#include <fmt/format.h>

namespace texscope {
namespace {

Finding reference_removed(const TokenizedSource& source, const Declaration& reference) {
    const bool is_texture = mentions(reference.head, "texture");
    return {
        Rule::texture_reference_removed,
        fmt::format("'{}' is a {} reference, and CUDA 12 removed those", reference.name(),
                    is_texture ? "texture" : "surface"),
        is_texture
            ? fmt::format("pass a 'cudaTextureObject_t {0}' to the kernel and fetch with "
                          "tex2D<T>({0}, x, y); or build the program with CUDA 11.8, and trace it",
                          reference.name())
            : fmt::format("pass a 'cudaSurfaceObject_t {}' to the kernel; the calls stay the same",
                          reference.name()),
        source.place(reference.tokens[0])};
}

}  // namespace

std::vector<Finding> find_refusals(const TokenizedSource& source, const DeviceCode& code,
                                   const CompileRequest& request) {
    std::vector<Finding> findings;
    for (const DeviceCode::Piece& piece : code.pieces) {
        if (is_texture_reference(*piece.declaration))
            findings.push_back(reference_removed(source, *piece.declaration));
    }
    if (!findings.empty() || !request.target.is_cpu()) return findings;

    for (const DeviceCode::Piece& piece : code.pieces) {
        for (std::size_t i = 0; i < piece.tokens.size(); ++i) {
            if (piece.tokens[i] == "<<" && text_at(piece.tokens, i + 1) == "<")
                return {
                    {Rule::compile_error,
                     "the CPU device cannot run '<<<': it does not support launches from a kernel",
                     "launch that kernel from the host", source.place(piece.tokens[i])}};
        }
    }
    return findings;
}

}  // namespace texscope
