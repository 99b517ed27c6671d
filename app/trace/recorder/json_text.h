// JSON written straight into a string. The recorder runs inside every CUDA call, so it builds no
// tree.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <string>
#include <string_view>

#include "core/portable.h"

namespace texscope::recorder {

/// Bytes that are not UTF-8 are replaced.
void append_json_string(std::string& out, std::string_view text);

std::string hexadecimal_bytes(std::string_view bytes);
inline std::string hexadecimal(u64 value) { return fmt::format("{:#x}", value); }
inline u64 address_of(const volatile void* pointer) { return reinterpret_cast<u64>(pointer); }

class JsonObject {
  public:
    template <class Value>
    JsonObject& add(std::string_view key, const Value& value) {
        if (!members_.empty()) members_ += ',';
        members_.append("\"").append(key).append("\":");
        append(value);
        return *this;
    }
    template <class Value>
    JsonObject& add(std::string_view key, std::initializer_list<Value> values) {
        return add<std::initializer_list<Value>>(key, values);
    }
    /// For text, lists and objects.
    template <class Value>
    JsonObject& add_unless_empty(std::string_view key, const Value& value) {
        return value.empty() ? *this : add(key, value);
    }
    JsonObject& merge(const JsonObject& other) {
        members_.append(empty() || other.empty() ? "" : ",").append(other.members_);
        return *this;
    }

    bool empty() const { return members_.empty(); }
    std::string line() const { return "{" + members_ + "}\n"; }

  private:
    template <class Value>
    void append(const Value& value) {
        if constexpr (std::is_same_v<Value, JsonObject>) {
            members_.append("{").append(value.members_).append("}");
        } else if constexpr (std::is_convertible_v<Value, std::string_view>) {
            append_json_string(members_, value);
        } else if constexpr (std::is_floating_point_v<Value>) {
            const std::string digits = fmt::format("{}", value);
            members_ += std::isfinite(value) ? digits : '"' + digits + '"';
        } else if constexpr (std::is_same_v<Value, bool>) {
            members_ += value ? "true" : "false";
        } else if constexpr (std::is_integral_v<Value>) {
            members_ += fmt::format_int(value).c_str();
        } else if constexpr (requires { value.second; }) {
            members_ += '[', append(value.first), members_ += ',', append(value.second);
            members_ += ']';
        } else {
            members_ += '[';
            for (const auto& item : value) append(item), members_ += ',';
            if (members_.back() == ',') members_.pop_back();
            members_ += ']';
        }
    }

    std::string members_;
};

}  // namespace texscope::recorder
