#include "debug/values.h"

#include <fmt/format.h>

#include <cmath>

#include "core/image/value_text.h"
#include "core/sampler/fetch_call.h"

namespace texscope::debug {
namespace {

using Kind = Type::Kind;

constexpr u64 most_parts_in_json = 256;
constexpr u64 most_bytes_searched = 64 << 10;

i64 as_signed(u64 bits, u64 width) {
    return static_cast<i64>(bits << (64 - width)) >> (64 - width);
}

bool has_parts(const Type& type) { return type.kind == Kind::array || type.kind == Kind::record; }

/// float4, uchar3, dim3 and their kin.
bool is_vector(const Type& type) {
    return type.kind == Kind::record && !type.members.empty() && type.members.size() <= 4 &&
           std::ranges::all_of(type.members, [](const Type::Member& one) {
               return is_one_of(one.name, "x y z w");
           });
}

}  // namespace

std::optional<double> number_in(const Type& type, u64 bits) {
    if (type.bytes == 0 || type.bytes > sizeof bits) return std::nullopt;
    if (type.kind == Kind::signed_integer || type.kind == Kind::enumeration)
        return as_signed(bits, 8 * type.bytes);
    if (type.kind == Kind::unsigned_integer || type.kind == Kind::word) return bits;
    if (type.kind == Kind::boolean) return bits & 1;
    if (type.kind == Kind::bfloat) return bits_as<float>(static_cast<u32>(bits << 16));
    if (type.kind != Kind::real) return std::nullopt;
    if (type.bytes == 2) return half_to_float(static_cast<u16>(bits));
    return type.bytes == 4 ? bits_as<float>(static_cast<u32>(bits)) : bits_as<double>(bits);
}

std::vector<StackEntry> call_stack(const ThreadTrace& trace, u32 step) {
    const ProbedCode& code = *trace.code;
    std::vector<StackEntry> stack;
    for (; step != none; step = trace.frames[trace.steps[step].frame].caller_step) {
        SourceLine line = trace.line(step);
        for (u32 scope = trace.point(step).scope; scope != none;) {
            const Scope& routine = code.info.scopes[code.info.routine_of(scope)];
            if (code.sources.contains(line.file) || stack.empty())
                stack.push_back({routine.routine, line, trace.steps[step].frame, scope});
            line = {code.files.contains(routine.call_file) ? code.files.at(routine.call_file) : "",
                    routine.call_line};
            scope = routine.parent;
        }
    }
    return stack;
}

std::optional<Value> Values::value_of(u32 variable, const CallFrame& frame) const {
    const Variable& declared = trace_.code->info.variables[variable];
    Value value{declared.name,
                declared.type,
                register_address(frame.level, variable),
                frame.start_time,
                0,
                0,
                variable};
    if (!declared.symbol.empty()) {
        const u32 region = trace_.code->region_of(declared);
        const std::span own =
            std::span(trace_.regions).subspan(frame.first_region, frame.region_count);
        const auto found = std::ranges::find(own, region, &std::pair<u32, u64>::first);
        if (found == own.end() && !trace_.module_regions.contains(region)) return std::nullopt;
        value.address = (found != own.end() ? found->second : trace_.module_regions.at(region)) +
                        declared.offset;
        // Shared memory is shown from the start, so that it can be seen to fill.
        if (found == own.end()) return value.since = 0, value;
    }
    return is_written_since(value, value.since) ? std::optional(value) : std::nullopt;
}

std::vector<Value> Values::variables(const StackEntry& where) const {
    const DebugInfo& info = trace_.code->info;
    std::vector<Value> found;
    const auto add = [&](const std::vector<u32>& variables, bool is_local) {
        std::vector<Value> own;
        for (const u32 variable : variables) {
            const Variable& declared = info.variables[variable];
            const bool is_hidden = std::ranges::count(found, declared.name, &Value::name) > 0 ||
                                   (is_local && declared.line > where.line.line);
            if (const std::optional<Value> value =
                    is_hidden ? std::nullopt : value_of(variable, trace_.frames[where.frame]))
                own.push_back(*value);
        }
        std::ranges::stable_sort(
            own, {}, [&](const Value& one) { return info.variables[one.variable].line; });
        found.insert(is_local ? found.begin() : found.end(), own.begin(), own.end());
    };
    for (u32 scope = where.scope; scope != none; scope = info.scopes[scope].parent) {
        add(info.scopes[scope].variables, true);
        if (!info.scopes[scope].routine.empty()) break;
    }
    add(info.globals, false);
    return found;
}

std::optional<Value> Values::find(const StackEntry& where, std::string_view path) const {
    const auto take_word = [&] {
        const std::string word(path.substr(0, path.find_first_of(".[]-")));
        path.remove_prefix(std::min(path.find_first_not_of(".[]->", word.size()), path.size()));
        return word;
    };
    const std::vector<Value> all = variables(where);
    const auto named = std::ranges::find(all, take_word(), &Value::name);
    if (named == all.end()) return std::nullopt;
    Value value = *named;
    while (!path.empty()) {
        const std::string word = take_word();
        value = resolved(value);
        if (type_of(value).kind == Kind::pointer && !parse_number(word) && part_count(value) > 0)
            value = part(value, 0);
        const std::vector<Type::Member>& members = type_of(value).members;
        const double index = parse_number(word).value_or(
            std::ranges::find(members, word, &Type::Member::name) - members.begin());
        if (!(index >= 0 && index < static_cast<double>(part_count(value)))) return std::nullopt;
        value = part(value, static_cast<u64>(index));
    }
    return value;
}

std::optional<u64> Values::bits(const Value& value) const {
    const Type& type = type_of(value);
    const std::optional<u64> whole =
        trace_.memory.read(value.address, type.bytes, value.since, time_);
    if (!whole || type.bytes == 0 || value.bits == 0) return type.bytes > 0 ? whole : std::nullopt;
    const u64 field = *whole >> value.first_bit % 64 & ~u64{0} >> (64 - value.bits) % 64;
    return type.kind == Kind::signed_integer
               ? static_cast<u64>(as_signed(field, std::min<u64>(value.bits, 64)))
               : field;
}

Value Values::resolved(Value value) const {
    if (type_of(value).kind != Kind::reference) return value;
    return {value.name, type_of(value).element, bits(value).value_or(0)};
}

u64 Values::part_count(const Value& given) const {
    const Value value = resolved(given);
    const Type& type = type_of(value);
    const u64 element_bytes = trace_.code->info.types[type.element].bytes;
    if (type.kind == Kind::array)
        return type.count > 0 ? type.count
                              : trace_.launch->shape.shared_bytes / std::max<u64>(element_bytes, 1);
    if (type.kind != Kind::pointer) return type.members.size();
    const std::optional<u64> address = bits(value);
    return address && trace_.memory.is_written(
                          *address, std::min(element_bytes, most_bytes_searched), 0, time_)
               ? 1
               : 0;
}

Value Values::part(const Value& given, u64 index) const {
    const Value value = resolved(given);
    const Type& type = type_of(value);
    if (type.kind == Kind::pointer)
        return {"*" + value.name, type.element, bits(value).value_or(0)};
    const Type::Member member =
        type.kind == Kind::record
            ? type.members[index]
            : Type::Member{fmt::format("[{}]", index),
                           index * trace_.code->info.types[type.element].bytes, type.element};
    return {
        member.name, member.type,    value.address + member.offset, value.since, member.first_bit,
        member.bits, value.variable, value.offset + member.offset};
}

u64 Values::size_of(const Value& value) const {
    const Type& type = type_of(value);
    return std::min<u64>(type.kind == Kind::array && type.count == 0
                             ? trace_.launch->shape.shared_bytes
                             : type.bytes,
                         most_bytes_searched);
}

bool Values::is_written_since(const Value& value, u32 time) const {
    return trace_.memory.is_written(value.address, size_of(value), std::max(time, value.since),
                                    time_);
}

std::optional<double> Values::number(const Value& given) const {
    const Value value = resolved(given);
    const std::optional<u64> stored = has_parts(type_of(value)) ? std::nullopt : bits(value);
    return stored ? number_in(type_of(value), *stored) : std::nullopt;
}

bool Values::has_non_finite(const Value& given) const {
    const Value value = resolved(given);
    if (!has_parts(type_of(value))) return !std::isfinite(number(value).value_or(0));
    for (u64 i = 0; i < std::min<u64>(part_count(value), 16); ++i) {
        if (has_non_finite(part(value, i))) return true;
    }
    return false;
}

std::string Values::address_text(u64 address, u64 element_bytes) const {
    if (address == 0) return "null";
    // A stray pointer is told by the memory that it is nearest to.
    std::string name;
    i64 offset = 0;
    u64 least_distance = 1 << 28;
    const auto consider = [&](const std::string& its_name, u64 start, u64 bytes) {
        const u64 distance = address < start
                                 ? start - address
                                 : (address - start < bytes ? 0 : address - start - bytes + 1);
        if (start == 0 || distance >= least_distance) return;
        least_distance = distance, name = its_name, offset = static_cast<i64>(address - start);
    };
    for (std::size_t i = 0; i < trace_.addresses.size(); ++i)
        consider(trace_.launch->storages[i].name, trace_.addresses[i],
                 trace_.launch->storages[i].before.size());
    const auto frame = std::ranges::lower_bound(trace_.steps, time_, {}, &Step::time);
    for (const StackEntry& entry : call_stack(
             trace_,
             static_cast<u32>(std::min(frame, trace_.steps.end() - 1) - trace_.steps.begin()))) {
        for (const Value& value : variables(entry)) {
            if (address - value.address < size_of(value))
                consider(value.name, value.address, size_of(value));
        }
    }
    if (name.empty()) return fmt::format("{:#x}", address);
    const bool is_whole = element_bytes > 0 && offset % static_cast<i64>(element_bytes) == 0;
    return fmt::format("{} {} {}{}{}", name, offset < 0 ? "-" : "+",
                       std::abs(is_whole ? offset / static_cast<i64>(element_bytes) : offset),
                       is_whole ? "" : " bytes", least_distance > 0 ? ", outside it" : "");
}

std::string Values::scalar_text(const Value& value, u64 stored) const {
    const Type& type = type_of(value);
    const double as_number = number_in(type, stored).value_or(0);
    switch (type.kind) {
        case Kind::boolean: return as_number != 0 ? "true" : "false";
        case Kind::signed_integer:
            return std::to_string(as_signed(stored, 8 * std::min<u64>(type.bytes, 8)));
        case Kind::real:
        case Kind::bfloat:
            if (std::isnan(as_number)) return "NaN";
            return type.bytes == 8 ? fmt::format("{}", as_number)
                                   : fmt::format("{}", static_cast<float>(as_number));
        case Kind::enumeration: {
            const auto named = type.enumerators.find(static_cast<i64>(as_number));
            return named != type.enumerators.end() ? named->second : fmt::format("{}", as_number);
        }
        case Kind::pointer:
            return address_text(stored, trace_.code->info.types[type.element].bytes);
        case Kind::word:
            return as_signed(stored, 40) == static_cast<i64>(stored)
                       ? std::to_string(static_cast<i64>(stored))
                       : address_text(stored, 0);
        case Kind::texture:
        case Kind::surface: {
            const LaunchCopy::Object* const object =
                object_of(*trace_.launch, stored, type.kind == Kind::surface);
            return object != nullptr ? object->name : fmt::format("{}, which is no object", stored);
        }
        default: return std::to_string(stored);
    }
}

std::string Values::text(const Value& given, std::size_t room, bool is_brief) const {
    const Value value = resolved(given);
    const Type& type = type_of(value);
    if (!has_parts(type)) {
        const std::optional<u64> stored = bits(value);
        if (is_brief && type.kind == Kind::real && std::isfinite(number(value).value_or(NAN)))
            return fmt::format("{:.4g}", *number(value));
        return stored ? scalar_text(value, *stored) : "?";
    }
    std::string inside;
    for (u64 i = 0; i < part_count(value) && !inside.ends_with("…"); ++i) {
        const Value one = part(value, i);
        inside += i > 0 ? ", " : "";
        inside += inside.size() >= room
                      ? "…"
                      : (type.kind == Kind::record && !is_vector(type) ? one.name + " = " : "") +
                            text(one, room - inside.size(), is_brief);
    }
    return is_vector(type) ? "(" + inside + ")" : "{" + inside + "}";
}

Json Values::json(const Value& given) const {
    const Value value = resolved(given);
    const Type& type = type_of(value);
    if (has_parts(type)) {
        Json parts = type.kind == Kind::array ? Json::array() : Json::object();
        const u64 most = std::max<u64>(
            most_parts_in_json * sizeof(float) /
                std::max<u64>(trace_.code->info.types[type.element].bytes, sizeof(float)),
            1);
        for (u64 i = 0; i < std::min(part_count(value), most); ++i)
            (type.kind == Kind::array ? parts[i] : parts[type.members[i].name]) =
                json(part(value, i));
        return parts;
    }
    const std::optional<u64> stored = bits(value);
    if (!stored) return {};
    if (type.kind == Kind::boolean) return (*stored & 1) != 0;
    if (type.kind == Kind::unsigned_integer) return *stored;
    if (type.kind == Kind::signed_integer)
        return as_signed(*stored, 8 * std::min<u64>(type.bytes, 8));
    const std::string words = scalar_text(value, *stored);
    if (type.kind != Kind::real && type.kind != Kind::bfloat) return words;
    return json_number(std::isfinite(*number(value)) ? parse_number(words).value_or(0)
                                                     : *number(value));
}

const LaunchCopy::Object* object_of(const LaunchCopy& launch, u64 handle, bool is_surface) {
    const auto found = std::ranges::find_if(launch.objects, [&](const LaunchCopy::Object& one) {
        return one.handle == handle && (one.kind == ResourceKind::surface) == is_surface;
    });
    return found != launch.objects.end() ? &*found : nullptr;
}

std::string access_text(const ThreadTrace& trace, const ImageAccess& access) {
    const ImageSite& site = trace.code->sites[access.site];
    const LaunchCopy::Object* const object =
        object_of(*trace.launch, access.handle, site.kind >= AccessKind::read);
    const std::string call =
        fmt::format("{}({}, {})", site.function,
                    object != nullptr ? object->name : std::to_string(access.handle),
                    fetch_arguments_text(site.function, access.at));
    if (object == nullptr) return call;
    const LaunchCopy::Storage& storage = trace.launch->storages[*object->view.target];
    // A surface access only moves bits, which mean what the array's format says.
    const TexelLayout stored = storage.shown_as->layout;
    TexelLayout type =
        site.kind >= AccessKind::read && stored.bytes() == site.type.bytes() ? stored : site.type;
    if (site.kind == AccessKind::fetch) type.channels = std::min(type.channels, stored.channels);
    if (type.channel_bytes > 4) return call;
    if (type.numeric <= Numeric::srgb)
        type.numeric = type.is_signed_integer() ? Numeric::sint : Numeric::uint;
    return fmt::format(
        "{} {} {}", call, site.kind == AccessKind::write ? "gets" : "=",
        texel_value_text(type, load_texel(type, reinterpret_cast<const u8*>(&access.value))));
}

}  // namespace texscope::debug
