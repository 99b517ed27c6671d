#include "io/image_file.h"

#include <fmt/format.h>

#include <fstream>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "io/animation.h"
#include "io/dds.h"
#include "io/exif.h"
#include "io/exr.h"
#include "io/ktx2.h"
#include "io/netpbm.h"
#include "io/npy.h"
#include "io/npz.h"
#include "io/png_writer.h"
#include "io/stb_reader.h"
#include "io/tiff.h"
#include "platform/files.h"

namespace texscope {
namespace {

using namespace std::string_view_literals;

enum class Kind {
    unknown,
    png,
    jpeg,
    radiance,
    gif,
    exr,
    npy,
    npz,
    tiff,
    dds,
    ktx2,
    bmp,
    netpbm,
    tga
};

Kind kind_of(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG")) return Kind::png;
    if (bytes.starts_with("\xff\xd8\xff")) return Kind::jpeg;
    if (bytes.starts_with("#?RADIANCE") || bytes.starts_with("#?RGBE")) return Kind::radiance;
    if (bytes.starts_with("GIF8")) return Kind::gif;
    if (bytes.starts_with("\x76\x2f\x31\x01")) return Kind::exr;
    if (bytes.starts_with("\x93NUMPY")) return Kind::npy;
    if (bytes.starts_with("PK\3\4")) return Kind::npz;
    for (const std::string_view start : {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}) {
        if (bytes.starts_with(start)) return Kind::tiff;
    }
    if (bytes.starts_with("DDS ")) return Kind::dds;
    if (bytes.starts_with("\xabKTX 20")) return Kind::ktx2;
    if (bytes.starts_with("BM") && bytes.size() > 17 && bytes.substr(15, 3) == "\0\0\0"sv)
        return Kind::bmp;
    if (looks_like_netpbm(bytes)) return Kind::netpbm;
    return looks_like_tga(bytes) ? Kind::tga : Kind::unknown;
}

/// Raw texels can start with these few bytes by chance.
bool has_weak_signature(Kind kind) { return kind >= Kind::npz || kind == Kind::jpeg; }

[[noreturn]] void refuse_unknown(std::string_view bytes) {
    const std::pair<std::string_view, std::string_view> others[] = {
        {"RIFF", "a WebP or other RIFF file"},
        {"\xabKTX", "a KTX 1 texture"},
        {"\x1f\x8b", "gzip-compressed"}};
    for (const auto& [signature, name] : others) {
        if (!bytes.starts_with(signature)) continue;
        throw FileError(fmt::format(
            "it is {}; {}", name,
            contains(name, "zip") ? "unpack it first" : "save it as PNG, OpenEXR or .npy"));
    }
    throw FileError(
        fmt::format("its {} are not PNG, JPEG, BMP, TGA, PGM, PPM, PFM, Radiance HDR, OpenEXR, "
                    "TIFF, DDS, KTX2, .npy or .npz; for a raw dump give --size and --format, and "
                    "--pitch or --offset if it has them",
                    count_of(bytes.size(), "byte")));
}

Picture decode_picture(const std::filesystem::path& path, std::string_view bytes,
                       const std::optional<RawLayout>& raw, const std::string& array,
                       bool prefers_slices) {
    if (bytes.empty()) throw FileError("the file is empty");
    const Kind kind = kind_of(bytes);
    if (raw && (kind == Kind::unknown || raw->pitch || raw->offset ||
                (has_weak_signature(kind) && bytes.size() == raw->shape.bytes()))) {
        return read_raw(bytes, *raw);
    }
    if (!array.empty() && kind != Kind::npz)
        throw FileError("--array is for an .npz file, and this is none");
    switch (kind) {
        case Kind::unknown: refuse_unknown(bytes);
        case Kind::exr: return read_exr(path);
        case Kind::npy: return read_npy(bytes, prefers_slices);
        case Kind::npz: return read_npz(bytes, array, prefers_slices);
        case Kind::tiff: return read_tiff(path);
        case Kind::dds: return read_dds(bytes);
        case Kind::ktx2: return read_ktx2(bytes);
        case Kind::netpbm: return read_netpbm(bytes);
        default: break;
    }
    Picture picture = read_with_stb(bytes);
    if (kind == Kind::jpeg)
        picture.image = turn_upright(std::move(picture.image), exif_orientation(bytes));
    const u64 frames = kind == Kind::gif ? count_gif_frames(bytes)
                                         : (kind == Kind::png ? count_png_frames(bytes) : 1);
    if (frames > 1)
        picture.notes.push_back(
            fmt::format("it is an animation: read 1 frame of {}, the first", with_commas(frames)));
    return picture;
}

std::string extension_of(const std::filesystem::path& path) {
    return lower_case(path.extension().string());
}

}  // namespace

Picture read_picture(const std::filesystem::path& path, const std::optional<RawLayout>& raw,
                     const std::string& array, bool prefers_slices) {
    const std::string bytes = read_file(path, limits::image_file_bytes);
    try {
        return decode_picture(path, bytes, raw, array, prefers_slices);
    } catch (const Error& error) {
        throw FileError(fmt::format("cannot read {}: {}", path.string(), error.what()));
    }
}

void save_and_log(const std::filesystem::path& path, const Image& image, Log& log) {
    for (const std::string& loss : save_image(path, image))
        log.warning("file", fmt::format("{}: {}", path.string(), loss));
}

bool looks_like_picture(const std::filesystem::path& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return false;
    std::array<char, 32> start{};
    const auto got =
        std::ifstream(path, std::ios::binary).read(start.data(), start.size()).gcount();
    return kind_of({start.data(), static_cast<std::size_t>(got)}) != Kind::unknown;
}

void require_savable_name(const std::filesystem::path& path) {
    if (!is_one_of(extension_of(path), savable_extensions)) {
        throw UsageError(
            fmt::format("cannot save {}: the name must end in .png, .exr, .npy, .dds, .raw or .bin",
                        path.string()));
    }
}

std::vector<std::string> save_image(const std::filesystem::path& path, const Image& image) {
    require_savable_name(path);
    const std::string extension = extension_of(path);
    if (extension == ".dds") {
        write_file_atomically(path, {encode_dds(image)});
        return {};
    }
    const Shape& shape = image.shape();
    const std::span<const u8> level = image.bytes().first(shape.level_offset(1));
    std::vector<std::string> losses;
    if (shape.levels > 1)
        losses.push_back(fmt::format("saved level 0 of its {}; .dds keeps them all", shape.levels));
    if (extension != ".png" && extension != ".exr") {
        write_file_atomically(path, {extension == ".npy" ? npy_header(shape) : "",
                                     {reinterpret_cast<const char*>(level.data()), level.size()}});
        return losses;
    }
    Image stacked;
    if (!shape.is_flat()) {
        if (shape.stacked().height > limits::texture_side)
            throw FileError(fmt::format("cannot save {} as one picture; name it .npy or .raw",
                                        to_string(shape)));
        stacked = Image({shape.format, shape.stacked()});
        std::ranges::copy(level, stacked.bytes().begin());
    }
    if (shape.depth > 1)
        losses.push_back(
            fmt::format("its {} slices lie below each other; .npy keeps them apart", shape.depth));
    const Image& picture = shape.is_flat() ? image : stacked;
    write_file_atomically(
        path, {extension == ".png" ? encode_png(picture, losses) : encode_exr(picture, losses)});
    return losses;
}

}  // namespace texscope
