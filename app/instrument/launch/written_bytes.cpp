#include "instrument/launch/written_bytes.h"

namespace texscope::instrument {
namespace {

/// Storage that is filled in more pieces than this between two launches counts as written.
constexpr std::size_t most_boxes = 20'000;

/// Rows that touch are one row.
Box simplified(Box box) {
    if (box.slices > 1 && box.slice_pitch == box.rows * box.pitch)
        box = {box.offset, box.row_bytes, box.rows * box.slices, box.pitch};
    if (box.slices == 1 && (box.rows == 1 || box.pitch == box.row_bytes))
        box = {box.offset, box.row_bytes * box.rows};
    return box;
}

bool is_one_row(const Box& box) { return box.rows == 1 && box.slices == 1; }

u64 words_in(const Box& box) { return (box.row_bytes / 32 + 2) * box.rows * box.slices; }

}  // namespace

WrittenBytes::Entries::iterator WrittenBytes::drop(Entries::iterator entry) {
    // Freeing waits for the GPU, so it is left for the next launch.
    if (entry->second.bitmap.address() != 0) unused_.push_back(std::move(entry->second.bitmap));
    return entries_.erase(entry);
}

void WrittenBytes::note_box(u32 id, u32 level, const Box& box) {
    const auto found = entries_.find({id, level});
    if (found == entries_.end()) return;
    Entry& entry = found->second;
    const Box added = simplified(box);
    Box* const last = entry.boxes.empty() ? nullptr : &entry.boxes.back();
    if (last != nullptr && is_one_row(*last) && is_one_row(added) &&
        last->offset + last->row_bytes == added.offset) {
        last->row_bytes += added.row_bytes;
    } else {
        entry.boxes.push_back(added);
    }
    entry.first_gap.reset();
    entry.is_untouched = false;
    const Box& newest = entry.boxes.back();
    if ((newest.offset == 0 && newest.row_bytes >= entry.bytes) || entry.boxes.size() > most_boxes)
        drop(found);
}

void WrittenBytes::note_whole(u32 id) {
    for (auto entry = entries_.lower_bound({id, 0});
         entry != entries_.end() && entry->first.first == id;)
        entry = drop(entry);
}

void WrittenBytes::note_everything() {
    while (!entries_.empty()) drop(entries_.begin());
}

void WrittenBytes::note_kernel_writes(const Storage& storage) {
    const auto found = entries_.find({storage.id, storage.level});
    if (found == entries_.end()) return;
    if (found->second.first_gap != storage.bytes) found->second.first_gap.reset();
    found->second.is_untouched = false;
}

WrittenBytes::State WrittenBytes::prepare(Backend& backend, const Storage& storage) {
    const auto found = entries_.find({storage.id, storage.level});
    if (found == entries_.end()) return {0, storage.bytes};
    Entry& entry = found->second;
    // The word after the bitmap takes the answer of the search.
    const u64 answer_offset = round_up(bitmap_bytes(storage.bytes), sizeof(u64));
    if (entry.bitmap.address() == 0 && (answer_offset > backend.free_bytes() / 4 ||
                                        !entry.bitmap.grow(backend, answer_offset + sizeof(u64)))) {
        drop(found);
        return {0, storage.bytes, false, true};
    }
    const u64 bitmap = entry.bitmap.address();
    for (const Box& box : std::exchange(entry.boxes, {}))
        backend.run_tool("texscope_mark_box", words_in(box), bitmap, storage.bytes, box);
    if (!entry.first_gap) {
        const Box data = storage.pitch == 0 ? Box{0, storage.bytes}
                                            : Box{0, storage.row_bytes,
                                                  storage.bytes / storage.pitch, storage.pitch};
        backend.write_value(bitmap + answer_offset, storage.bytes);
        backend.run_tool("texscope_find_unwritten", words_in(data), bitmap, storage.bytes, data,
                         bitmap + answer_offset);
        entry.first_gap = backend.read_value<u64>(bitmap + answer_offset);
    }
    if (entry.first_gap != storage.bytes || storage.pitch != 0)
        return {bitmap, *entry.first_gap, entry.is_untouched};
    drop(found);
    return {0, storage.bytes};
}

}  // namespace texscope::instrument
