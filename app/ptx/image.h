// Finding the PTX in what a program hands to the driver: PTX text, a fat binary or a cubin.
#pragma once

#include "ptx/module.h"

namespace texscope::ptx {

/// One of the PTX texts in an image. It points into the image.
struct PackedPtx {
    enum class Compression { none, lz4, zstd };

    /// 90 for compute_90; 0 if the image is the text itself.
    int architecture = 0;
    Compression compression = Compression::none;
    std::string_view stored;
    u64 unpacked_bytes = 0;

    /// Throws PtxError.
    std::string unpack() const;
};

/// The driver's calls take an image without its length. This finds it, and looks through the
/// wrapper that nvcc puts around a program's fat binary. Empty for a cubin.
std::string_view image_at(const void* start);
/// That image, and if nvcc has linked it from relocatable device code, the images that went in.
std::vector<std::string_view> images_at(const void* start);
/// Whether the image is such a wrapper, and so lasts as long as the program or library that has it.
bool is_wrapped_image(const void* start);

/// Throws PtxError if a fat binary is damaged.
std::vector<PackedPtx> find_ptx(std::string_view image);

}  // namespace texscope::ptx
