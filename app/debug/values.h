// A thread's variables at one step, by their names in the source.
#pragma once

#include "core/json.h"
#include "debug/thread_trace.h"

namespace texscope::debug {

/// A variable or a part of one.
struct Value {
    std::string name;
    u32 type = 0;
    u64 address = 0;
    /// What was there before this time is another call's.
    u32 since = 0;
    u8 first_bit = 0, bits = 0;
    /// Among DebugInfo::variables, unless a pointer leads to it; `offset` is its place in that.
    u32 variable = none;
    u64 offset = 0;
};

/// One function of the call stack.
struct StackEntry {
    std::string routine;
    SourceLine line;
    u32 frame = 0;
    u32 scope = 0;
};

/// The innermost first.
std::vector<StackEntry> call_stack(const ThreadTrace& trace, u32 step);

/// The trace must outlive it.
class Values {
  public:
    Values(const ThreadTrace& trace, u32 time) : trace_(trace), time_(time) {}

    /// Those that are in scope and have a value, in the source's order; those of the module last.
    std::vector<Value> variables(const StackEntry& where) const;
    /// Such as `c.x`, `tile[3][4]` or `p->gain`.
    std::optional<Value> find(const StackEntry& where, std::string_view path) const;
    u64 part_count(const Value& given) const;
    Value part(const Value& given, u64 index) const;

    const Type& type_of(const Value& value) const { return trace_.code->info.types[value.type]; }
    /// On one line; an array or a struct is cut short after about `room` characters. Floats have
    /// all
    /// the digits that identify them, or if `is_brief` four.
    std::string text(const Value& given, std::size_t room = 80, bool is_brief = false) const;
    /// Null for what has no value yet.
    Json json(const Value& given) const;
    /// Nothing unless it is a number with a value.
    std::optional<double> number(const Value& given) const;
    bool has_non_finite(const Value& given) const;
    bool is_written_since(const Value& value, u32 time) const;
    /// "input + 12 (48 bytes)", and so on.
    std::string address_text(u64 address, u64 element_bytes) const;

  private:
    std::optional<Value> value_of(u32 variable, const CallFrame& frame) const;
    /// What a reference refers to; any other value itself.
    Value resolved(Value value) const;
    std::optional<u64> bits(const Value& value) const;
    u64 size_of(const Value& value) const;
    std::string scalar_text(const Value& value, u64 stored) const;

    const ThreadTrace& trace_;
    u32 time_;
};

/// The number that these bits are in a type of that kind; nothing for any other kind.
std::optional<double> number_in(const Type& type, u64 bits);

/// Null if the handle is none of the launch's.
const LaunchCopy::Object* object_of(const LaunchCopy& launch, u64 handle, bool is_surface);
/// `tex2D(input, 1.5, 2.5) = (0.25, 1)`.
std::string access_text(const ThreadTrace& trace, const ImageAccess& access);

}  // namespace texscope::debug
