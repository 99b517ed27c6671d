// Checks on texture and surface instructions. After the handle, a site's Approval holds three
// limits: for a fetch the coordinates' magnitude, the index and the level; for a surface x, y and
// z.
#include <array>

#include "instrument/passes/checked_access.h"
#include "instrument/passes/passes.h"

namespace texscope::instrument {
namespace {

/// Requires that the handle is the approved one, and returns the limits.
std::array<std::string, 3> require_approved(CheckedAccess& checked) {
    const auto [subject, more] = checked.load_approval();
    const std::string handle = checked.function.temporary(4);
    std::array<std::string, 3> limits;
    for (std::string& limit : limits) limit = checked.function.temporary(4);
    checked.code.line("mov.b64 {{{}, {}}}, {}", handle, limits[0], subject);
    checked.code.line("mov.b64 {{{}, {}}}, {}", limits[1], limits[2], more);
    checked.require("eq.u64", checked.code.value(8, "cvt.u64.u32", {handle}),
                    checked.access.subject.text);
    return limits;
}

std::array<std::string, 3> coordinates_of(CheckedAccess& checked) {
    std::array<std::string, 3> at{"0", "0", "0"};
    for (std::size_t axis = 0; axis < checked.access.coordinates.size(); ++axis)
        at[axis] = checked.code.word(checked.access.coordinates[axis]);
    return at;
}

void check_fetch(CheckedAccess& checked) {
    Code& code = checked.code;
    const Access& access = checked.access;
    const auto [far, indices, levels] = require_approved(checked);
    std::array<std::string, 3> at = coordinates_of(checked);
    std::string index = access.layer ? code.word(*access.layer) : "0";
    if (access.geometry == Geometry::linear_memory) std::swap(index, at[0]);
    if (index != "0") checked.require("lt.u32", index, indices);
    for (const std::string& coordinate : at) {
        if (coordinate != "0") checked.require_below(coordinate, far);
    }
    std::string level = "0";
    for (const ptx::Operand& part : access.level) {
        const std::string value = code.word(part);
        level = access.level_choice == LevelChoice::given
                    ? value
                    : code.value(
                          4, "max.f32",
                          {level == "0" ? "0f00000000" : level, code.value(4, "abs.f32", {value})});
    }
    if (level != "0") checked.require("lt.f32", level, levels);
    checked.end_test();
    checked.finish(code.ask(
        "texscope_check_fetch",
        {{checked.number}, {access.subject.text, 8}, {at[0]}, {at[1]}, {at[2]}, {index}, {level}}));
}

void check_surface(CheckedAccess& checked) {
    Code& code = checked.code;
    std::array<std::string, 3> limits = require_approved(checked);
    const std::string tracked =
        code.value(4, "shr.u32", {limits[2], std::to_string(tracked_shift - 32)});
    limits[2] =
        code.value(4, "and.b32", {limits[2], std::to_string((1U << (tracked_shift - 32)) - 1)});
    std::array<std::string, 3> at = coordinates_of(checked);
    if (checked.access.layer) at[2] = checked.code.word(*checked.access.layer);
    for (std::size_t axis = 0; axis < at.size(); ++axis) {
        if (at[axis] != "0") checked.require("lt.u32", at[axis], limits[axis]);
    }
    checked.require_aligned(at[0]);
    checked.require_plain_value();
    if (checked.site.writes()) {
        const std::string row = code.value(4, "mad.lo.u32", {at[2], limits[1], at[1]});
        checked.end_test(
            tracked,
            code.value(8, "mad.wide.u32", {row, limits[0], code.value(8, "cvt.u64.u32", {at[0]})}));
    } else {
        checked.end_test();
    }
    std::vector<Code::Argument> arguments{
        {checked.number}, {checked.access.subject.text, 8}, {at[0]}, {at[1]}, {at[2]}};
    for (Code::Argument& word : checked.stored_value()) arguments.push_back(std::move(word));
    arguments.push_back({taint_register});
    checked.finish(checked.code.ask("texscope_check_surface", arguments));
}

}  // namespace

void check_images(const PassContext& context) {
    for (u32 index = 0; index < context.kernel.sites.size(); ++index) {
        const SiteRole role = context.kernel.sites[index].role;
        if (role != SiteRole::fetch && role != SiteRole::surface) continue;
        CheckedAccess checked(context, index);
        role == SiteRole::fetch ? check_fetch(checked) : check_surface(checked);
    }
}

}  // namespace texscope::instrument
