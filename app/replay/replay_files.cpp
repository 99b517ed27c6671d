#include <fmt/format.h>

#include "compile/cache.h"
#include "core/digest.h"
#include "io/image_file.h"
#include "platform/files.h"
#include "replay/replay.h"
#include "trace/capture/sources.h"
#include "trace/recording/script_source.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t most_source_files = 2000;

/// A copy that is already there may have the user's edits, and stays.
void copy_source(Replay& replay, const std::string& copy) {
    const std::string stored = trace::read_source_copy(replay.capture_folder, copy);
    std::string text = trace::read_original(replay.sources, copy).value_or(stored);
    // A partial copy of a script is device code already.
    if (copy.ends_with(".py") && (text != stored || !replay.sources.contains(copy)))
        text = trace::device_code_of_script(text);
    const fs::path path = replay.source_folder / copy;
    const std::string there = file_stamp(path) != 0 ? read_text_file(path) : stored;
    if (there == stored || there == text) {
        std::error_code ignored;
        fs::create_directories(path.parent_path(), ignored);
        if (file_stamp(path) == 0 || text != there)
            write_file_atomically(path, {text}, Durability::quick);
    } else if (!replay.sources.contains(copy) || replay.sources.at(copy).digest != sha256(there)) {
        replay.losses.push_back(fmt::format(
            "{} has the edits that you saved earlier; delete it to have the recorded text again",
            path.string()));
    }
}

/// All of them, as the kernel's file may include any.
void copy_sources(Replay& replay) {
    const fs::path sources = replay.capture_folder / "sources";
    // This also proves that no link leads to the folder.
    copy_source(replay, replay.source_copy);
    std::error_code failure;
    std::size_t count = 0;
    for (fs::recursive_directory_iterator entry(sources, failure);
         !failure && entry != fs::recursive_directory_iterator() && count < most_source_files;
         entry.increment(failure)) {
        std::error_code ignored;
        const std::string copy = entry->path().lexically_relative(sources);
        if (!fs::is_regular_file(entry->symlink_status(ignored)) || copy == replay.source_copy)
            continue;
        ++count;
        try {
            copy_source(replay, copy);
        } catch (const FileError& error) {
            replay.losses.emplace_back(error.what());
        }
    }
}

Image assemble(const ReplayPicture& picture, trace::SnapshotFiles& files) {
    Image image(picture.shape);
    for (int level = 0; level < picture.shape.levels; ++level) {
        const auto& [hash, layout] = picture.levels[level];
        for (int z = 0; !hash.empty() && z < picture.shape.level(level).depth; ++z) {
            const Image slice =
                trace::cut_picture(files.texels(hash), layout, picture.first_slice + z);
            std::ranges::copy(slice.bytes(),
                              &image.bytes()[picture.shape.offset_of({0, 0, z, level})]);
        }
    }
    return image;
}

}  // namespace

void write_replay_files(Replay& replay) {
    prune_cache();
    trace::SnapshotFiles files(replay.capture_folder);
    for (const ReplayPicture& picture : replay.pictures) {
        const Image image = assemble(picture, files);
        std::error_code ignored;
        fs::create_directories(picture.path.parent_path(), ignored);
        save_image(picture.path, image);
    }
    if (!replay.has_source) return;
    try {
        copy_sources(replay);
    } catch (const FileError& error) {
        replay.losses.emplace_back(error.what());
        replay.has_source = false;
    }
}

}  // namespace texscope
