#include "trace/texels/layout_guess.h"

#include <algorithm>
#include <cmath>

#include "core/limits.h"
#include "trace/texels/layout_clues.h"

namespace texscope::trace {
namespace {

constexpr u64 longest_side = limits::texture_side;
constexpr u64 longest_single_row = 64;  // a table, rather than a picture
constexpr u64 pitch_alignment = 512;    // as cudaMallocPitch gives
constexpr const char* from_user = "your correction";

/// The usual texel format for this element type: bytes are normalized channels, and a single 32-bit
/// word is a packed colour.
TexelLayout as_picture(TexelLayout element) {
    if (element.channel_bytes == 8 && element.numeric != Numeric::floating)
        return {element.numeric, static_cast<u8>(element.channels == 1 ? 2 : 4), 4};
    if (element.numeric != Numeric::uint) return element;
    if (element.channel_bytes == 1) return {Numeric::unorm, element.channels, 1};
    return element.channel_bytes == 4 && element.channels == 1 ? TexelLayout{Numeric::unorm, 4, 1}
                                                               : element;
}

class Guesser {
  public:
    Guesser(const RecordedResource& memory, LayoutClues clues, const LayoutCorrection& correction)
        : clues_(std::move(clues)), correction_(correction), is_gl_(memory.parent.has_value()) {
        offset_ = correction.offset.value_or(clues_.view ? clues_.view->offset : clues_.offset);
        if (!correction.offset && offset_ >= memory.memory.bytes) offset_ = 0;
        bytes_ = memory.memory.bytes - std::min(offset_, memory.memory.bytes);
        if (clues_.view) clues_.element = clues_.view->texel;
        if (clues_.view) clues_.element_from = clues_.view_from;
    }

    LayoutGuess guess() const {
        LayoutGuess guess = uncorrected();
        PictureLayout& layout = guess.layout;
        const bool is_packed = layout.pitch == layout.row_bytes();
        if (correction_.width) {
            layout.size.width = *correction_.width;
            if (is_packed || layout.pitch < layout.row_bytes()) layout.pitch = layout.row_bytes();
        }
        if (correction_.pitch) {
            layout.pitch = std::max<u64>(*correction_.pitch, 1);
            if (!correction_.width && layout.row_bytes() > layout.pitch)
                layout.size.width = side(layout.pitch / layout.texel.bytes());
        }
        if (correction_.width || correction_.pitch) layout.size.height = side(rows_in(layout));
        if (correction_.height) layout.size.height = *correction_.height;
        if (correction_.width || correction_.height || correction_.pitch)
            guess.size_from = from_user;
        if (correction_.texel) guess.texel_from = from_user;
        guess.is_declared = guess.is_declared && !correction_.any();
        layout.offset = offset_;
        layout.slice_bytes = layout.pitch * layout.size.height;
        layout.slices = std::max<u64>(bytes_ / std::max<u64>(layout.slice_bytes, 1), 1);
        return guess;
    }

  private:
    static int side(u64 length) {
        return static_cast<int>(std::clamp<u64>(length, 1, longest_side));
    }

    /// The last row needs no padding.
    u64 rows_in(const PictureLayout& layout) const {
        return bytes_ < layout.row_bytes() ? 0 : (bytes_ - layout.row_bytes()) / layout.pitch + 1;
    }

    /// The texel layout to assume when no size clue gives the bytes per texel.
    TexelLayout plain_texel() const {
        if (correction_.texel) return *correction_.texel;
        if (clues_.view) return clues_.view->texel;
        if (clues_.element) return as_picture(*clues_.element);
        return *texel_of((clues_.rows ? clues_.rows->row_bytes : bytes_) % 4 == 0 ? 4 : 1, {});
    }

    /// The likeliest texel of this many bytes, if the element's type allows one.
    std::optional<TexelLayout> texel_of(u64 bytes, const std::optional<TexelLayout>& like) const {
        if (correction_.texel || clues_.element) {
            TexelLayout texel = plain_texel();
            if (bytes == u64{1} * texel.bytes()) return texel;
            if (correction_.texel) return std::nullopt;
            texel = *clues_.element;
            const u64 channels = bytes / texel.bytes();
            if (texel.channels > 1 || bytes % texel.bytes() != 0 || channels < 2 || channels > 4)
                return std::nullopt;
            texel.channels = static_cast<u8>(channels);
            return as_picture(texel);
        }
        if (like && bytes == u64{1} * like->bytes()) return like;
        if (bytes == 2) return TexelLayout{Numeric::uint, 1, 2};
        if (bytes == 1 || bytes == 3 || (bytes == 4 && is_gl_))
            return TexelLayout{Numeric::unorm, static_cast<u8>(bytes), 1};
        if (bytes == 0 || bytes > 16 || bytes % 4 != 0) return std::nullopt;
        return TexelLayout{Numeric::floating, static_cast<u8>(bytes / 4), 4};
    }

    LayoutGuess made(TexelLayout texel, u64 width, u64 height, u64 pitch, std::string from) const {
        LayoutGuess guess{{texel, {side(width), side(height)}, pitch}, std::move(from)};
        guess.texel_from = clues_.element ? clues_.element_from : "the bytes that each texel has";
        if (pitch == 0) guess.layout.pitch = guess.layout.row_bytes();
        return guess;
    }

    /// A guess, if a picture of this size accounts for all of the memory.
    std::optional<LayoutGuess> exact_fit(u64 width, u64 height, const SizeClue& clue) const {
        if (width == 0 || height == 0 || width > longest_side || height > longest_side)
            return std::nullopt;
        if (!clues_.rows && bytes_ % height != 0) return std::nullopt;
        const u64 pitch = clues_.rows ? clues_.rows->pitch : bytes_ / height;
        const u64 row_bytes = clues_.rows ? clues_.rows->row_bytes : pitch;
        if (bytes_ < row_bytes || (bytes_ - row_bytes) / std::max<u64>(pitch, 1) + 1 < height)
            return std::nullopt;
        // An argument that equals the pitch says that the rest of each row is padding.
        const TexelLayout plain = plain_texel();
        const bool is_padded =
            !clues_.rows && pitch > width * plain.bytes() &&
            pitch < 2 * width * plain.bytes() + pitch_alignment &&
            std::any_of(clues_.pitches.begin(), clues_.pitches.end(), [&](u64 given) {
                return given != width && given != height &&
                       (given == pitch || given * plain.bytes() == pitch);
            });
        const std::optional<TexelLayout> texel =
            row_bytes % width == 0 ? texel_of(row_bytes / width, clue.texel) : std::nullopt;
        if (!texel && !is_padded) return std::nullopt;
        // Treat alignment padding as padding, even if it happens to have room for more channels.
        if (is_padded && clues_.element && pitch % pitch_alignment == 0 &&
            pitch - width * plain.bytes() < pitch_alignment)
            return made(plain, width, height, pitch, clue.from);
        return made(texel.value_or(plain), width, height, pitch, clue.from);
    }

    std::optional<LayoutGuess> exact_fit(const SizeClue& clue) const {
        // Cap the slack at the largest block size, so that a damaged capture cannot make this loop
        // slow.
        const u64 slack_x = std::min<u64>({clue.slack_x, clue.width, limits::threads_per_block});
        const u64 slack_y = std::min<u64>({clue.slack_y, clue.height, limits::threads_per_block});
        for (u64 y = 0; y < slack_y; ++y) {
            for (u64 x = 0; x < slack_x; ++x) {
                if (auto guess = exact_fit(clue.width - x, clue.height - y, clue)) return guess;
            }
        }
        return std::nullopt;
    }

    /// A guess from named size arguments, for memory that is larger than the picture.
    std::optional<LayoutGuess> loose_fit(const SizeClue& clue) const {
        if (!clue.is_named || clue.width > longest_side) return std::nullopt;
        LayoutGuess guess = made(plain_texel(), clue.width, clue.height,
                                 clues_.rows ? clues_.rows->pitch : 0, clue.from);
        const u64 rows = rows_in(guess.layout);
        if (rows < std::max<u64>(clue.height, 1) || guess.layout.row_bytes() > guess.layout.pitch)
            return std::nullopt;
        if (clue.height == 0) guess.layout.size.height = side(rows);
        return guess;
    }

    LayoutGuess near_square() const {
        TexelLayout texel = plain_texel();
        if (bytes_ < u64{1} * texel.bytes() && !correction_.texel) texel = {Numeric::unorm, 1, 1};
        u64 count = bytes_ / texel.bytes();
        if (clues_.view && !correction_.texel) count = std::min(count, clues_.view->size.width);
        if (count <= longest_single_row) return made(texel, count, 1, 0, "its length alone");
        // Prefer a width that divides the texel count: it loses no texel, and is often the true
        // width.
        const auto root = static_cast<u64>(std::ceil(std::sqrt(static_cast<double>(count))));
        u64 width = root;
        while (width <= std::min(2 * root, longest_side) && count % width != 0) ++width;
        if (count % width != 0 || width > longest_side) width = std::min(root, longest_side);
        return made(texel, width, count / width, 0, "its length alone, as nearly a square");
    }

    LayoutGuess uncorrected() const {
        if (const std::optional<MemoryView>& view = clues_.view; view && view->size.height > 0) {
            const TexelLayout texel = plain_texel();
            LayoutGuess guess = made(texel, view->size.width * view->texel.bytes() / texel.bytes(),
                                     view->size.height, view->pitch, clues_.view_from);
            guess.layout.size.height =
                std::min(guess.layout.size.height, side(rows_in(guess.layout)));
            guess.is_declared = true;
            return guess;
        }
        if (correction_.width && correction_.height) {
            if (auto guess = exact_fit(*correction_.width, *correction_.height, {})) return *guess;
        }
        for (const SizeClue& clue : clues_.sizes) {
            if (auto guess = exact_fit(clue)) return *guess;
        }
        for (const SizeClue& clue : clues_.sizes) {
            if (auto guess = loose_fit(clue)) return *guess;
        }
        if (const std::optional<RowClue>& rows = clues_.rows) {
            LayoutGuess guess = made(plain_texel(), rows->row_bytes / plain_texel().bytes(), 1,
                                     rows->pitch, rows->from);
            guess.layout.size.height = side(rows_in(guess.layout));
            if (rows_in(guess.layout) > 0) return guess;
        }
        return near_square();
    }

    LayoutClues clues_;
    const LayoutCorrection& correction_;
    bool is_gl_;
    u64 offset_ = 0;
    u64 bytes_ = 0;  // from the offset on
};

}  // namespace

LayoutCorrection correction_of(const LayoutCorrections& corrections, ResourceIndex memory) {
    const auto found = corrections.find(memory);
    return found != corrections.end() ? found->second : LayoutCorrection();
}

LayoutGuess guess_layout(const Capture& capture, ResourceIndex memory, CallIndex call,
                         const LayoutCorrection& correction) {
    return Guesser(capture.resources[memory], gather_layout_clues(capture, memory, call),
                   correction)
        .guess();
}

std::optional<PictureLayout> layout_of(const Capture& capture, ResourceIndex resource, int level,
                                       CallIndex call, const LayoutCorrections& corrections) {
    if (capture.resources[resource].kind == ResourceKind::array)
        return array_layout(capture, resource, level);
    return guess_layout(capture, resource, call, correction_of(corrections, resource)).layout;
}

}  // namespace texscope::trace
