#include "trace/texels/pictures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <tuple>

#include "core/error.h"
#include "core/limits.h"
#include "trace/capture/gl_formats.h"
#include "trace/capture/reader.h"

namespace texscope::trace {
namespace {

constexpr std::size_t files_kept = 2;

std::string_view without_header(std::string_view file) {
    if (!file.starts_with("\x93NUMPY") || file.size() < 12)
        throw FileError("it is not a .npy file");
    const std::size_t length_bytes = file[6] == 1 ? 2 : 4;
    u32 length = 0;
    std::memcpy(&length, &file[8], length_bytes);
    file.remove_prefix(8 + length_bytes);
    if (file.size() < length) throw FileError("it ends inside its .npy header");
    return file.substr(length);
}

const char* first_row(std::string_view texels, const PictureLayout& layout, u64 slice) {
    // In doubles, because a damaged capture's numbers could overflow.
    const auto real = [](u64 number) { return static_cast<double>(number); };
    const double end = real(layout.offset) + real(slice) * real(layout.slice_bytes) +
                       real(layout.pitch) * (layout.size.height - 1) + real(layout.row_bytes());
    if (end > real(texels.size())) {
        throw FileError(fmt::format("the snapshot holds {}, and this picture needs {}",
                                    count_of(texels.size(), "byte"),
                                    with_commas(static_cast<u64>(std::min(end, 1e19)))));
    }
    return texels.data() + layout.offset + slice * layout.slice_bytes;
}

void convert_row(const char* from, TexelLayout texel, const Format& format, int width, u8* to) {
    if (texel.bytes() == format.texel_bytes() && texel.channels == format.channels()) {
        std::memcpy(to, from, std::size_t{1} * width * texel.bytes());
        return;
    }
    const u32 opaque = channel_bits(format.layout, format.white());
    for (int x = 0; x < width; ++x) {
        for (int c = 0; c < format.channels(); ++c) {
            u64 bits = c < texel.channels ? 0 : opaque;
            if (c < texel.channels) {
                std::memcpy(&bits, from, texel.channel_bytes);
                from += texel.channel_bytes;
                if (texel.channel_bytes == 8)
                    bits = bits_as<u32>(static_cast<float>(bits_as<double>(bits)));
            }
            std::memcpy(to, &bits, format.layout.channel_bytes);
            to += format.layout.channel_bytes;
        }
    }
}

const Format* gl_format_of(const Capture& capture, const RecordedResource& resource) {
    if (!resource.parent) return nullptr;
    return find_gl_format(capture.resources[*resource.parent].registration.gl.format);
}

}  // namespace

bool PictureLayout::operator==(const PictureLayout& other) const {
    const auto fields = [](const PictureLayout& of) {
        return std::tie(of.texel.numeric, of.texel.channels, of.texel.channel_bytes, of.size,
                        of.pitch, of.offset, of.slices, of.slice_bytes);
    };
    return fields(*this) == fields(other);
}

Shape PictureLayout::shape() const {
    return {&format_with(texel.numeric, texel.channels, std::min<int>(texel.channel_bytes, 4)),
            size};
}

TexelLayout texel_as_used(const Capture& capture, ResourceIndex resource, TexelLayout stored) {
    const bool is_integer = stored.numeric == Numeric::uint || stored.numeric == Numeric::sint;
    if (!is_integer || stored.channel_bytes > 2) return stored;
    const RecordedResource& owner = capture.resources[resource];
    const bool is_colour =
        stored.numeric == Numeric::uint && stored.channel_bytes == 1 && stored.channels == 4;
    TexelLayout normalized = stored;
    normalized.numeric = stored.numeric == Numeric::uint ? Numeric::unorm : Numeric::snorm;
    for (const ResourceIndex object : owner.objects) {
        const Sampler& sampler = capture.resources[object].view.sampler;
        if (capture.resources[object].kind != ResourceKind::texture ||
            sampler.read_mode != ReadMode::normalized)
            continue;
        if (sampler.srgb && is_colour) normalized.numeric = Numeric::srgb;
        return normalized;
    }
    if (const Format* gl = gl_format_of(capture, owner))
        return gl->is_integer() ? stored : normalized;
    return is_colour ? normalized : stored;
}

std::optional<PictureLayout> array_layout(const Capture& capture, ResourceIndex array, int level) {
    const ArrayInfo& info = capture.resources[array].array;
    if (!info.texel) return std::nullopt;
    const Extent extent = info.size_at(level);
    const auto side = [](u64 length) {
        return static_cast<int>(std::clamp<u64>(length, 1, limits::texture_side));
    };
    PictureLayout layout{texel_as_used(capture, array, *info.texel),
                         {side(extent.width), side(extent.height)}};
    layout.pitch = extent.width * info.texel->bytes();
    layout.slices = std::max<u64>(extent.depth, 1);
    layout.slice_bytes = layout.pitch * std::max<u64>(extent.height, 1);
    return layout;
}

std::string_view SnapshotFiles::texels(const std::string& hash) {
    const auto kept = std::find_if(files_.begin(), files_.end(),
                                   [&](const auto& file) { return file->hash == hash; });
    if (kept != files_.end()) {
        std::rotate(files_.begin(), kept, kept + 1);
    } else {
        if (files_.size() == files_kept) files_.pop_back();
        files_.push_front(std::make_unique<File>(File{hash, read_snapshot_file(folder_, hash)}));
    }
    try {
        return without_header(files_.front()->bytes);
    } catch (const FileError& error) {
        throw FileError(fmt::format("snapshots/{}.npy is damaged: {}", hash, error.what()));
    }
}

Image cut_picture(std::string_view texels, const PictureLayout& layout, u64 slice) {
    const char* const rows = first_row(texels, layout, slice);
    Image image(layout.shape());
    for (int y = 0; y < layout.size.height; ++y) {
        convert_row(rows + y * layout.pitch, layout.texel, image.format(), layout.size.width,
                    image.texel({0, y}));
    }
    return image;
}

Words cut_texel(std::string_view texels, const PictureLayout& layout, u64 slice, Point at) {
    const Format& format = *layout.shape().format;
    std::array<u8, 16> texel{};
    convert_row(
        first_row(texels, layout, slice) + at.y * layout.pitch + i64{at.x} * layout.texel.bytes(),
        layout.texel, format, 1, texel.data());
    return load_texel(format.layout, texel.data());
}

u64 count_changes(std::string_view before, std::string_view after, const PictureLayout& layout,
                  u64 slice, std::span<u8> marks, u8 mark) {
    const char* const old_rows = first_row(before, layout, slice);
    const char* const new_rows = first_row(after, layout, slice);
    const std::size_t bytes = layout.texel.bytes();
    u64 count = 0;
    for (int y = 0; y < layout.size.height; ++y) {
        const char* const old_row = old_rows + y * layout.pitch;
        const char* const new_row = new_rows + y * layout.pitch;
        if (std::memcmp(old_row, new_row, layout.row_bytes()) == 0) continue;
        for (int x = 0; x < layout.size.width; ++x) {
            if (std::memcmp(old_row + x * bytes, new_row + x * bytes, bytes) == 0) continue;
            ++count;
            if (!marks.empty()) marks[i64{y} * layout.size.width + x] = mark;
        }
    }
    return count;
}

}  // namespace texscope::trace
