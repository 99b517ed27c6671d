#include "instrument/launch/request.h"

#include <fstream>
#include <sstream>

namespace texscope::instrument {
ViewRecord view_record(const View& view, const Resource& target) {
    ViewRecord record{};
    record.levels = 1;
    record.sampler = view.sampler;
    const Extent size = view.memory ? view.memory->size : target.array.size_at(view.level);
    for (int axis = 0; const u64 side : {size.width, size.height, size.depth})
        record.size[axis++] = static_cast<u32>(std::max<u64>(side, 1));
    if (!view.memory) {
        record.geometry = geometry_of(target.array);
        record.texel = target.array.texel.value_or(TexelLayout{});
        return record;
    }
    record.geometry = size.height == 0 ? Geometry::linear_memory : Geometry::plane;
    record.texel = view.memory->texel;
    record.offset = view.memory->offset;
    record.pitch = static_cast<u32>(view.memory->pitch);
    return record;
}

/// With unified addressing, the driver reserves each range of device memory in the process too: as
/// a mapping that the host cannot touch, or one of its own files.
std::vector<AddressRange> ranges_for_device_memory(bool reaches_host_memory) {
    std::vector<AddressRange> ranges;
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        AddressRange range{};
        char dash = 0;
        std::string rights;
        std::istringstream(line) >> std::hex >> range.start >> dash >> range.end >> rights;
        if (!reaches_host_memory && !rights.starts_with("---") && !rights.ends_with('s')) continue;
        if (!ranges.empty() && ranges.back().end == range.start) {
            ranges.back().end = range.end;
        } else {
            ranges.push_back(range);
        }
    }
    // If that cannot be told, no access may be skipped but one to the first page.
    if (ranges.empty()) ranges.push_back({4096, ~u64{0}});
    return ranges;
}

}  // namespace texscope::instrument
