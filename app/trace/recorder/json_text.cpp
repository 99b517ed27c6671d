#include "trace/recorder/json_text.h"

#include <utf8cpp/utf8.h>

namespace texscope::recorder {

void append_json_string(std::string& out, std::string_view text) {
    out += '"';
    for (const char byte : utf8::replace_invalid(text)) {
        if (byte == '"' || byte == '\\') out += '\\';
        if (static_cast<u8>(byte) < 0x20) {
            out += fmt::format("\\u{:04x}", static_cast<u8>(byte));
        } else {
            out += byte;
        }
    }
    out += '"';
}

std::string hexadecimal_bytes(std::string_view bytes) {
    std::string digits;
    for (const char byte : bytes)
        digits += {"0123456789abcdef"[byte >> 4 & 15], "0123456789abcdef"[byte & 15]};
    return digits;
}

}  // namespace texscope::recorder
