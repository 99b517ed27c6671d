#include "io/exr.h"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>

#include "core/limits.h"
#include "io/picture_builder.h"

namespace texscope {
namespace {

/// The channel for each of the texture's; an empty name leaves that one at its default.
std::vector<std::string> choose_channels(const std::vector<std::string>& names) {
    if (names.size() == 1) return names;
    const auto has = [&](const std::string& name) {
        return std::find(names.begin(), names.end(), name) != names.end();
    };
    std::vector<std::string> layers{""};
    for (const std::string& name : names) layers.push_back(name.substr(0, name.rfind('.') + 1));
    for (const std::string& layer : layers) {
        for (const std::string_view letters :
             {"RGBA", "XYZW", "YA", "rgba", "xyzw", "UVW", "uvw"}) {
            std::vector<std::string> chosen;
            for (const char letter : letters)
                chosen.push_back(has(layer + letter) ? layer + letter : "");
            const bool colour = letters == "RGBA" && (has(layer + 'G') || has(layer + 'B'));
            if (chosen[0].empty() && !colour) continue;
            while (chosen.back().empty()) chosen.pop_back();
            return chosen;
        }
    }
    return {names.begin(), names.begin() + std::min<std::ptrdiff_t>(4, std::ssize(names))};
}

Shape window_shape(const Format& format, const Imath::Box2i& window) {
    return checked_shape(format, i64{window.max.x} - window.min.x + 1,
                         i64{window.max.y} - window.min.y + 1);
}

Imf::Slice slice_of(const Image& image, int channel, Imf::PixelType type,
                    const Imath::Box2i& window) {
    return Imf::Slice::Make(
        type, image.bytes().data() + i64{channel} * image.format().layout.channel_bytes, window,
        image.format().texel_bytes(), image.shape().row_bytes());
}

Picture read_luminance_and_chroma(const std::filesystem::path& path) {
    Imf::RgbaInputFile file(path.c_str());
    const Imath::Box2i window = file.dataWindow();
    Picture picture = blank_picture(window_shape(format_named("rgba16f"), window), 4, false);
    const Imf::Slice rows = slice_of(picture.image, 0, Imf::HALF, window);
    file.setFrameBuffer(reinterpret_cast<Imf::Rgba*>(rows.base), 1, picture.image.size().width);
    file.readPixels(window.min.y, window.max.y);
    picture.notes.emplace_back("luminance and chroma were converted to RGB");
    return picture;
}

Picture read_channels(Imf::InputPart file) {
    const Imf::ChannelList& list = file.header().channels();
    std::vector<std::string> names;
    for (auto channel = list.begin(); channel != list.end(); ++channel)
        names.emplace_back(channel.name());
    if (names.empty()) throw FileError("it has no channels");
    const std::vector<std::string> chosen = choose_channels(names);

    std::optional<Imf::PixelType> type;
    for (const std::string& name : chosen) {
        if (!name.empty()) type = !type || *type == list[name].type ? list[name].type : Imf::FLOAT;
        std::erase(names, name);
    }
    const auto count = static_cast<int>(chosen.size());
    const Format& format = format_with(type == Imf::UINT ? Numeric::uint : Numeric::floating, count,
                                       type == Imf::HALF ? 2 : 4);
    const Imath::Box2i window = file.header().dataWindow();
    Picture picture = blank_picture(window_shape(format, window), count, chosen[0].ends_with('Y'));
    Imf::FrameBuffer frame;
    for (int c = 0; c < count; ++c) {
        if (!chosen[c].empty()) frame.insert(chosen[c], slice_of(picture.image, c, *type, window));
    }
    file.setFrameBuffer(frame);
    file.readPixels(window.min.y, window.max.y);
    if (!names.empty()) {
        picture.notes.push_back(fmt::format("read the channels {} and left out {}",
                                            fmt::join(chosen, " "), fmt::join(names, " ")));
    }
    if (window != file.header().displayWindow()) {
        picture.notes.push_back(fmt::format("texel (0, 0) is the data window's corner, ({}, {})",
                                            window.min.x, window.min.y));
    }
    return picture;
}

/// The first part with colours, or else the first that is not deep.
int choose_part(const Imf::MultiPartInputFile& file) {
    std::optional<int> flat;
    for (int part = 0; part < file.parts(); ++part) {
        const Imf::Header& header = file.header(part);
        if (header.hasType() && Imf::isDeepData(header.type())) continue;
        if (header.channels().findChannel("R") != nullptr ||
            header.channels().findChannel("Y") != nullptr)
            return part;
        if (!flat) flat = part;
    }
    return flat.value_or(0);
}

Picture read_best_part(const std::filesystem::path& path) {
    Imf::MultiPartInputFile file(path.c_str());
    const int chosen = choose_part(file);
    const Imf::Header& header = file.header(chosen);
    const bool has_chroma = chosen == 0 && header.channels().findChannel("RY") != nullptr &&
                            header.channels().findChannel("R") == nullptr;
    Picture picture = has_chroma ? read_luminance_and_chroma(path) : read_channels({file, chosen});
    if (header.hasTileDescription() && header.tileDescription().mode != Imf::ONE_LEVEL)
        picture.notes.emplace_back("read level 0 and left out the smaller levels");
    if (file.parts() == 1) return picture;
    std::vector<std::string> others;
    for (int part = 0; part < file.parts(); ++part) {
        if (part != chosen) others.push_back(file.header(part).name());
    }
    picture.notes.push_back(fmt::format("it has {} parts: read '{}' and left out '{}'",
                                        file.parts(), header.name(), fmt::join(others, "', '")));
    return picture;
}

}  // namespace

Picture read_exr(const std::filesystem::path& path) {
    // The library sizes its tables from the header as soon as the file is opened.
    Imf::Header::setMaxImageSize(limits::texture_side, limits::texture_side);
    try {
        return read_best_part(path);
    } catch (const Iex::BaseExc& error) {
        throw FileError(fmt::format("the OpenEXR file is damaged, truncated or too large: {}",
                                    printable(error.what())));
    }
}

std::string encode_exr(const Image& image, std::vector<std::string>& losses) {
    const Format& format = image.format();
    const bool is_unsigned = format.layout.numeric == Numeric::uint;
    const Format& written =
        format.is_float()
            ? format
            : format_with(is_unsigned ? Numeric::uint : Numeric::floating, format.channels(), 4);
    const Image rows =
        convert({image, format.channels(), false, {}}, {&written, image.size()}, losses);
    const Imf::PixelType float_type = written.layout.channel_bytes == 2 ? Imf::HALF : Imf::FLOAT;
    const Imf::PixelType type = is_unsigned ? Imf::UINT : float_type;

    Imf::Header header(image.size().width, image.size().height);
    Imf::FrameBuffer frame;
    for (int c = 0; c < format.channels(); ++c) {
        const std::string name(1, format.channels() == 1 ? 'Y' : "RGBA"[c]);
        header.channels().insert(name, Imf::Channel(type));
        frame.insert(name, slice_of(rows, c, type, header.dataWindow()));
    }
    Imf::StdOSStream stream;
    {
        Imf::OutputFile file(stream, header);  // its destructor writes the table of row offsets
        file.setFrameBuffer(frame);
        file.writePixels(image.size().height);
    }
    return stream.str();
}

}  // namespace texscope
