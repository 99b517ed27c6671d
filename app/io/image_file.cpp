#include "io/image_file.h"

#include <fmt/format.h>

#include <fstream>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "io/animation.h"
#include "io/exif.h"
#include "io/exr.h"
#include "io/netpbm.h"
#include "io/npy.h"
#include "io/png_writer.h"
#include "io/stb_reader.h"
#include "platform/files.h"

namespace texscope {
namespace {

using namespace std::string_view_literals;

enum class Kind { unknown, png, jpeg, radiance, gif, exr, npy, bmp, netpbm, tga };

Kind kind_of(std::string_view bytes) {
    if (bytes.starts_with("\x89PNG")) return Kind::png;
    if (bytes.starts_with("\xff\xd8\xff")) return Kind::jpeg;
    if (bytes.starts_with("#?RADIANCE") || bytes.starts_with("#?RGBE")) return Kind::radiance;
    if (bytes.starts_with("GIF8")) return Kind::gif;
    if (bytes.starts_with("\x76\x2f\x31\x01")) return Kind::exr;
    if (bytes.starts_with("\x93NUMPY")) return Kind::npy;
    if (bytes.starts_with("BM") && bytes.size() > 17 && bytes.substr(15, 3) == "\0\0\0"sv)
        return Kind::bmp;
    if (looks_like_netpbm(bytes)) return Kind::netpbm;
    return looks_like_tga(bytes) ? Kind::tga : Kind::unknown;
}

/// Raw texels can start with these few bytes by chance.
bool has_weak_signature(Kind kind) { return kind >= Kind::bmp || kind == Kind::jpeg; }

[[noreturn]] void refuse_unknown(std::string_view bytes) {
    const std::pair<std::string_view, std::string_view> others[] = {
        {"II*\0"sv, "a TIFF image"},
        {"MM\0*"sv, "a TIFF image"},
        {"RIFF", "a WebP or other RIFF file"},
        {"DDS ", "a DDS texture"},
        {"\xabKTX", "a KTX texture"},
        {"\x1f\x8b", "gzip-compressed"},
        {"PK\3\4", "a zip archive, such as .npz or a PyTorch checkpoint"}};
    for (const auto& [signature, name] : others) {
        if (!bytes.starts_with(signature)) continue;
        throw FileError(fmt::format(
            "it is {}; {}", name,
            contains(name, "zip") ? "unpack it first" : "save it as PNG, OpenEXR or .npy"));
    }
    throw FileError(
        fmt::format("its {} are not PNG, JPEG, BMP, TGA, PGM, PPM, PFM, Radiance HDR, OpenEXR or "
                    ".npy; for a raw "
                    "dump give --size and --format, and --pitch or --offset if it has them",
                    count_of(bytes.size(), "byte")));
}

Picture decode_picture(const std::filesystem::path& path, std::string_view bytes,
                       const std::optional<RawLayout>& raw) {
    if (bytes.empty()) throw FileError("the file is empty");
    const Kind kind = kind_of(bytes);
    if (raw && (kind == Kind::unknown || raw->pitch || raw->offset ||
                (has_weak_signature(kind) && bytes.size() == raw->shape.bytes()))) {
        return read_raw(bytes, *raw);
    }
    switch (kind) {
        case Kind::unknown: refuse_unknown(bytes);
        case Kind::exr: return read_exr(path);
        case Kind::npy: return read_npy(bytes);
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

Picture read_picture(const std::filesystem::path& path, const std::optional<RawLayout>& raw) {
    const std::string bytes = read_file(path, limits::image_file_bytes);
    try {
        return decode_picture(path, bytes, raw);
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
        throw UsageError(fmt::format(
            "cannot save {}: the name must end in .png, .exr, .npy, .raw or .bin", path.string()));
    }
}

std::vector<std::string> save_image(const std::filesystem::path& path, const Image& image) {
    require_savable_name(path);
    const std::string extension = extension_of(path);
    const std::string_view texels(reinterpret_cast<const char*>(image.bytes().data()),
                                  image.bytes().size());
    std::vector<std::string> losses;
    if (extension == ".png") {
        write_file_atomically(path, {encode_png(image, losses)});
    } else if (extension == ".exr") {
        write_file_atomically(path, {encode_exr(image, losses)});
    } else {
        write_file_atomically(path, {extension == ".npy" ? npy_header(image.shape()) : "", texels});
    }
    return losses;
}

}  // namespace texscope
