#include "trace/texels/marked_texels.h"

namespace texscope::trace {
namespace {

/// Anything further from the picture could not be scrolled to.
constexpr i64 farthest = 1 << 20;

class RegionList {
  public:
    explicit RegionList(const MarkedPicture& picture) : picture_(picture) {}

    void add_run(i64 offset, i64 bytes) {
        const PictureLayout& layout = picture_.layout;
        const auto pitch = static_cast<i64>(std::clamp<u64>(layout.pitch, 1, u64{1} << 32));
        const i64 texel = layout.texel.bytes();
        const i64 start =
            offset - static_cast<i64>(layout.offset + picture_.slice * layout.slice_bytes);
        // Only the first and the last slice have room around them.
        const i64 top = picture_.slice == 0 ? -farthest : 0;
        const i64 bottom = picture_.slice + 1 >= layout.slices ? farthest : layout.size.height;
        const i64 end = std::min(start + bytes, bottom * pitch);
        for (i64 at = std::max(start, top * pitch); at < end;) {
            const i64 row = at / pitch - (at % pitch < 0 ? 1 : 0);
            const i64 from = at - row * pitch;
            const i64 rows = from == 0 ? std::max<i64>((end - at) / pitch, 1) : 1;
            const i64 to = std::min(end - row * pitch, pitch);
            add_box(from / texel, (to + texel - 1) / texel, row, rows);
            at = (row + rows) * pitch;
        }
    }

    void add_box(i64 left, i64 right, i64 row, i64 rows) {
        if (std::max({std::abs(left), std::abs(row)}) > farthest) return;
        const Region box{
            {static_cast<int>(left), static_cast<int>(row)},
            {static_cast<int>(std::min(right - left, farthest)), static_cast<int>(rows)}};
        const auto [entry, is_new] = last_in_columns_.try_emplace({left, right}, regions.size());
        if (Region* above = is_new ? nullptr : &regions[entry->second];
            above != nullptr && above->origin.y + above->size.height == row) {
            above->size.height += box.size.height;
            return;
        }
        entry->second = regions.size();
        regions.push_back(box);
    }

    std::vector<Region> regions;

  private:
    const MarkedPicture& picture_;
    std::map<std::pair<i64, i64>, std::size_t> last_in_columns_;
};

}  // namespace

std::vector<Region> marked_texels(const Capture& capture, const Finding& finding,
                                  const MarkedPicture& picture) {
    RegionList list(picture);
    for (const u32 index : finding.hits) {
        const RecordedHit& hit = capture.hits[index];
        if (hit.call != picture.call) continue;
        for (const MarkedRun& run : hit.texels) {
            if (run.storage == picture.resource && static_cast<int>(run.level) == picture.level)
                list.add_run(run.offset, static_cast<i64>(run.bytes));
        }
    }
    // Some checks keep only their first texel.
    if (list.regions.empty() && finding.texel && finding.call == picture.call &&
        finding.resource == picture.resource && finding.level == picture.level &&
        finding.slice == picture.slice)
        list.add_box(finding.texel->x, finding.texel->x + 1, finding.texel->y, 1);
    return std::move(list.regions);
}

}  // namespace texscope::trace
