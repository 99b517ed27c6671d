// Reading and writing whole files, and the folders that texscope keeps its own in.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "platform/descriptor.h"

namespace texscope {

/// Throws FileError, and for a file over `limit` bytes does so before reading it.
std::string read_file(const std::filesystem::path& path, std::size_t limit);
/// From a file that is open already; `path` is for messages.
std::string read_file(const Descriptor& file, const std::filesystem::path& path, std::size_t limit);
/// A regular file below `folder`, reached through no link and no `..`. Throws FileError.
Descriptor open_inside(const std::filesystem::path& folder, const std::filesystem::path& relative);
/// As read_file, without a UTF-8 byte-order mark and with CRLF turned into LF.
std::string read_text_file(const std::filesystem::path& path);

/// `lasting` syncs to disk before replacing a file; `quick` is for files that can be regenerated.
enum class Durability { lasting, quick };

/// Writes the parts one after another. The file is whole afterwards, or as it was; throws
/// FileError.
void write_file_atomically(const std::filesystem::path& path,
                           std::initializer_list<std::string_view> parts,
                           Durability durability = Durability::lasting);

/// Throws the FileError that writing would, for a check before long work.
void require_writable(const std::filesystem::path& path);

/// Changes when the file is written or replaced, also within one clock tick; 0 if it is missing.
std::uint64_t file_stamp(const std::filesystem::path& path);

/// Under XDG_CACHE_HOME, or the temporary folder if that cannot be written. Private to the user.
std::filesystem::path cache_folder();
bool is_in_cache(const std::filesystem::path& path);
/// Under XDG_CONFIG_HOME. It may not exist yet.
std::filesystem::path config_folder();
/// Creates the folder, private to the user. A failure is reported by the write that follows.
void make_config_folder();
std::filesystem::path own_executable();
/// Searches PATH unless `name` holds a slash.
std::optional<std::filesystem::path> find_program(const std::string& name);

/// A fresh private folder that is removed with this object.
class TemporaryFolder {
  public:
    explicit TemporaryFolder(const std::filesystem::path& parent);
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return path_; }

  private:
    std::filesystem::path path_;
};

}  // namespace texscope
