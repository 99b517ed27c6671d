#include "pipeline/source.h"

#include <fmt/format.h>

#include "io/image_file.h"

namespace texscope {

Source::Source(const InputSource& choice, bool is_missing, Log& log)
    : choice_(choice),
      is_missing_(is_missing),
      pattern_(is_missing ? Pattern::zero : find_pattern(choice.name)) {
    if (pattern_) return;
    std::error_code ignored;
    if (choice.name.find_first_of("./") == std::string::npos &&
        !std::filesystem::exists(choice.name, ignored)) {
        throw FileError(
            fmt::format("'{}' is neither a file nor a test pattern; the patterns are {}",
                        choice.name, fmt::join(Names<Pattern>::names, ", ")));
    }
    picture_ = read_picture(choice.name, choice.raw, choice.array, choice.prefers_slices);
    for (const std::string& note : picture_.notes)
        log.warning("file", fmt::format("{}: {}", choice.name, note));
}

std::optional<Shape> Source::file_shape() const {
    if (pattern_) return std::nullopt;
    // In two channels, grey and alpha would show as red and green.
    const TexelLayout layout = picture_.image.format().layout;
    const int channels = picture_.grey && picture_.channels == 2 ? 4 : layout.channels;
    Shape shape = picture_.image.shape();
    shape.format = &format_with(layout.numeric, channels, layout.channel_bytes);
    return shape;
}

int Source::channels() const {
    if (pattern_) return 4;
    return picture_.grey ? picture_.channels + 2 : picture_.channels;
}

Contents Source::contents() const {
    if (is_missing_ || pattern_ == Pattern::zero) return {};
    return {Contents::Kind::loaded, std::filesystem::path(choice_.name).filename()};
}

Image Source::image(const Shape& shape, Log& log) const {
    if (pattern_) return make_pattern(*pattern_, shape);
    std::vector<std::string> losses;
    Image converted = convert(picture_, shape, losses);
    for (const std::string& loss : losses)
        log.warning("file", fmt::format("{}: {}", choice_.name, loss));
    return converted;
}

}  // namespace texscope
