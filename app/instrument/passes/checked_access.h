// The shape that every check on an access has:
//
//         a short test; if it passes, go to `run`
//         a call of the check's body; unless that forbids the access, go to `run`
//         set what the access would load to zero; go to `done`
//     run:
//         the access
//     done:
#pragma once

#include "instrument/passes/edits.h"

namespace texscope::instrument {

class CheckedAccess {
  public:
    /// Starts the test.
    CheckedAccess(const PassContext& context, u32 index);

    /// Adds a comparison to the test, such as "lt.u32".
    void require(std::string_view comparison, std::string_view a, std::string_view b);
    void require_below(std::string_view value, std::string_view limit);  // in magnitude, as floats
    void require_aligned(const std::string& low_word);
    /// Requires that a stored value is finite and does not wrap.
    void require_plain_value();
    /// Both halves of the site's Approval.
    std::pair<std::string, std::string> load_approval();
    /// The address of an access through a pointer, in the instruction's own state space.
    std::string address();

    /// Ends the test. Without any comparison, every access goes on to what follows.
    void end_test();
    /// Ends the test of a write, which on passing is tracked if `tracked` is not 0.
    void end_test(const std::string& tracked, const std::string& offset);
    /// What is stored, as four arguments of a body.
    std::vector<Code::Argument> stored_value();
    /// `is_allowed` is a predicate, or empty if the access is never made after the test has failed.
    void finish(const std::string& is_allowed);

    const KernelSite& site;
    FunctionEdits& function;
    const ptx::Instruction& instruction;
    const Access access;
    const std::string number;  // the site's
    Code code;

  private:
    std::string value_before_store();

    const PassContext& context_;
    u32 index_;
    std::string run_, done_, passes_, lanes_;
};

/// As CheckedAccess::address, for any pass.
std::string address_of(const PassContext& context, Code& code, const ptx::Operand& base);

}  // namespace texscope::instrument
