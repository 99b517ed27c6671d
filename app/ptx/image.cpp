#include "ptx/image.h"

#include <lz4.h>
#include <zstd.h>

#include <cstring>

namespace texscope::ptx {
namespace {

// The layouts are those of nvcc's output.
constexpr u32 wrapper_magic = 0x466243b1;
constexpr u32 fat_binary_magic = 0xba55ed50;

struct Wrapper {
    u32 magic;
    u32 version;
    const void* image;
    const void* const* linked_images;  // in version 2; ends with null
};

struct FatHeader {
    u32 magic;
    u16 version;
    u16 header_bytes;
    u64 entry_bytes;
};

struct EntryHeader {
    static constexpr u16 ptx_kind = 1;
    static constexpr u64 lz4_flag = 0x2000;
    static constexpr u64 zstd_flag = 0x8000;

    u16 kind;
    u16 version;
    u32 header_bytes;
    u64 padded_bytes;
    u32 compressed_bytes;
    u32 options_offset;
    u32 code_version;
    u32 architecture;
    u32 name_offset;
    u32 name_bytes;
    u64 flags;
    u64 reserved;
    u64 unpacked_bytes;
};

constexpr u64 largest_text = u64{1} << 30;

template <class T>
T copy_from(const void* start) {
    T value;
    std::memcpy(&value, start, sizeof value);
    return value;
}

std::string_view part_of(std::string_view bytes, u64 start, u64 length) {
    if (start > bytes.size() || length > bytes.size() - start)
        throw PtxError("the fat binary is cut short");
    return bytes.substr(start, length);
}

/// Compares byte by byte, as the image may be a text shorter than the magic number.
bool starts_with_magic(const void* start, u32 magic) {
    return std::strncmp(static_cast<const char*>(start), reinterpret_cast<const char*>(&magic),
                        4) == 0;
}

bool is_cubin(const void* start) { return starts_with_magic(start, 0x464c457f); }

}  // namespace

std::string PackedPtx::unpack() const {
    std::string text(stored);
    if (compression != Compression::none) {
        if (unpacked_bytes > largest_text) throw PtxError("the PTX is over 1 GiB");
        text.assign(unpacked_bytes, '\0');
        const bool is_whole =
            compression == Compression::zstd
                ? ZSTD_decompress(text.data(), text.size(), stored.data(), stored.size()) ==
                      text.size()
                : LZ4_decompress_safe(stored.data(), text.data(), static_cast<int>(stored.size()),
                                      static_cast<int>(text.size())) == std::ssize(text);
        if (!is_whole) throw PtxError("the compressed PTX is damaged");
    }
    text.resize(std::strlen(text.c_str()));
    return text;
}

bool is_wrapped_image(const void* start) { return starts_with_magic(start, wrapper_magic); }

std::vector<std::string_view> images_at(const void* start) {
    std::vector<std::string_view> images{image_at(start)};
    if (!is_wrapped_image(start)) return images;
    const auto wrapper = copy_from<Wrapper>(start);
    for (const void* const* next = wrapper.linked_images;
         wrapper.version == 2 && next != nullptr && *next != nullptr; ++next)
        images.push_back(image_at(*next));
    return images;
}

std::string_view image_at(const void* start) {
    if (is_wrapped_image(start)) start = copy_from<Wrapper>(start).image;
    if (start == nullptr || is_cubin(start)) return {};
    if (!starts_with_magic(start, fat_binary_magic)) return static_cast<const char*>(start);
    const auto header = copy_from<FatHeader>(start);
    return {static_cast<const char*>(start), header.header_bytes + header.entry_bytes};
}

std::vector<PackedPtx> find_ptx(std::string_view image) {
    if (image.size() < sizeof(FatHeader) || is_cubin(image.data())) return {};
    const auto header = copy_from<FatHeader>(image.data());
    if (header.magic != fat_binary_magic) return {{0, PackedPtx::Compression::none, image}};
    std::vector<PackedPtx> found;
    for (std::string_view rest = part_of(image, header.header_bytes, header.entry_bytes);
         !rest.empty();) {
        const auto entry = copy_from<EntryHeader>(part_of(rest, 0, sizeof(EntryHeader)).data());
        if (entry.header_bytes < sizeof entry) throw PtxError("the fat binary is damaged");
        const std::string_view payload = part_of(rest, entry.header_bytes, entry.padded_bytes);
        rest.remove_prefix(entry.header_bytes + payload.size());
        if (entry.kind != EntryHeader::ptx_kind) continue;
        PackedPtx& packed = found.emplace_back(PackedPtx{static_cast<int>(entry.architecture),
                                                         PackedPtx::Compression::none, payload,
                                                         entry.unpacked_bytes});
        if ((entry.flags & EntryHeader::lz4_flag) != 0)
            packed.compression = PackedPtx::Compression::lz4;
        if ((entry.flags & EntryHeader::zstd_flag) != 0)
            packed.compression = PackedPtx::Compression::zstd;
        if (packed.compression != PackedPtx::Compression::none)
            packed.stored = part_of(payload, 0, entry.compressed_bytes);
    }
    return found;
}

}  // namespace texscope::ptx
