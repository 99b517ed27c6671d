// Each pass is one file. instrument.cpp runs them in the order in which they stand here.
#pragma once

#include "instrument/passes/edits.h"

namespace texscope::instrument {

// These change the module before it is analysed.

/// Gives each call of a function in CUDA's headers a copy of its own, as if it were inlined. A
/// program built with -G has such calls, and the checks inside them then know the user's line.
void clone_library_calls(ptx::Module& module);
/// Moves arithmetic behind the loads that follow it. A check keeps a load from being started early,
/// so each would otherwise wait for the one before.
void group_loads(ptx::Function& function);

// These add to the functions' edits.

void check_pointers(const PassContext& context);
void check_images(const PassContext& context);
/// Barriers, loops, traps, and the start and end of a thread.
void check_control_flow(const PassContext& context);
/// Notes whether a thread has read NaN or infinity, so that one that it writes can be put down to
/// it or to its input.
void track_non_finite_reads(const PassContext& context);
void record_history(const PassContext& context);
/// Makes the code use the original module's variables.
void borrow_variables(const PassContext& context);
/// Avoids a fault of ptxas in warps that checks have made diverge.
void separate_bit_tests(const PassContext& context);
/// Keeps the rounding of floats as it is without checks.
void keep_contraction(const PassContext& context);

/// Makes each choice of ptxas's, also where no check comes between.
void contract_all(FunctionEdits& function);
/// Whether ptxas expands it into code with branches.
bool expands_to_branches(const ptx::Instruction& instruction);

}  // namespace texscope::instrument
