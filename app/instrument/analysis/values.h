// What the instructions that make and use a value tell about it. PTX moves floats as plain bits as
// often as not, so the type of a load or a store says little.
#pragma once

#include "instrument/analysis/dataflow.h"
#include "instrument/records.h"

namespace texscope::instrument {

/// Floats, doubles or halves if arithmetic made the value, and no NaN or infinity that the source
/// spells out can reach it.
ValueKind computed_kind(const Dataflow& flow, const ptx::Operand& value);
/// The sum or product that a store of `bytes` bytes cuts down, if there is one.
std::optional<ptx::Operand> value_before_narrowing(const Dataflow& flow, const ptx::Operand& value,
                                                   int bytes);
/// Whether it comes straight from a load, a fetch or a surface read.
bool is_loaded_value(const Dataflow& flow, const ptx::Operand& value);

/// 4 or 8 if the register, or a copy of it, is used in arithmetic on floats or doubles; else 0.
int float_use_bytes(const Dataflow& flow, const std::string& name);
bool is_only_stored(const Dataflow& flow, const std::string& name);

/// Whether a float is made of integers alone, apart from its factors: `x`, `x + 1` or `x / width`.
bool is_whole_coordinate(const Dataflow& flow, const ptx::Operand& value);

}  // namespace texscope::instrument
