#include "trace/capture/reader.h"

#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <utf8cpp/utf8.h>
#include <zstd.h>

#include "compile/cache.h"
#include "core/error.h"
#include "core/limits.h"
#include "platform/files.h"
#include "trace/capture/builder.h"
#include "trace/recording/control.h"

namespace texscope::trace {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t chunk_bytes = 1 << 20;

fs::path folder_of(const fs::path& path) {
    std::error_code ignored;
    const bool is_log = path.filename() == event_log_name && !fs::is_directory(path, ignored);
    const fs::path folder =
        fs::absolute(is_log ? path.parent_path() / "." : path).lexically_normal();
    return folder.has_filename() ? folder : folder.parent_path();
}

std::string decompressed(const std::string& packed, const fs::path& name) {
    const u64 size = ZSTD_getFrameContentSize(packed.data(), packed.size());
    std::string bytes(size <= limits::image_file_bytes ? size : 0, '\0');
    if (ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()) != bytes.size())
        throw FileError(fmt::format("cannot read {}: it is damaged", name.string()));
    return bytes;
}

}  // namespace

struct CaptureReader::State {
    /// Appends to `unparsed`, and returns how many bytes there were.
    std::size_t read_chunk(std::size_t most_bytes) {
        const std::size_t had = unparsed.size();
        unparsed.resize(had + most_bytes);
        const ssize_t got = read(log.get(), &unparsed[had], most_bytes);
        unparsed.resize(had + std::max<ssize_t>(got, 0));
        return unparsed.size() - had;
    }

    Field parse(std::string_view line) {
        simdjson::dom::element root;
        return parser.parse(line.data(), line.size()).get(root) == 0 && root.is_object()
                   ? Field(root)
                   : Field();
    }

    void take_whole_lines() {
        std::string_view rest = unparsed;
        for (std::size_t end = 0; (end = rest.find('\n')) != std::string::npos;
             rest.remove_prefix(end + 1)) {
            ++lines;
            if (builder.capture.calls.size() >= limits::capture_calls) return stop_at_limit();
            if (const Field event = parse(rest.substr(0, end))) {
                builder.add(event);
            } else if (!trim(rest.substr(0, end)).empty()) {
                note_damage();
            }
        }
        // Drop an overlong line. Its remainder will not parse as JSON, and is counted as damage.
        unparsed.erase(0, rest.size() > limits::capture_line_bytes ? unparsed.size()
                                                                   : unparsed.size() - rest.size());
    }

    void stop_at_limit() {
        is_full = true;
        builder.capture.notes.push_back(
            fmt::format("only the first {} are read", count_of(limits::capture_calls, "call")));
    }

    void note_damage() {
        std::vector<std::string>& notes = builder.capture.notes;
        if (damaged_lines++ == 0) {
            first_damaged_line = lines;
            damage_note = notes.size();
            notes.emplace_back();
        }
        notes[damage_note] = fmt::format(
            "skipped {} of {}, first line {}; calls are missing, so findings may be wrong",
            count_of(damaged_lines, "damaged line"), event_log_name,
            with_commas(first_damaged_line));
    }

    Descriptor log;
    simdjson::dom::parser parser;
    CaptureBuilder builder;
    std::string unparsed;
    u64 lines = 0;
    u64 damaged_lines = 0;
    u64 first_damaged_line = 0;
    std::size_t damage_note = 0;
    bool is_full = false;
};

bool looks_like_capture(const fs::path& path) {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(folder_of(path) / event_log_name, ignored));
}

CaptureReader::CaptureReader(const fs::path& path) : state_(std::make_unique<State>()) {
    Capture& capture = state_->builder.capture;
    capture.folder = folder_of(path);
    const auto refuse = [&](std::string_view why) {
        throw FileError(fmt::format("cannot open {}: {}", path.string(), why));
    };
    if (!looks_like_capture(path)) {
        refuse(file_stamp(path) == 0
                   ? "there is no such folder"
                   : fmt::format("it is not a capture, which is a folder with {}", event_log_name));
    }
    state_->log = open_inside(capture.folder, event_log_name);
    std::string& start = state_->unparsed;
    while (start.find('\n') == std::string::npos && start.size() < limits::capture_line_bytes &&
           state_->read_chunk(4096) > 0)
        continue;
    if (utf8::starts_with_bom(start)) start.erase(0, sizeof utf8::bom);
    const Field header = state_->parse(std::string_view(start).substr(0, start.find('\n')));
    const int version = header["texscope_capture"].integer();
    if (version < 1)
        refuse(fmt::format("{} does not begin with a capture's header", event_log_name));
    if (version > capture_version) {
        refuse(fmt::format("it is version {}, and this texscope reads up to {}; use a newer one",
                           version, capture_version));
    }
    header["command"].each([&](const Field& word) { capture.command.push_back(word.text()); });
    capture.date = header["date"].text();
    capture.calls_only = header["calls_only"].flag();
    capture.checks_kernels = header["checks"].flag();
    // Rewind so that the header is read again, as an ignored event, to keep line numbers right.
    lseek(state_->log.get(), -static_cast<off_t>(start.size()), SEEK_CUR);
    start.clear();
}

CaptureReader::~CaptureReader() = default;

bool CaptureReader::read_more(std::size_t most_bytes) {
    std::size_t taken = 0;
    while (taken < most_bytes && !state_->is_full) {
        const std::size_t got = state_->read_chunk(std::min(chunk_bytes, most_bytes - taken));
        if (got == 0) break;
        taken += got;
        state_->take_whole_lines();
    }
    return taken > 0;
}

bool CaptureReader::is_being_written() const {
    if (flock(state_->log.get(), LOCK_SH | LOCK_NB) != 0) return errno == EWOULDBLOCK;
    flock(state_->log.get(), LOCK_UN);
    return false;
}

const Capture& CaptureReader::capture() const { return state_->builder.capture; }

Capture CaptureReader::take() && { return std::move(state_->builder.capture); }

Capture read_capture(const fs::path& path) {
    CaptureReader reader(path);
    reader.read_more();
    return std::move(reader).take();
}

fs::path snapshot_file(const fs::path& folder, std::string_view hash) {
    const std::string plain = fmt::format("{}/{}.npy", snapshot_folder_name, hash);
    return file_stamp(folder / (plain + ".zst")) != 0 ? plain + ".zst" : plain;
}

u64 count_damaged_snapshots(const Capture& capture) {
    std::map<std::string_view, u64> least_bytes;
    for (const RecordedResource& resource : capture.resources) {
        for (const TexelSnapshot& snapshot : resource.snapshots) {
            if (capture.thinned.contains(snapshot.hash)) continue;
            const u64 texels = resource.array.size_at(snapshot.level).texels();
            least_bytes[snapshot.hash] = resource.array.texel
                                             ? texels * resource.array.texel->bytes()
                                             : resource.memory.bytes;
        }
    }
    return std::count_if(least_bytes.begin(), least_bytes.end(), [&](const auto& wanted) {
        struct stat status {};
        const fs::path file = capture.folder / snapshot_file(capture.folder, wanted.first);
        return lstat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
               static_cast<u64>(status.st_size) <= (file.extension() == ".zst" ? 0 : wanted.second);
    });
}

std::string read_ptx_file(const fs::path& folder, const std::string& hash) {
    const fs::path name = fs::path(ptx_folder_name) / (hash + ".ptx");
    return read_file(open_inside(folder, name), folder / name, limits::image_file_bytes);
}

std::string read_variable(const fs::path& folder, const RecordedVariable& variable) {
    if (variable.hash.empty()) return variable.bytes;
    const fs::path name = fs::path(variable_folder_name) / (variable.hash + ".npy");
    const std::string file =
        read_file(open_inside(folder, name), folder / name, limits::image_file_bytes);
    return file.substr(file.find('\n', 10) + 1);
}

std::string read_snapshot_file(const fs::path& folder, const std::string& hash) {
    const fs::path name = snapshot_file(folder, hash);
    if (const fs::path copy = restored_snapshot_path(hash);
        file_stamp(folder / name) == 0 && file_stamp(copy) != 0)
        return read_file(copy, limits::image_file_bytes);
    std::string file =
        read_file(open_inside(folder, name), folder / name, limits::image_file_bytes);
    return name.extension() == ".zst" ? decompressed(file, name) : std::move(file);
}

fs::path restored_snapshot_path(const std::string& hash) {
    return launches_folder() / "restored" / (hash + ".npy");
}

bool is_thinned_out(const Capture& capture, const std::string& hash) {
    return capture.thinned.contains(hash) && file_stamp(restored_snapshot_path(hash)) == 0;
}

}  // namespace texscope::trace
