// Shuffles, votes and the like, once all their lanes have arrived.
#pragma once

#include "device/cpu/abi.h"

namespace texscope::cpu {

constexpr int warp_operand_rows = 4;

/// `rows` has the operands of `lanes`, and gets their results: see Action::warp_operation.
void run_warp_operation(WarpOperation operation, u32 lanes, Row* rows);

}  // namespace texscope::cpu
