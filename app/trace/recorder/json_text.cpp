#include "trace/recorder/json_text.h"

namespace texscope::recorder {
namespace {

/// The length of the UTF-8 sequence that `text` starts with; 0 if that is not a valid one.
std::size_t sequence_length(std::string_view text) {
    const auto lead = static_cast<u8>(text[0]);
    const std::size_t length = lead >= 0xf0 ? 4 : (lead >= 0xe0 ? 3 : 2);
    if (lead < 0xc2 || lead > 0xf4 || text.size() < length) return 0;
    u32 code = lead & (0xffU >> (length + 1));
    for (std::size_t i = 1; i < length; ++i) {
        if ((text[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (text[i] & 0x3f);
    }
    constexpr u32 least[] = {0, 0, 0x80, 0x800, 0x10000};
    return code >= least[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length
                                                                                         : 0;
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
    out += '"';
    for (std::size_t i = 0; i < text.size(); ++i) {
        const auto byte = static_cast<u8>(text[i]);
        if (byte == '"' || byte == '\\') out += '\\';
        if (byte < 0x20) {
            out += fmt::format("\\u{:04x}", byte);
        } else if (byte < 0x80) {
            out += text[i];
        } else if (const std::size_t length = sequence_length(text.substr(i))) {
            out += text.substr(i, length);
            i += length - 1;
        } else {
            out += "\\ufffd";
        }
    }
    out += '"';
}

}  // namespace texscope::recorder
