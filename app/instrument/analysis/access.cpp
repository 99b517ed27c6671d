#include "instrument/analysis/access.h"

#include <algorithm>

namespace texscope::instrument {
namespace {

using ptx::Instruction;
using ptx::Operand;

struct GeometryNames {
    Geometry geometry;
    std::string_view in_ptx, in_cuda;
};

constexpr GeometryNames geometries[] = {{Geometry::line, "1d", "1D"},
                                        {Geometry::plane, "2d", "2D"},
                                        {Geometry::volume, "3d", "3D"},
                                        {Geometry::lines, "a1d", "1DLayered"},
                                        {Geometry::planes, "a2d", "2DLayered"},
                                        {Geometry::cube, "cube", "Cubemap"},
                                        {Geometry::cubes, "acube", "CubemapLayered"},
                                        {Geometry::linear_memory, "", "1Dfetch"}};

bool read_coordinates(const Instruction& instruction, const Operand& address, Access& access) {
    access.geometry = geometry_in(instruction);
    if (access.geometry == Geometry::none || address.parts.size() != 2) return false;
    access.coordinates = address.parts[1].elements();
    if (is_layered(access.geometry)) {
        access.layer = access.coordinates[0];
        access.coordinates.erase(access.coordinates.begin());
    }
    if (std::ssize(access.coordinates) < coordinates_of(access.geometry)) return false;
    access.coordinates.resize(coordinates_of(access.geometry));
    return true;
}

bool read_fetch(const Instruction& instruction, Access& access) {
    const std::size_t axes = access.coordinates.size();
    if (instruction.types().back() != "f32") {
        if (access.geometry != Geometry::line) return false;
        access.geometry = Geometry::linear_memory;
    }
    if (instruction.has("level")) access.level_choice = LevelChoice::given;
    if (instruction.has("grad")) access.level_choice = LevelChoice::gradient;
    // Further operands are offsets and depth references, which CUDA C++ never has.
    if (instruction.operands.size() != 2 + static_cast<std::size_t>(access.level_choice))
        return false;
    for (std::size_t i = 2; i < instruction.operands.size(); ++i) {
        std::vector<Operand> parts = instruction.operands[i].elements();
        parts.resize(std::min(parts.size(), axes));
        access.level.insert(access.level.end(), parts.begin(), parts.end());
    }
    return access.element_bytes == 4;
}

std::optional<AccessKind> kind_of(const Instruction& instruction) {
    if (instruction.is("tex")) return AccessKind::fetch;
    if (instruction.is("tld4")) return AccessKind::gather;
    if (instruction.is("suld sust") && instruction.has("b"))
        return instruction.is("suld") ? AccessKind::read : AccessKind::write;
    if (instruction.space() == "param" ||
        !instruction.modifier_among("async bulk shared::cluster").empty())
        return std::nullopt;
    if (instruction.is("ld ldu")) return AccessKind::load;
    if (instruction.is("st")) return AccessKind::store;
    if (instruction.is("atom red") && instruction.modifier_among("v2 v4 v8").empty())
        return AccessKind::atomic;
    return std::nullopt;
}

}  // namespace

Geometry geometry_in(const Instruction& instruction) {
    for (const GeometryNames& names : geometries) {
        if (!names.in_ptx.empty() && instruction.has(names.in_ptx)) return names.geometry;
    }
    return Geometry::none;
}

std::optional<Access> decode_access(const Dataflow& flow, const Instruction& instruction) {
    const std::optional<AccessKind> kind = kind_of(instruction);
    if (!kind || instruction.operands.size() < 2) return std::nullopt;
    const bool has_result = instruction.has_result();
    const Operand& address = instruction.operands[has_result ? 1 : 0];
    Access access{*kind, ptx::type_bytes(instruction.type())};
    if (address.kind != Operand::Kind::address || access.element_bytes == 0 ||
        access.element_bytes > 8)
        return std::nullopt;
    access.subject = address.parts[0];
    if (*kind != AccessKind::atomic)
        access.values = instruction.operands[has_result ? 0 : 1].elements();
    const std::string_view lanes = instruction.modifier_among("v2 v4 v8");
    const bool are_values_plain =
        std::all_of(access.values.begin(), access.values.end(), [&](const Operand& value) {
            return value.bits() || value.text == "_" ||
                   (flow.register_bytes(value.text) > 0 && flow.register_bytes(value.text) <= 8);
        });
    if (!are_values_plain || access.bytes() > 16 ||
        (*kind != AccessKind::atomic &&
         std::ssize(access.values) != (lanes.empty() ? 1 : lanes[1] - '0')))
        return std::nullopt;
    if (*kind >= AccessKind::load) return access;
    if (flow.register_bytes(access.subject.text) != 8 ||
        !read_coordinates(instruction, address, access) ||
        (access.is_fetch() && !read_fetch(instruction, access)))
        return std::nullopt;
    return access;
}

std::string function_name(const Access& access) {
    if (access.kind >= AccessKind::load)
        return access.kind == AccessKind::load
                   ? "load"
                   : (access.kind == AccessKind::store ? "store" : "atomic");
    const std::string shape(
        std::find_if(std::begin(geometries), std::end(geometries), [&](const GeometryNames& names) {
            return names.geometry == access.geometry;
        })->in_cuda);
    if (!access.is_fetch())
        return "surf" + shape + (access.kind == AccessKind::read ? "read" : "write");
    if (access.kind == AccessKind::gather) return "tex" + shape + "gather";
    constexpr const char* endings[] = {"", "Lod", "Grad"};
    return "tex" + shape + endings[static_cast<int>(access.level_choice)];
}

}  // namespace texscope::instrument
