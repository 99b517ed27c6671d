#include "pipeline/stills.h"

#include "core/error.h"

namespace texscope {
namespace {

void find_changes(std::string_view before, std::string_view after, const StillsRequest& request,
                  Stills& stills) {
    const trace::PictureLayout& layout = request.layout;
    Changes& changes = stills.changes.emplace();
    if (request.sides[0].hash == request.sides[1].hash) return;
    Image marks({&format_named("r8ui"), layout.size});
    changes.in_slice =
        trace::count_changes(before, after, layout, request.slice, marks.bytes(), mark_changed);
    // Marks on every texel would only hide the picture.
    if (changes.in_slice > 0 && changes.in_slice < layout.size.area())
        stills.marks = ChangeMarks(std::move(marks));
    const u64 slices_held =
        std::min(before.size(), after.size()) / std::max<u64>(layout.slice_bytes, 1);
    for (u64 slice = 0; slice < std::min(layout.slices, std::max<u64>(slices_held, 1)); ++slice) {
        const u64 count = slice == request.slice
                              ? changes.in_slice
                              : trace::count_changes(before, after, layout, slice);
        changes.in_all_slices += count;
        if (count > 0) changes.slices.push_back(slice);
    }
}

}  // namespace

const Image& ChangeMarks::in(const Region& region) {
    if (marks_.empty() || region == region_) return merged_;
    region_ = region;
    merged_ = region.empty() ? Image() : Image({&marks_.format(), region.taken()});
    if (!region.empty())
        merge_marks(marks_.bytes().data(), marks_.size().width, region, merged_.bytes().data());
    return merged_;
}

Stills load_stills(trace::SnapshotFiles& files, const StillsRequest& request) {
    Stills stills;
    stills.sampler = request.sampler;
    std::array<std::string_view, 2> texels;
    for (std::size_t side = 0; side < 2; ++side) {
        stills.absences[side] = request.sides[side].absence;
        if (request.sides[side].hash.empty()) continue;
        try {
            texels[side] = files.texels(request.sides[side].hash);
            stills.images[side] = trace::cut_picture(texels[side], request.layout, request.slice);
            if (side == 1 && !stills.images[0].empty())
                find_changes(texels[0], texels[1], request, stills);
        } catch (const Error& error) {
            stills.absences[side] = std::string("Cannot show this snapshot\n") + error.what();
        } catch (const std::bad_alloc&) {
            stills.absences[side] = "Cannot show this snapshot\nThere is not enough memory.";
        }
    }
    return stills;
}

}  // namespace texscope
