// A capture's arrays, memory and objects on a device, as they were at one launch.
#pragma once

#include "device/device.h"
#include "pipeline/launch/launch_copy.h"
#include "ptx/handle_table.h"
#include "trace/texels/pictures.h"

namespace texscope {

/// Storage and views are known to the checks by their index in the capture.
class RecordedState {
  public:
    RecordedState(const trace::Capture& capture, Device& device)
        : capture_(capture), device_(device), files_(capture.folder) {}

    /// Sets up all that the launch can reach. What is on the device as it should be stays there.
    /// Throws Error if the capture does not hold enough.
    void prepare(trace::CallIndex call, bool uses_objects);

    /// With the arguments' pointers moved to this device.
    const instrument::LaunchRequest& request() const { return request_; }
    const std::vector<ptx::HandleEntry>& handles() const { return handles_; }
    /// By symbol, with their pointers moved too.
    const std::map<std::string, std::vector<u8>>& variables() const { return variables_; }
    bool is_behind_variable(ResourceIndex memory) const {
        return std::ranges::count(std::span(reached_).first(behind_variables_), memory) > 0;
    }
    /// The arrays and memory that the launch can reach.
    const std::vector<ResourceIndex>& reached() const { return reached_; }
    /// What had to be made up.
    const std::vector<std::string>& gaps() const { return gaps_; }

    /// Adds the launch as it is on the device, and its recorded results.
    void copy_into(LaunchCopy& copy);
    /// All levels, as a Shape lays them out.
    std::vector<u8> read(ResourceIndex resource);
    /// The same from the capture, with pointers moved to this device. Zeros where it has nothing.
    std::vector<u8> recorded(ResourceIndex resource, bool after);
    /// Whether `recorded` has the texels: none of their snapshots is thinned out.
    bool is_at_hand(ResourceIndex resource, bool after) const;
    /// The snapshot file of each level that has these texels.
    std::vector<std::string> as_files(ResourceIndex resource, std::span<const u8> texels) const;
    /// Whether the texels have the hashes that were recorded after the launch.
    bool has_recorded_hashes(ResourceIndex resource, std::span<const u8> texels) const;
    /// Whether the device has the texels of this snapshot.
    bool holds(ResourceIndex resource, const std::string& hash) const;
    /// Says that the launch has left the resource as the capture has it, to spare the next upload.
    void confirm(ResourceIndex resource);

  private:
    struct Copy {
        std::unique_ptr<Texture> array;
        std::unique_ptr<Buffer> memory;
        /// The hashes of the snapshots that it holds; nothing if that is not known.
        std::optional<std::string> holds;
        bool has_pointers = false;
    };

    bool exists(ResourceIndex resource) const;
    Copy& reach(ResourceIndex resource);
    /// Returns whether there were any.
    bool move_pointers(std::span<u8> bytes);
    std::string hashes_of(ResourceIndex resource, bool after) const;
    void fill(ResourceIndex resource);
    void add_object(ResourceIndex resource);
    void describe_storage(ResourceIndex resource);

    const trace::Capture& capture_;
    Device& device_;
    trace::SnapshotFiles files_;
    std::map<ResourceIndex, Copy> copies_;

    // Of the call that was prepared last. The objects are destroyed before the copies.
    trace::CallIndex call_ = 0;
    std::map<u64, ResourceIndex> memory_by_address_;
    std::vector<std::unique_ptr<Object>> objects_;
    /// Their targets are indices of the capture.
    std::vector<LaunchCopy::Object> described_;
    std::vector<ResourceIndex> reached_;
    instrument::LaunchRequest request_;
    std::vector<ptx::HandleEntry> handles_;
    std::vector<std::string> gaps_;
    std::map<std::string, std::vector<u8>> variables_;
    /// So many of `reached_`.
    std::size_t behind_variables_ = 0;
};

}  // namespace texscope
