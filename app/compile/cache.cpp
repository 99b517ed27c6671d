#include "compile/cache.h"

#include <fmt/format.h>

#include <mutex>

#include "compile/parse/tokens.h"
#include "core/digest.h"
#include "core/error.h"
#include "core/limits.h"
#include "platform/embedded.h"
#include "platform/files.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

// Those that kernels include without needing them here, also where there is no toolkit.
constexpr std::string_view standard_headers =
    "cuComplex.h cuda.h cuda_runtime.h cuda_runtime_api.h cuda_fp16.h cuda_gl_interop.h "
    "cooperative_groups.h "
    "cooperative_groups/reduce.h cooperative_groups/scan.h device_launch_parameters.h "
    "device_functions.h driver_types.h vector_types.h vector_functions.h math_constants.h "
    "texture_types.h surface_types.h assert.h float.h limits.h math.h stddef.h stdint.h stdio.h "
    "stdlib.h string.h";

const std::string& headers_digest() {
    static const std::string all = [] {
        std::string digests = sha256(standard_headers);
        for (const EmbeddedFile& file : embedded_headers()) digests += sha256(file.contents);
        return sha256(digests);
    }();
    return all;
}

std::optional<std::string> read_if_there(const fs::path& path) {
    try {
        return read_file(path, limits::cache_bytes);
    } catch (const FileError&) {
        return std::nullopt;
    }
}

}  // namespace

void ensure_contents(const fs::path& path, std::string_view contents) {
    if (read_if_there(path) == contents) return;
    std::error_code failure;
    fs::create_directories(path.parent_path(), failure);
    if (failure)
        throw FileError(
            fmt::format("cannot create {}: {}", path.parent_path().string(), failure.message()));
    write_file_atomically(path, {contents});
}

bool is_standard_header(std::string_view name) { return is_one_of(name, standard_headers); }

std::string stand_in_header(std::string_view name) {
    return fmt::format("{}\"{}\"\n", skipped_header_pragma, name);
}

const fs::path& header_folder() {
    static const fs::path root = cache_folder() / ("include-" + headers_digest().substr(0, 16));
    static std::mutex mutex;
    static std::uint64_t checked_at = 0;
    const std::lock_guard lock(mutex);
    // The cache may be deleted while a window is open.
    const fs::path witness = root / "texscope.cuh";
    if (checked_at == 0 || checked_at != file_stamp(witness)) {
        for (const EmbeddedFile& file : embedded_headers()) {
            ensure_contents(root / file.name, file.contents);
            // The helper is the one header of ours that users include.
            if (file.name == "texscope.cuh")
                ensure_contents(root / "helper" / file.name, file.contents);
        }
        for (const std::string_view name : split(standard_headers, ' '))
            ensure_contents(root / "stand-ins" / name, stand_in_header(name));
        checked_at = file_stamp(witness);
    }
    mark_as_used(root);
    return root;
}

std::string cache_key(std::initializer_list<std::string_view> inputs) {
    std::string digests = headers_digest();
    for (const std::string_view input : inputs) digests += sha256(input);
    return sha256(digests);
}

std::optional<std::string> cache_find(const std::string& key) {
    const fs::path path = cache_folder() / (key + ".kernel");
    const std::optional<std::string> stored = read_if_there(path);
    if (!stored || stored->size() < sha256_digits) return std::nullopt;
    std::string value = stored->substr(sha256_digits);
    if (!stored->starts_with(sha256(value))) return std::nullopt;
    mark_as_used(path);
    return value;
}

void cache_store(const std::string& key, std::string_view value) {
    try {
        write_file_atomically(cache_folder() / (key + ".kernel"), {sha256(value), value});
        // Listing the folder is slow next to a small compile, so one store in sixteen does it.
        if (key.starts_with('0')) prune_cache();
    } catch (const FileError&) {
        return;
    }
}

}  // namespace texscope
