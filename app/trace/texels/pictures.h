// A snapshot's bytes as pictures.
#pragma once

#include <deque>

#include "core/image/image.h"
#include "trace/capture/capture.h"

namespace texscope::trace {

/// Where the texels of a stack of 2D pictures lie in a snapshot.
struct PictureLayout {
    /// Unlike a texture's layout, this may have three channels or hold doubles.
    TexelLayout texel{Numeric::unorm, 1, 1};
    Size size{1, 1};
    u64 pitch = 1;
    u64 offset = 0;
    u64 slices = 1;
    u64 slice_bytes = 0;

    bool operator==(const PictureLayout& other) const;
    u64 row_bytes() const { return u64{1} * size.width * texel.bytes(); }
    /// The shape of the extracted pictures: three channels gain an opaque alpha, and doubles become
    /// floats.
    Shape shape() const;
};

/// The level's layout, cropped to the largest texture that can be shown. 8 and 16-bit integers are
/// normalized where anything says that they stand for fractions. Nothing if it was not read.
std::optional<PictureLayout> array_layout(const Capture& capture, ResourceIndex array, int level);

/// Reinterprets `stored` according to the resource's GL format or its textures' read modes.
TexelLayout texel_as_used(const Capture& capture, ResourceIndex resource, TexelLayout stored);

/// Caches the most recent snapshot files, since stepping to the next call or slice mostly reuses
/// them. For one thread at a time.
class SnapshotFiles {
  public:
    explicit SnapshotFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// The bytes after the .npy header. The view survives a request for one other file, but no
    /// more. Throws FileError.
    std::string_view texels(const std::string& hash);

  private:
    struct File {
        std::string hash;
        std::string bytes;
    };

    std::filesystem::path folder_;
    std::deque<std::unique_ptr<File>> files_;  // the latest first
};

/// These throw FileError if `texels` ends before the layout does.
Image cut_picture(std::string_view texels, const PictureLayout& layout, u64 slice);
/// In the format of PictureLayout::shape.
Words cut_texel(std::string_view texels, const PictureLayout& layout, u64 slice, Point at);
/// How many texels of the slice differ in any bit. If `marks` is given, it has a byte for each
/// texel, and those that differ are set to `mark`.
u64 count_changes(std::string_view before, std::string_view after, const PictureLayout& layout,
                  u64 slice, std::span<u8> marks = {}, u8 mark = 1);

}  // namespace texscope::trace
