// A JSON value from an event. One that is missing, or of another type, reads as empty or zero.
#pragma once

#include <simdjson.h>

#include <optional>
#include <string>

#include "trace/capture/resource.h"

namespace texscope::trace {

class Field {
  public:
    Field() = default;
    explicit Field(simdjson::dom::element element) : element_(element) {}

    explicit operator bool() const { return element_.has_value(); }

    Field operator[](std::string_view key) const {
        simdjson::dom::element member;
        return element_ && (*element_)[key].get(member) == 0 ? Field(member) : Field();
    }
    Field at(std::size_t index) const {
        simdjson::dom::element item;
        return element_ && element_->at(index).get(item) == 0 ? Field(item) : Field();
    }

    std::string_view view() const { return as<std::string_view>(); }
    std::string text() const { return std::string(view()); }
    bool flag() const { return as<bool>(); }
    double number() const { return as<double>(); }
    u64 count() const { return as<std::uint64_t>(); }
    u32 word() const { return static_cast<u32>(count()); }
    int integer() const { return static_cast<int>(as<std::int64_t>()); }
    i64 wide_integer() const { return as<std::int64_t>(); }
    u64 hexadecimal() const { return std::strtoull(text().c_str(), nullptr, 16); }
    Extent extent() const { return {at(0).word(), at(1).word(), at(2).word()}; }
    /// Text as it is, and all else as JSON.
    std::string shown() const {
        return !element_ || element_->is_string() ? text() : simdjson::minify(*element_);
    }

    template <class Visit>
    void each(const Visit& visit) const {
        simdjson::dom::array items;
        if (!element_ || element_->get(items) != 0) return;
        for (const simdjson::dom::element item : items) visit(Field(item));
    }
    template <class Visit>
    void each_member(const Visit& visit) const {
        simdjson::dom::object members;
        if (!element_ || element_->get(members) != 0) return;
        for (const auto member : members) visit(member.key, Field(member.value));
    }

  private:
    template <class T>
    T as() const {
        T value{};
        return element_ && element_->get(value) == 0 ? value : T{};
    }

    std::optional<simdjson::dom::element> element_;
};

}  // namespace texscope::trace
