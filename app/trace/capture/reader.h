// Reading a capture, also while it is being written. Nothing outside its folder is ever read.
#pragma once

#include "trace/capture/capture.h"

namespace texscope::trace {

/// Whether the path is a capture's folder, or its event log.
bool looks_like_capture(const std::filesystem::path& path);

class CaptureReader {
  public:
    /// Reads the header alone. Throws FileError naming the cause.
    explicit CaptureReader(const std::filesystem::path& path);
    ~CaptureReader();

    /// Takes in about `most_bytes` more of the log, and returns whether there were any. Damaged
    /// lines become a note.
    bool read_more(std::size_t most_bytes = ~std::size_t{0});
    /// Whether `texscope trace` is still running on it.
    bool is_being_written() const;

    const Capture& capture() const;
    Capture take() &&;

  private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Reads everything that has been written so far. Throws FileError.
Capture read_capture(const std::filesystem::path& path);

/// How many snapshot files are missing, or too short for their resource.
u64 count_damaged_snapshots(const Capture& capture);

/// Below the capture's folder. It ends in .zst if the snapshot is compressed.
std::filesystem::path snapshot_file(const std::filesystem::path& folder, std::string_view hash);
/// The bytes of a snapshot's .npy file, unchecked. Any thread may call it. Throws FileError.
std::string read_snapshot_file(const std::filesystem::path& folder, const std::string& hash);

/// In the cache: where a replay puts a snapshot that was thinned out.
std::filesystem::path restored_snapshot_path(const std::string& hash);
/// Whether it has to be made again before it can be read.
bool is_thinned_out(const Capture& capture, const std::string& hash);

/// Empty if the capture lacks its value. Throws FileError.
std::string read_variable(const std::filesystem::path& folder, const RecordedVariable& variable);

/// The text of a CheckedCode::ptx. Throws FileError.
std::string read_ptx_file(const std::filesystem::path& folder, const std::string& hash);

}  // namespace texscope::trace
