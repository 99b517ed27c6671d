// The operands of an instruction that reads or writes memory, a texture or a surface.
#pragma once

#include "instrument/analysis/dataflow.h"
#include "instrument/records.h"

namespace texscope::instrument {

struct Access {
    AccessKind kind = AccessKind::load;
    int element_bytes = 0;
    /// The address's base with its offset, or the handle.
    ptx::Operand subject;
    /// What is read or written; for an atomic, nothing.
    std::vector<ptx::Operand> values;

    Geometry geometry = Geometry::none;
    /// Without the layer.
    std::vector<ptx::Operand> coordinates;
    std::optional<ptx::Operand> layer;
    LevelChoice level_choice = LevelChoice::base;
    /// The level, or all parts of both gradients.
    std::vector<ptx::Operand> level;

    int bytes() const { return element_bytes * std::max(static_cast<int>(values.size()), 1); }
    bool is_fetch() const { return kind == AccessKind::fetch || kind == AccessKind::gather; }
};

/// As a texture or surface instruction states it; never linear_memory.
Geometry geometry_in(const ptx::Instruction& instruction);

/// Nothing for any other instruction, and for forms that the checks do not cover.
std::optional<Access> decode_access(const Dataflow& flow, const ptx::Instruction& instruction);

/// The CUDA function that makes such an access, or "load", "store" or "atomic".
std::string function_name(const Access& access);

}  // namespace texscope::instrument
