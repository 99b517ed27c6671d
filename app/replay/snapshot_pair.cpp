#include "replay/snapshot_pair.h"

#include <utility>

#include "device/cpu/cpu_device.h"

namespace texscope {

SnapshotPair::SnapshotPair(std::filesystem::path capture_folder)
    : files_(std::move(capture_folder)), device_(make_cpu_device()) {}

void SnapshotPair::find_changes(std::string_view before, std::string_view after,
                                const SnapshotRequest& request) {
    const trace::PictureLayout& layout = request.layout;
    Changes& changes = changes_.emplace();
    if (request.sides[0].hash == request.sides[1].hash) return;
    Image marks({&format_named("r8ui"), layout.size});
    changes.in_slice =
        trace::count_changes(before, after, layout, request.slice, marks.bytes(), mark_changed);
    // Marks on every texel would only hide the picture.
    if (changes.in_slice > 0 && changes.in_slice < layout.size.area()) marks_ = std::move(marks);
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

void SnapshotPair::load(const SnapshotRequest& request) {
    textures_.clear();
    changes_.reset();
    marks_ = merged_marks_ = {};
    merged_region_ = {};
    sampler_ = request.sampler;
    std::array<std::string_view, 2> texels;
    for (std::size_t side = 0; side < 2; ++side) {
        const char* const label = side == 0 ? "before" : "after";
        HeldTexture& held = textures_[side == 0 ? input_key : output_key];
        std::string absence = request.sides[side].absence;
        try {
            if (!request.sides[side].hash.empty()) {
                texels[side] = files_.texels(request.sides[side].hash);
                const Image image = trace::cut_picture(texels[side], request.layout, request.slice);
                held = make_held_texture(*device_, image.shape(), image, label);
                held.contents = {Contents::Kind::loaded, label};
                if (side == 1 && textures_.at(input_key).absence.empty())
                    find_changes(texels[0], texels[1], request);
            }
        } catch (const Error& error) {
            absence = std::string("Cannot show this snapshot\n") + error.what();
        } catch (const std::bad_alloc&) {
            absence = "Cannot show this snapshot\nThere is not enough memory.";
        }
        if (held.texture) continue;
        held = make_held_texture(*device_, {request.layout.shape().format, {1, 1}}, {}, label);
        held.absence = absence;
    }
}

Image SnapshotPair::read_marks(const std::string& key, const Region& region) {
    if (key != output_key || marks_.empty() || region.empty()) return {};
    if (std::exchange(merged_region_, region) != region) {
        merged_marks_ = Image({&marks_.format(), region.taken()});
        merge_marks(marks_.bytes().data(), marks_.size().width, region,
                    merged_marks_.bytes().data());
    }
    return merged_marks_;
}

}  // namespace texscope
