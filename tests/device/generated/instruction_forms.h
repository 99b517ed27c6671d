// Kernels that try one PTX instruction after the other on awkward operands.
//
// A form is PTX in which `=K` is the result and each `$K` the next operand. K is h, r or l for 16,
// 32 or 64 bits and p for a predicate. For operands it can also be n for a small count, f for a
// float, d for a double, x for a small float and y for two. %t, %w and %q are a spare word, long
// and predicate.
#pragma once

#include "device/device.h"

namespace texscope::test {

constexpr int most_form_operands = 4;

/// Every instruction that computes a value, with its modifiers.
const std::vector<std::string>& all_instruction_forms();

/// PTX does not say what its last bits are.
bool is_approximate(std::string_view form);

/// For each form, for each operand, `trials` values. They depend on nothing but the form's text.
std::vector<u64> operands_for(const std::vector<std::string>& forms, int trials);

/// With `is_uniform`, a trial is a block of one thread, so that the CPU device needs no vectors.
std::string forms_ptx(const std::vector<std::string>& forms, int trials, bool is_uniform);

/// For each form, `trials` results. `trials` is 1 or a multiple of 32.
std::vector<u64> run_forms(Device& device, const std::vector<std::string>& forms,
                           const std::vector<u64>& operands, bool is_uniform);

}  // namespace texscope::test
