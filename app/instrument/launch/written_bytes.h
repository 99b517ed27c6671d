// Which bytes of each allocation and array anything has written: a copy, a fill or a kernel.
#pragma once

#include "instrument/launch/backend.h"
#include "instrument/launch/request.h"

namespace texscope::instrument {

/// Only prepare calls the backend. Storage that was never added counts as wholly written.
class WrittenBytes {
  public:
    /// It starts with nothing written.
    void add(u32 id, u32 level, u64 bytes) { entries_[{id, level}].bytes = bytes; }
    void note_box(u32 id, u32 level, const Box& box);
    /// For storage that is freed, or that something may have written unseen.
    void note_whole(u32 id);
    void note_everything();
    /// A checked kernel may have added to its bitmap.
    void note_kernel_writes(const Storage& storage);

    struct State {
        u64 bitmap = 0;  // 0 if all is written
        /// The first byte that is not written, apart from padding; the size if there is none.
        u64 first_gap = 0;
        bool is_untouched = false;
        bool lacks_room = false;
    };
    /// Brings the bitmap up to date for a launch that can reach the storage.
    State prepare(Backend& backend, const Storage& storage);
    /// Releases the bitmaps that are no longer needed.
    void release_unused() { unused_.clear(); }

  private:
    struct Entry {
        u64 bytes = 0;
        Allocation bitmap;
        std::vector<Box> boxes;  // not in the bitmap yet
        std::optional<u64> first_gap = 0;
        bool is_untouched = true;
    };
    using Entries = std::map<std::pair<u32, u32>, Entry>;

    Entries::iterator drop(Entries::iterator entry);

    Entries entries_;
    std::vector<Allocation> unused_;
};

}  // namespace texscope::instrument
