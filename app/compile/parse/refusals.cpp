#include "compile/parse/refusals.h"

#include <fmt/format.h>

#include "compile/backend/emit.h"

namespace texscope {
namespace {

struct Unsupported {
    std::string_view words;  // one that ends in * is a prefix
    std::string_view what;
};

constexpr Unsupported not_on_cpu[] = {
    {"asm __asm __asm__", "inline PTX"},
    {"wmma nvcuda", "tensor cores"},
    {"curand*", "cuRAND"},
    {"cub thrust", "CUB and Thrust"},
    {"__nv_bfloat* nv_bfloat* __nv_fp8* __float2bfloat*", "bfloat16 and 8-bit floats"},
    {"cuComplex cuFloatComplex cuDoubleComplex cufftComplex make_cuComplex make_cuFloatComplex "
     "make_cuDoubleComplex",
     "cuComplex"},
    {"erfinv erfinvf erfcinv erfcinvf erfcx erfcxf normcdfinv normcdfinvf cyl_bessel_i*",
     "this special function"},
    {"clock clock64 __nanosleep", "the GPU's clock"},
    {"this_cluster this_multi_grid coalesced_threads labeled_partition binary_partition "
     "memcpy_async __pipeline_*",
     "groups other than thread blocks and their tiles, and asynchronous copies"},
};

bool matches(std::string_view word, std::string_view patterns) {
    const std::vector<std::string_view> all = split(patterns, ' ');
    return std::any_of(all.begin(), all.end(), [&](std::string_view pattern) {
        return pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1))
                                      : word == pattern;
    });
}

/// Why the CPU device cannot run the token at `at`; empty if it can.
std::string_view why_not_on_cpu(Tokens tokens, std::size_t at, bool checked) {
    const std::string_view word = tokens[at].text;
    if (word == "<<" && text_at(tokens, at + 1) == "<") return "launches from a kernel";
    if (!tokens[at].is_word()) return {};
    // With checks on, these calls are reported at run time instead, as on a GPU.
    if (!checked && is_texture_function(word) &&
        !is_one_of(word, "tex2D tex2DLod tex2DGrad tex2Dgather surf2Dread surf2Dwrite")) {
        return "1D, 3D, layered and cube accesses";
    }
    if (word == "clock" && text_at(tokens, at + 1) != "(") return {};
    for (const Unsupported& entry : not_on_cpu) {
        if (matches(word, entry.words)) return entry.what;
    }
    return {};
}

Finding cpu_refusal(const TokenizedSource& source, const Token& token, std::string_view what) {
    return {Rule::compile_error,
            fmt::format("the CPU device cannot run '{}': it does not support {}", token.text, what),
            "choose a CUDA device for this kernel", source.place(token)};
}

Finding reference_removed(const TokenizedSource& source, const Declaration& reference) {
    const bool is_texture = mentions(reference.head, "texture");
    return {
        Rule::texture_reference_removed,
        fmt::format("'{}' is a {} reference, and CUDA 12 removed those", reference.name(),
                    is_texture ? "texture" : "surface"),
        is_texture
            ? fmt::format("pass a 'cudaTextureObject_t {0}' to the kernel and fetch with "
                          "tex2D<T>({0}, x, y)",
                          reference.name())
            : fmt::format("pass a 'cudaSurfaceObject_t {}' to the kernel; the calls stay the same",
                          reference.name()),
        source.place(reference.tokens[0])};
}

}  // namespace

std::vector<Finding> find_refusals(const TokenizedSource& source, const DeviceCode& code,
                                   const Usage& usage, const CompileRequest& request) {
    std::vector<Finding> findings;
    for (const DeviceCode::Piece& piece : code.pieces) {
        if (is_texture_reference(*piece.declaration))
            findings.push_back(reference_removed(source, *piece.declaration));
    }
    if (!findings.empty() || !request.target.is_cpu()) return findings;

    // Fractal code often defines its own struct named cuComplex.
    const bool uses_cu_complex = std::count(source.skipped_headers.begin(),
                                            source.skipped_headers.end(), "cuComplex.h") > 0 ||
                                 !code.declares("cuComplex");
    for (const DeviceCode::Piece& piece : code.pieces) {
        for (std::size_t i = 0; i < piece.tokens.size(); ++i) {
            const std::string_view what = why_not_on_cpu(piece.tokens, i, request.checked);
            if (!what.empty() &&
                (what == "cuComplex" ? uses_cu_complex : !code.declares(piece.tokens[i].text)))
                return {cpu_refusal(source, piece.tokens[i], what)};
        }
    }
    // Detects the old warp-synchronous reduction: volatile shared memory and a warp assumed to run
    // in lockstep.
    const Token* const is_volatile = code.find("volatile");
    const bool last_warp =
        std::any_of(code.pieces.begin(), code.pieces.end(), [](const DeviceCode::Piece& piece) {
            return std::adjacent_find(piece.tokens.begin(), piece.tokens.end(),
                                      [](const Token& a, const Token& b) {
                                          return a == "<" && is_one_of(b.text, "16 32 warpSize");
                                      }) != piece.tokens.end();
        });
    if (is_volatile != nullptr && last_warp && code.mentions("__shared__") &&
        !usage.warp_operations) {
        findings.push_back(
            cpu_refusal(source, *is_volatile, "warps that run in step without __syncwarp"));
        findings.back().hint =
            "put __syncwarp() between the steps, which GPUs since Volta need too";
    }
    return findings;
}

}  // namespace texscope
