// Kernels that set a launch up, and work on the bitmaps of written bytes.
// Each takes any 1D grid.
#include "instrument/runtime/words.cuh"

namespace texscope::instrument {

TEXSCOPE_INLINE u64 first_item() { return u64{blockIdx.x} * blockDim.x + threadIdx.x; }
TEXSCOPE_INLINE u64 item_step() { return u64{gridDim.x} * blockDim.x; }

/// The bits of word `word` that stand for bytes in [start, end).
TEXSCOPE_INLINE u32 bits_between(u64 word, u64 start, u64 end) {
    if (end <= word * 32 || start >= word * 32 + 32) return 0;
    const u32 low = start > word * 32 ? static_cast<u32>(start - word * 32) : 0;
    const u32 high = end < word * 32 + 32 ? static_cast<u32>(end - word * 32) : 32;
    return ~0U << low & ~0U >> (32 - high);
}

/// Visits each word of the bitmap that a row of the box touches, with the row's bits in it.
template <class Visit>
TEXSCOPE_INLINE void for_each_word(const Box& box, u64 bytes, Visit visit) {
    const u64 words = box.row_bytes / 32 + 2;
    for (u64 item = first_item(); item < words * box.rows * box.slices; item += item_step()) {
        const u64 row = item / words;
        const u64 start =
            box.offset + row % box.rows * box.pitch + row / box.rows * box.slice_pitch;
        const u64 word = start / 32 + item % words;
        if (const u32 bits = bits_between(word, start, min(start + box.row_bytes, bytes)))
            visit(word, bits);
    }
}

extern "C" __global__ void texscope_mark_box(u32* bitmap, u64 bytes, Box box) {
    for_each_word(box, bytes, [&](u64 word, u32 bits) { atomicOr(bitmap + word, bits); });
}

/// Lowers `first` to the first byte of the box that is not written.
extern "C" __global__ void texscope_find_unwritten(const u32* bitmap, u64 bytes, Box box,
                                                   u64* first) {
    u64 lowest = ~u64{0};
    for_each_word(box, bytes, [&](u64 word, u32 bits) {
        if (const u32 gaps = bits & ~bitmap[word])
            lowest = min(lowest, word * 32 + __ffs(gaps) - 1);
    });
    if (lowest < fresh(*first)) atomicMin(first, lowest);
}

TEXSCOPE_INLINE void scan_coverage(const CoverageScan& scan) {
    const int width = scan.width;
    const u32 texel_bytes = scan.texel_bytes;
    Coverage* const total = at<Coverage>(scan.total);
    const u32 texels = width * scan.height;
    const Coverage before = *total;
    Coverage mine;
    // From the last block on, as the first has the uploads of a set-up to make.
    const u32 thread = (gridDim.x - 1 - blockIdx.x) * blockDim.x + threadIdx.x;
    for (u32 first = thread * 32; first < texels; first += item_step() * 32) {
        u32* const words = at<u32>(scan.bitmap) + u64{first} / 32 * texel_bytes;
        const u32 count = min(32U, texels - first);
        u32 common = ~0U;
        for (u32 i = 0; i < (count * texel_bytes + 31) / 32; ++i) common &= words[i];
        const int x = first % width;
        const int y = first / width;
        const bool is_full_row = common == ~0U && x + static_cast<int>(count) <= width;
        if (is_full_row) mine.merge({0, ~u64{0}, x, y, x + static_cast<int>(count) - 1, y});
        for (u32 i = 0; i < count && !is_full_row; ++i) {
            const u32 start = i * texel_bytes;
            const u32 end = start + texel_bytes;
            const bool is_written =
                ((words[start / 32] & bits_between(start / 32, start, end)) |
                 (words[(end - 1) / 32] & bits_between((end - 1) / 32, start, end))) != 0;
            mine.add((first + i) % width, (first + i) / width, width, is_written);
            if (!is_written && scan.marks != 0) at<u8>(scan.marks)[first + i] |= mark_unwritten;
        }
        for (u32 i = 0; i < (count * texel_bytes + 31) / 32; ++i) words[i] = 0;
    }
    if (mine.unwritten > 0) atomicAdd(&total->unwritten, mine.unwritten);
    if (mine.first_unwritten < before.first_unwritten)
        atomicMin(&total->first_unwritten, mine.first_unwritten);
    if (mine.left < before.left) atomicMin(&total->left, mine.left);
    if (mine.top < before.top) atomicMin(&total->top, mine.top);
    if (mine.right > before.right) atomicMax(&total->right, mine.right);
    if (mine.bottom > before.bottom) atomicMax(&total->bottom, mine.bottom);
}

extern "C" __global__ void texscope_scan_coverage(const CoverageScan scan) { scan_coverage(scan); }

extern "C" __global__ void texscope_set_up(const SetUp all) {
    for (u32 i = 0; i < all.count; ++i) {
        const SetUp::Piece& piece = all.pieces[i];
        for (u64 word = first_item(); word < piece.words; word += item_step())
            reinterpret_cast<u32*>(piece.address)[word] =
                piece.first_word == none ? 0 : all.words[piece.first_word + word];
    }
    for (u32 i = 0; i < all.scan_count; ++i) scan_coverage(CoverageScan(all.scans[i]));
}

}  // namespace texscope::instrument
