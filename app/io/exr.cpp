#include "io/exr.h"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>

#include <cstring>

#include "core/limits.h"
#include "io/picture_builder.h"

namespace texscope {
namespace {

class MemoryStream : public Imf::IStream {
  public:
    explicit MemoryStream(std::string_view bytes) : Imf::IStream("image"), bytes_(bytes) {}

    bool read(char* out, int count) override {
        if (position_ > bytes_.size() ||
            bytes_.size() - position_ < static_cast<std::size_t>(count)) {
            throw Iex::InputExc("The file is truncated.");
        }
        position_ += bytes_.copy(out, count, position_);
        return position_ < bytes_.size();
    }
    std::uint64_t tellg() override { return position_; }
    void seekg(std::uint64_t position) override { position_ = position; }

  private:
    std::string_view bytes_;
    std::size_t position_ = 0;
};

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

Picture read_luminance_and_chroma(std::string_view bytes) {
    MemoryStream stream(bytes);
    Imf::RgbaInputFile file(stream);
    const Imath::Box2i window = file.dataWindow();
    Picture picture = blank_picture(window_shape(format_named("rgba16f"), window), 4, false);
    const Imf::Slice rows = slice_of(picture.image, 0, Imf::HALF, window);
    file.setFrameBuffer(reinterpret_cast<Imf::Rgba*>(rows.base), 1, picture.image.size().width);
    file.readPixels(window.min.y, window.max.y);
    picture.notes.emplace_back("luminance and chroma were converted to RGB");
    return picture;
}

Picture read_channels(std::string_view bytes) {
    MemoryStream stream(bytes);
    Imf::InputFile file(stream);
    const Imf::ChannelList& list = file.header().channels();
    if (list.findChannel("RY") != nullptr && list.findChannel("R") == nullptr)
        return read_luminance_and_chroma(bytes);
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

}  // namespace

Picture read_exr(std::string_view bytes) {
    // The library sizes its tables from the header as soon as the file is opened.
    Imf::Header::setMaxImageSize(limits::texture_side, limits::texture_side);
    try {
        return read_channels(bytes);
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
