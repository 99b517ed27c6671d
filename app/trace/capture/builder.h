// Turns events into a Capture. Only the reader's own files include this.
#pragma once

#include <map>
#include <unordered_map>

#include "trace/capture/capture.h"
#include "trace/capture/field.h"

namespace texscope::trace {

/// Ids that refer to nothing are dropped, so that the Capture's indices are always valid.
class CaptureBuilder {
  public:
    void add(const Field& event);

    Capture capture;

  private:
    /// Maps one process's ids in the event log to indices in the Capture.
    struct Numbering {
        u32 process = 0;
        std::unordered_map<u64, CallIndex> calls;
        std::unordered_map<u64, ResourceIndex> resources;
        std::unordered_map<u64, u32> places;
        std::unordered_map<u64, u32> threads;
        std::unordered_map<u64, u32> codes;
        std::map<std::pair<u32, u64>, u32> sites;  // by the index of their code, and their id
        /// By handle: the latest object, plus live objects of other kinds or contexts with the same
        /// handle.
        std::unordered_map<u64, std::vector<ResourceIndex>> objects;
        std::unordered_map<ResourceIndex, bool> maps_read_only;

        std::optional<ResourceIndex> resource(const Field& id) const;
    };

    Numbering& start_process(const Field& event);
    u32 kernel_with_symbol(const std::string& symbol);
    void add_stack(Numbering& numbering, const Field& event);
    void add_kernel_source(const Field& event);
    void add_source(const Field& event);
    void add_snapshot(const Numbering& numbering, const Field& event);
    void add_outcome(const Numbering& numbering, const Field& event);
    void add_note(const Field& event);
    void note(const std::string& text);

    // Defined in builder_calls.cpp. All but add_call modify the most recently added call.
    void add_call(Numbering& numbering, const Field& event);
    void involve(ResourceIndex resource);
    void add_resource(Numbering& numbering, const Field& json);
    void add_changes(Numbering& numbering, const Field& event);
    void add_sharing(const Numbering& numbering, const Field& event);
    void add_copy(const Numbering& numbering, const Field& json);
    void add_launch(const Numbering& numbering, const Field& json);

    // Defined in builder_checks.cpp.
    void add_check_event(Numbering& numbering, const Field& event);
    void add_site(Numbering& numbering, u32 code, const Field& event);
    void add_hit(const Numbering& numbering, u32 code, CallIndex call, const Field& event);

    std::map<u64, Numbering> numberings_;
    std::unordered_map<std::string, u32> kernels_;
    std::unordered_map<std::string, Operation> operations_;
    std::array<u32, Names<ResourceKind>::names.size()> ordinals_{};
};

CallDetails& details_of(Call& call);
LaunchShape read_launch_shape(const Field& json);
bool is_hash(std::string_view text);
std::string bytes_from_hexadecimal(std::string_view digits);
GlObject read_gl_object(const Field& json);
/// Reads a resource's description, except for its references to other resources.
RecordedResource read_resource(const Field& json);

}  // namespace texscope::trace
