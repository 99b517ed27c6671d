#include "io/animation.h"

#include <gif_lib.h>
#include <png.h>

#include <algorithm>
#include <memory>

namespace texscope {
namespace {

int give_gif_bytes(GifFileType* gif, GifByteType* out, int wanted) {
    std::string_view& rest = *static_cast<std::string_view*>(gif->UserData);
    const std::size_t given = rest.copy(reinterpret_cast<char*>(out), wanted);
    rest.remove_prefix(given);
    return static_cast<int>(given);
}

/// Skips a frame's compressed texels. Returns false if the file ends within them.
bool skip_gif_record(GifFileType* gif, GifRecordType type) {
    const bool is_frame = type == IMAGE_DESC_RECORD_TYPE;
    int code = 0;
    GifByteType* block = nullptr;
    bool is_whole =
        is_frame ? DGifGetImageDesc(gif) == GIF_OK && DGifGetCode(gif, &code, &block) == GIF_OK
                 : DGifGetExtension(gif, &code, &block) == GIF_OK;
    while (is_whole && block != nullptr)
        is_whole = (is_frame ? DGifGetCodeNext : DGifGetExtensionNext)(gif, &block) == GIF_OK;
    return is_whole;
}

}  // namespace

u64 count_gif_frames(std::string_view bytes) {
    const std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif(
        DGifOpen(&bytes, give_gif_bytes, nullptr),
        [](GifFileType* open) { DGifCloseFile(open, nullptr); });
    GifRecordType type = UNDEFINED_RECORD_TYPE;
    while (gif && DGifGetRecordType(gif.get(), &type) == GIF_OK && type != TERMINATE_RECORD_TYPE &&
           skip_gif_record(gif.get(), type))
        continue;
    return gif ? std::max(gif->ImageCount, 1) : 1;
}

u64 count_png_frames(std::string_view bytes) {
    // An animated PNG says so in a chunk ahead of its texels, which libpng does not know.
    constexpr std::size_t chunk_overhead = 12;
    const auto word_at = [&](std::size_t at) {
        return u64{png_get_uint_32(reinterpret_cast<png_const_bytep>(&bytes[at]))};
    };
    for (std::size_t at = 8;
         at + chunk_overhead <= bytes.size() && bytes.substr(at + 4, 4) != "IDAT";
         at += chunk_overhead + word_at(at)) {
        if (bytes.substr(at + 4, 4) == "acTL") return std::max<u64>(word_at(at + 8), 1);
    }
    return 1;
}

}  // namespace texscope
