#include "io/npz.h"

#include <zip.h>

#include <map>
#include <memory>

#include "core/limits.h"
#include "io/npy.h"
#include "io/picture_builder.h"

namespace texscope {
namespace {

using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

Archive open_archive(std::string_view bytes) {
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t* const source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &error);
    Archive archive(source != nullptr ? zip_open_from_source(source, ZIP_RDONLY, &error) : nullptr,
                    zip_discard);
    const std::string why = zip_error_strerror(&error);
    zip_error_fini(&error);
    if (archive) return archive;
    zip_source_free(source);
    throw FileError("its zip archive is damaged or cut short: " + why);
}

std::string unpack(zip_t* archive, u64 index) {
    zip_stat_t entry;
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
        zip_fopen_index(archive, index, 0), zip_fclose);
    if (!file || zip_stat_index(archive, index, 0, &entry) != 0)
        throw FileError(zip_strerror(archive));
    if (entry.size > limits::image_file_bytes)
        throw FileError(fmt::format("the array is too large: the limit is {} MiB",
                                    limits::texture_bytes >> 20));
    require_memory(entry.size);
    // The checksum is compared only when a read meets the end.
    std::string bytes(entry.size + 1, '\0');
    if (zip_fread(file.get(), bytes.data(), bytes.size()) != static_cast<i64>(entry.size) ||
        zip_fread(file.get(), &bytes.back(), 1) != 0)
        throw FileError(
            fmt::format("its zip archive is damaged: {}", zip_file_strerror(file.get())));
    bytes.pop_back();
    return bytes;
}

}  // namespace

Picture read_npz(std::string_view bytes, const std::string& name, bool prefers_slices) {
    constexpr std::string_view extension = ".npy";
    const Archive archive = open_archive(bytes);
    std::map<std::string, u64> arrays;
    for (i64 index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
        const char* const entry = zip_get_name(archive.get(), index, 0);
        const std::string_view file = entry != nullptr ? entry : "";
        if (file.ends_with(extension) && !file.starts_with("__MACOSX/"))
            arrays.emplace(file.substr(0, file.size() - extension.size()), index);
    }
    if (arrays.empty())
        throw FileError(
            "it is a zip archive, such as a PyTorch checkpoint, with no .npy file in it; unpack it "
            "first");
    const auto chosen = name.empty() && arrays.size() == 1 ? arrays.begin() : arrays.find(name);
    if (chosen != arrays.end())
        return read_npy(unpack(archive.get(), chosen->second), prefers_slices);
    std::vector<std::string_view> names;
    for (const auto& entry : arrays) names.push_back(entry.first);
    throw FileError(fmt::format(
        "{}; choose from {} with --array",
        name.empty() ? "it has several arrays" : fmt::format("it has no array '{}'", name),
        fmt::join(names, ", ")));
}

}  // namespace texscope
