#include "platform/files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <sys/stat.h>

#include <utf8cpp/utf8.h>
#include <atomic>

#include "core/error.h"
#include "core/limits.h"
#include "core/text.h"
#include "platform/descriptor.h"
#include "platform/memory.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(std::string_view action, const fs::path& path, std::string_view why) {
    throw FileError(fmt::format("cannot {} {}: {}", action, path.string(), why));
}

bool write_all(int file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(file, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) bytes.remove_prefix(written);
    }
    return true;
}

fs::path xdg_folder(const char* variable, const char* under_home) {
    if (const char* set = std::getenv(variable); set != nullptr && *set == '/')
        return fs::path(set) / "texscope";
    const char* home = std::getenv("HOME");
    return fs::path(home != nullptr ? home : "/nonexistent") / under_home / "texscope";
}

fs::path spare_cache_folder() {
    std::error_code ignored;
    return fs::temp_directory_path(ignored) / fmt::format("texscope-{}", geteuid());
}

/// Code is loaded from the cache, so the folder must never have been writable by another user.
bool make_private_folder(const fs::path& folder) {
    std::error_code ignored;
    fs::create_directories(folder.parent_path(), ignored);
    mkdir(folder.c_str(), 0700);
    struct stat status {};
    return stat(folder.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
           status.st_uid == geteuid() && (status.st_mode & 022) == 0 &&
           access(folder.c_str(), W_OK) == 0 &&
           ((status.st_mode & 077) == 0 || chmod(folder.c_str(), 0700) == 0);
}

/// Whether there is disk space for the unpacked headers and the compiler's temporary files.
bool has_room_to_compile(const fs::path& folder) {
    constexpr std::uintmax_t least_bytes = 16 << 20;
    std::error_code unknown;
    return fs::space(folder, unknown).available >= least_bytes;
}

}  // namespace

std::string read_file(const fs::path& path, std::size_t limit) {
    // O_NONBLOCK keeps a named pipe with no writer from hanging the open.
    return read_file(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), path,
                     limit);
}

Descriptor open_inside(const fs::path& folder, const fs::path& relative) {
    const fs::path path = folder.string() + "/" + relative.string();
    Descriptor reached(open(folder.c_str(), O_RDONLY | O_CLOEXEC | O_DIRECTORY));
    struct stat status {};
    for (const fs::path& part : relative) {
        if (part == ".." || part.is_absolute()) fail("read", path, "it is outside its folder");
        if (!reached || fstatat(reached.get(), part.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0)
            fail("read", path, errno_text());
        if (S_ISLNK(status.st_mode)) fail("read", path, "a symbolic link is not followed there");
        if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode)) break;
        reached = Descriptor(
            openat(reached.get(), part.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
    }
    if (!reached) fail("read", path, errno_text());
    if (!S_ISREG(status.st_mode)) fail("read", path, "it is not a regular file");
    return reached;
}

std::string read_file(const Descriptor& file, const fs::path& path, std::size_t limit) {
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0) fail("read", path, errno_text());
    if (!S_ISREG(status.st_mode))
        fail("read", path, S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file");
    const auto size = static_cast<std::size_t>(status.st_size);
    if (size > limit) {
        fail("read", path,
             fmt::format("it is too large: {} MiB, and the limit is {} MiB", size >> 20,
                         limit >> 20));
    }
    require_memory(size);
    std::string bytes(size, '\0');
    for (std::size_t done = 0; done < bytes.size();) {
        const ssize_t got = read(file.get(), &bytes[done], bytes.size() - done);
        if (got < 0 && errno != EINTR) fail("read", path, errno_text());
        if (got == 0) bytes.resize(done);
        if (got > 0) done += got;
    }
    return bytes;
}

std::string read_text_file(const fs::path& path) {
    const std::string bytes = read_file(path, limits::text_file_bytes);
    if (contains(bytes, {"\0", 1}))
        fail("read", path,
             "it has NUL bytes, as UTF-16 text or a binary file does; save it as UTF-8");
    std::string text;
    for (std::size_t i = utf8::starts_with_bom(bytes) ? sizeof utf8::bom : 0; i < bytes.size();
         ++i) {
        if (bytes[i] != '\r' || bytes[i + 1] != '\n') text += bytes[i] == '\r' ? '\n' : bytes[i];
    }
    return text;
}

void require_writable(const fs::path& path) {
    std::error_code ignored;
    const fs::path target = fs::weakly_canonical(fs::absolute(path), ignored);
    if (fs::is_directory(target, ignored)) fail("write", path, "it is a folder");
    if (access(target.parent_path().c_str(), W_OK) != 0 ||
        (file_stamp(target) != 0 && access(target.c_str(), W_OK) != 0))
        fail("write", path, errno_text());
}

void write_file_atomically(const fs::path& path, std::initializer_list<std::string_view> parts,
                           Durability durability) {
    // A link is followed, so that saving replaces the file and not the link.
    std::error_code ignored;
    const fs::path resolved = fs::weakly_canonical(path, ignored);
    const fs::path& target = resolved.empty() ? path : resolved;
    struct stat before {};
    const bool existed = stat(target.c_str(), &before) == 0;
    if (existed && !S_ISREG(before.st_mode)) fail("write", path, "it is not a regular file");
    if (existed && access(target.c_str(), W_OK) != 0) fail("write", path, errno_text());

    static std::atomic<int> serial;
    const fs::path draft =
        target.parent_path() / fmt::format(".texscope-{}-{}.tmp", getpid(), serial++);
    const Descriptor file(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file) fail("write", path, errno_text());
    bool whole = !existed || fchmod(file.get(), before.st_mode & 0777) == 0;
    for (const std::string_view part : parts) whole = whole && write_all(file.get(), part);
    // Sync only when replacing a file: a new file has no old contents to lose in a power cut.
    if (!whole || (existed && durability == Durability::lasting && fdatasync(file.get()) != 0) ||
        rename(draft.c_str(), target.c_str()) != 0) {
        const std::string why = errno_text();
        unlink(draft.c_str());
        fail("write", path, why);
    }
}

std::uint64_t file_stamp(const fs::path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return 0;
    const std::uint64_t changed = status.st_ctim.tv_sec * 1000000000ULL + status.st_ctim.tv_nsec;
    return (changed * 31 + status.st_ino) * 31 + status.st_size;
}

fs::path cache_folder() {
    fs::path usual = xdg_folder("XDG_CACHE_HOME", ".cache");
    const bool is_usable = make_private_folder(usual);
    // Decided once: callers keep paths into the cache, so it must not move.
    static const bool is_full = is_usable && !has_room_to_compile(usual);
    if (is_usable && !is_full) return usual;
    fs::path spare = spare_cache_folder();
    if (spare.is_absolute() && make_private_folder(spare)) return spare;
    if (is_usable) return usual;
    fail("create", usual, "set XDG_CACHE_HOME to a folder that only you can write to");
}

bool is_in_cache(const fs::path& path) {
    return path.string().starts_with(xdg_folder("XDG_CACHE_HOME", ".cache").string() + "/") ||
           path.string().starts_with(spare_cache_folder().string() + "/");
}

fs::path config_folder() { return xdg_folder("XDG_CONFIG_HOME", ".config"); }

void make_config_folder() {
    std::error_code ignored;
    if (fs::create_directories(config_folder(), ignored))
        fs::permissions(config_folder(), fs::perms::owner_all, ignored);
}

fs::path own_executable() {
    // In a library of texscope's, that is the library.
    Dl_info info{};
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(&own_executable), &info, reinterpret_cast<void**>(&module),
            RTLD_DL_LINKMAP);
    return module != nullptr && *module->l_name != '\0' ? fs::canonical(module->l_name)
                                                        : fs::read_symlink("/proc/self/exe");
}

std::optional<fs::path> find_program(const std::string& name) {
    const auto runs = [](const fs::path& path) {
        std::error_code ignored;
        return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path, ignored);
    };
    if (name.find('/') != std::string::npos)
        return runs(name) ? std::optional<fs::path>(name) : std::nullopt;
    const char* search = std::getenv("PATH");
    for (const std::string_view folder : split(search != nullptr ? search : "/usr/bin:/bin", ':')) {
        if (!folder.empty() && runs(fs::path(folder) / name)) return fs::path(folder) / name;
    }
    return std::nullopt;
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
    std::string name = parent / "work-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) fail("create a folder in", parent, errno_text());
    path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
}

}  // namespace texscope
