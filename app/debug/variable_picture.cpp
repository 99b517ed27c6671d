// A variable's value in every thread.
#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <set>

#include "core/limits.h"
#include "debug/debugger.h"
#include "debug/values.h"

namespace texscope::debug {
namespace {

namespace probes = cpu::probes;

struct Part {
    u32 type = 0;
    u64 offset = 0;
};

/// `path` is what follows the variable's name.
Part part_at(const DebugInfo& info, const Variable& variable, std::string_view path) {
    Part part{variable.type};
    while (!(path = path.substr(std::min(path.find_first_not_of(".[]"), path.size()))).empty()) {
        const std::string word(path.substr(0, path.find_first_of(".[]")));
        path.remove_prefix(word.size());
        const Type& type = info.types[part.type];
        const auto member = std::ranges::find(type.members, word, &Type::Member::name);
        const double index = parse_number(word).value_or(-1);
        if (member != type.members.end() && member->bits == 0) {
            part = {member->type, part.offset + member->offset};
        } else if (type.kind == Type::Kind::array && index >= 0 &&
                   index < static_cast<double>(type.count)) {
            part = {type.element,
                    part.offset + static_cast<u64>(index) * info.types[type.element].bytes};
        } else {
            throw UsageError(
                fmt::format("'{}' is no part of {} that can be a picture", word, type.name));
        }
    }
    return part;
}

/// With offsets into the part.
std::vector<Part> channels_of(const DebugInfo& info, u32 type_number, const std::string& name) {
    const Type& type = info.types[type_number];
    std::vector<Part> channels;
    for (const Type::Member& member : type.members)
        channels.push_back({member.bits == 0 ? member.type : 0, member.offset});
    for (u64 i = 0; i < std::min<u64>(type.count, 5); ++i)
        channels.push_back({type.element, i * info.types[type.element].bytes});
    if (channels.empty()) channels = {{type_number}};
    if (channels.size() > 4 || !std::ranges::all_of(channels, [&](const Part& one) {
            return number_in(info.types[one.type], 0).has_value();
        }))
        throw UsageError(fmt::format(
            "{} is a {}; a picture is of a number or of up to four, so name a member or an element",
            name, type.name));
    return channels;
}

const Format& format_for(const DebugInfo& info, const std::vector<Part>& channels) {
    const auto all = [&](auto suits) {
        return std::ranges::all_of(channels, [&](const Part& one) {
            return info.types[one.type].bytes <= 4 && suits(info.types[one.type].kind);
        });
    };
    const bool is_unsigned = all([](Type::Kind kind) {
        return kind == Type::Kind::unsigned_integer || kind == Type::Kind::boolean;
    });
    const bool is_signed = all([](Type::Kind kind) {
        return kind == Type::Kind::signed_integer || kind == Type::Kind::enumeration;
    });
    return format_with(
        is_unsigned ? Numeric::uint : (is_signed ? Numeric::sint : Numeric::floating),
        channels.size() == 3 ? 4 : static_cast<int>(channels.size()), 4);
}

/// The line's points may be in any of the scopes on it, and its variable in any of those or above.
u32 variable_named(const DebugInfo& info, u32 scope, const std::string& name, int line) {
    const auto among = [&](const std::vector<u32>& variables, bool is_local) {
        const auto found = std::ranges::find_if(variables, [&](u32 one) {
            return info.variables[one].name == name &&
                   (!is_local || info.variables[one].line <= line);
        });
        return found != variables.end() ? *found : none;
    };
    for (u32 at = scope; at != none;
         at = info.scopes[at].routine.empty() ? info.scopes[at].parent : none) {
        if (const u32 found = among(info.scopes[at].variables, true); found != none) return found;
    }
    for (u32 inner = scope + 1; inner < info.scopes.size(); ++inner) {
        if (const u32 found = info.routine_of(inner) == info.routine_of(scope)
                                  ? among(info.scopes[inner].variables, true)
                                  : none;
            found != none && info.variables[found].line == line)
            return found;
    }
    return among(info.globals, false);
}

u32 find_line(const ProbedCode& code, const SourceLine& where) {
    const auto is_in_file = [&](const SourceLine& line) {
        return where.file.empty() ? line.file == code.lines.back().file
                                  : line.file == where.file ||
                                        std::filesystem::path(line.file).filename() == where.file;
    };
    int nearest = 0;
    for (u32 i = 0; i < code.lines.size(); ++i) {
        if (!is_in_file(code.lines[i])) continue;
        if (code.lines[i].line == where.line) return i;
        if (nearest == 0 ||
            std::abs(code.lines[i].line - where.line) < std::abs(nearest - where.line))
            nearest = code.lines[i].line;
    }
    throw UsageError(
        nearest == 0 ? fmt::format("the kernel has no code in {}", where.file)
                     : fmt::format("line {} has no code of this kernel; the nearest that has is {}",
                                   where.line, nearest));
}

/// Gives the points their roles. Returns the copies of the variable: an inlined function has
/// several.
std::set<u32> watch_line(const ProbedCode& code, u32 line, const std::string& name,
                         std::vector<probes::PointRule>& rules) {
    const DebugInfo& info = code.info;
    std::set<u32> routines;
    std::set<u32> variables;
    for (std::size_t i = 0; i < rules.size(); ++i) {
        if (code.points[i].line != line) continue;
        routines.insert(info.routine_of(code.points[i].scope));
        rules[i].role = probes::PointRule::on_line;
        const u32 variable =
            variable_named(info, code.points[i].scope, name, code.lines[line].line);
        if (variable == none) continue;
        variables.insert(variable);
        if (code.region_of(info.variables[variable]) != none)
            rules[i].offset = static_cast<i32>(info.variables[variable].offset);
    }
    // A visit lasts through the calls on the line, and ends anywhere else in the function.
    for (std::size_t i = 0; i < rules.size(); ++i) {
        const u32 own = info.routine_of(code.points[i].scope);
        const auto is_called_from = [&](u32 routine) {
            u32 scope = own;
            while (scope != none && scope != routine) scope = info.scopes[scope].parent;
            return scope == routine && own != routine;
        };
        const auto ends = [&](u32 routine) {
            return info.scopes[routine].where.function == info.scopes[own].where.function &&
                   !is_called_from(routine);
        };
        if (code.points[i].line != line && std::ranges::any_of(routines, ends))
            rules[i].role = probes::PointRule::after_line;
    }
    return variables;
}

}  // namespace

VariablePicture Debugger::picture(const PictureRequest& request, const std::stop_token& stop) {
    const DebugInfo& info = code_->info;
    const u32 line = find_line(*code_, request.where);
    const std::string name = request.name.substr(0, request.name.find_first_of(".["));
    std::vector<probes::PointRule> rules = plain_rules();
    const std::set<u32> variables = watch_line(*code_, line, name, rules);
    if (variables.empty() && !name.empty())
        throw UsageError(
            fmt::format("line {} has no variable '{}' in scope", request.where.line, name));

    State state{.visit = request.visit.value_or(probes::nobody)};
    std::vector<Part> channels;
    std::vector<i32> slot_offsets;
    std::vector<u8> region_flags(code_->regions.size());
    for (const Slot& slot : code_->slots)
        slot_offsets.push_back(variables.contains(slot.variable) &&
                                       slot.offset + slot.bytes <= probes::largest_variable
                                   ? static_cast<i32>(slot.offset)
                                   : -1);
    for (const u32 number : variables) {
        const Variable& variable = info.variables[number];
        const Part part =
            part_at(info, variable, std::string_view(request.name).substr(name.size()));
        channels = channels_of(info, part.type, request.name);
        state.part_offset = static_cast<u32>(part.offset);
        state.part_bytes = static_cast<u32>(info.types[part.type].bytes);
        if (code_->region_of(variable) != none) region_flags[code_->region_of(variable)] = 1;
        if (variable.symbol.empty() && part.offset + state.part_bytes > probes::largest_variable)
            throw UsageError(fmt::format("{} is too large to be a picture", name));
    }
    const u64 threads = launch_->shape.grid.volume() * launch_->shape.block.volume();
    const u64 part_bytes = state.part_bytes;
    if (threads * std::max<u64>(part_bytes, 4) > limits::texture_bytes)
        throw UsageError(
            fmt::format("{} threads are too many for a picture", with_commas(threads)));
    Device& device = runner_.device();
    const std::unique_ptr<Buffer> slots = buffer_with(device, slot_offsets);
    const std::unique_ptr<Buffer> regions = buffer_with(device, region_flags);
    const std::unique_ptr<Buffer> values = device.make_buffer(threads * part_bytes + sizeof(u64));
    const std::unique_ptr<Buffer> visits = device.make_buffer(threads * sizeof(u32));
    state.slot_offsets = slots->address();
    state.region_flags = regions->address();
    state.values = name.empty() ? 0 : values->address();
    state.visits = visits->address();
    const GridResults results = run_grid(state, rules, stop);
    if (!results.fault.empty())
        throw UsageError("not all threads could be run with probes: " + results.fault);

    const ThreadMap map(*launch_);
    Shape shape = map.shape();
    shape.format = name.empty() ? &format_named("r32ui") : &format_for(info, channels);
    VariablePicture picture{request, Image(shape), {}, 0, results.most_visits};
    shape.format = &format_named("r8ui");
    picture.reached = Image(shape);
    for (u64 thread = 0; thread < threads; ++thread) {
        const u32 count = contents_of<u32>(*visits)[thread];
        picture.threads += count > 0 ? 1 : 0;
        const std::optional<TexelPlace> place = count > 0 ? map.place_of(thread) : std::nullopt;
        if (!place) continue;
        const Point at{place->x, place->z * shape.size.height + place->y};
        *picture.reached.texel(at) = 1;
        if (name.empty()) picture.values.set_value(at, 0, count);
        for (int c = 0; const Part& channel : channels) {
            u64 bits = 0;
            std::memcpy(&bits, &contents_of<u8>(*values)[thread * part_bytes + channel.offset],
                        info.types[channel.type].bytes);
            picture.values.set_value(at, c++,
                                     number_in(info.types[channel.type], bits).value_or(0));
        }
    }
    return picture;
}

}  // namespace texscope::debug
