// The program's living resources, as far as the recorder needs them to take snapshots.
#pragma once

#include <cuda.h>

#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "core/image/texel.h"
#include "instrument/launch/written_bytes.h"
#include "model/resource.h"
#include "platform/cuda_driver.h"
#include "trace/recorder/error_names.h"
#include "trace/recorder/gl_probe.h"

namespace texscope::recorder {

/// From 1; 0 is none.
using Id = u32;

enum class Kind {
    array,
    mipmapped_array,
    memory,
    texture,
    surface,
    registration,
    imported_memory,
    semaphore
};

struct StoredTexels {
    std::string hash;
    u64 non_finite = 0;
    u64 first_non_finite = 0;
    bool operator==(const StoredTexels&) const = default;
};

struct Resource {
    Id id = 0;
    Kind kind = Kind::array;
    u64 handle = 0;
    CUcontext context = nullptr;
    Id parent = 0;

    /// Whether its creation is in the log, so that other events may refer to it.
    bool is_logged = false;
    /// A call that frees or unmaps it is under way.
    bool is_leaving = false;
    /// It may have changed since it was read: by a copy, by GL, or at any time by the host.
    bool is_stale = true;
    bool host_writes = false;
    bool kernels_write = false;
    /// Registry::launches when it was read.
    u64 read_at_launch = 0;
    /// The call of the last launch that may have written it, if that had no snapshots; see
    /// pacing.h.
    u64 skipped_call = 0;
    /// The last snapshot of each level.
    std::vector<StoredTexels> stored;

    // For arrays. Memory also sets `texel`, if it is known to hold only floats.
    std::optional<TexelLayout> texel;
    CUDA_ARRAY3D_DESCRIPTOR description{};
    std::vector<CUarray> levels;
    /// The layer and level that were requested from the GL registration.
    unsigned mapped_layer = 0;
    unsigned mapped_level = 0;

    // Memory.
    u64 bytes = 0;
    u64 pitch = 0;
    u64 row_bytes = 0;
    bool holds_other_types = false;
    bool is_mapped_range = false;  // by cuMemMap

    // Objects. `target` is 0 if the checks cannot tell what the object's accesses reach.
    View view;
    Id target = 0;
    Id target_parent = 0;
    u64 address = 0;  // of a texture on memory
    u32 levels_seen = 1;

    // Registrations.
    GlObject gl;
    void* gl_context = nullptr;
    bool is_mapped = false;
    std::vector<Id> children;

    bool is_object() const { return kind == Kind::texture || kind == Kind::surface; }
    ArrayInfo array_info() const;
};

struct FreedMemory {
    Id id = 0;
    u64 bytes = 0;
};

struct ArrayLevel {
    Resource* array = nullptr;
    int level = 0;
};

/// Hold `mutex` while using any member.
class Registry {
  public:
    /// Never destroyed: CUDA calls come from the program's exit handlers too.
    static Registry& get();

    Resource& add(Kind kind, u64 handle, CUcontext context, Id parent = 0);
    /// Makes the levels of an array known by their own handles.
    void index_levels(const Resource& array);
    /// Removes the resource and everything that was mapped from it. Appends their ids to `ended`.
    void remove(Id id, std::vector<Id>& ended);
    void remove_context(CUcontext context, std::vector<Id>& ended);

    /// These give null if there is none. Objects are numbered within their context.
    Resource* find(Id id);
    Resource* find(Kind kind, u64 handle, CUcontext context = nullptr);
    /// A memory resource that overlaps these bytes.
    Resource* memory_holding(u64 address, u64 bytes = 1);
    ArrayLevel array_level(CUarray handle);

    bool is_readable(const Resource& resource);
    void mark_all_stale();
    const std::map<Id, Resource>& resources() const { return resources_; }

    // For the checks' rule about texels that nothing wrote.
    /// Call for a new array or allocation that only CUDA can write.
    void track_writes(const Resource& resource);
    void note_unseen_writes();

    std::mutex mutex;
    /// The resources that any kernel can reach without a pointer argument, such as those behind a
    /// texture or surface object, or mapped from GL.
    std::set<Id> bound;
    u64 launches = 0;
    /// During a stream capture, most CUDA calls from any thread would invalidate the capture.
    int streams_in_capture = 0;
    std::map<CUcontext, instrument::WrittenBytes> written;
    /// The last object with each handle that has none now.
    std::map<std::pair<CUcontext, u64>, std::pair<Kind, Id>> destroyed_objects;
    /// By address, until it is allocated again.
    std::map<u64, FreedMemory> freed_memory;
    /// Whether any allocation has had rows that end in padding.
    bool has_padded_memory = false;

  private:
    using Key = std::tuple<Kind, u64, CUcontext>;
    static Key key_of(Kind kind, u64 handle, CUcontext context);

    std::map<Id, Resource> resources_;
    std::map<Key, Id> handles_;
    std::map<CUarray, std::pair<Id, int>> levels_;
    Id last_id_ = 0;
};

}  // namespace texscope::recorder
