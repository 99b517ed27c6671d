// A recorded launch's kernel, made ready for a device.
#pragma once

#include "compile/compile.h"
#include "trace/capture/capture.h"

namespace texscope {

struct RecordedCode {
    enum class Origin { recorded_ptx, recorded_source, given_source };

    Origin origin = Origin::recorded_ptx;
    /// Null if it could not be built; `why_not` then says why.
    std::shared_ptr<const Program> program;
    std::string why_not;
    std::vector<Finding> compile_errors;
    std::vector<std::string> notes;
};

template <>
struct Names<RecordedCode::Origin> {
    static constexpr std::string_view what = "origin";
    static constexpr std::array<std::string_view, 3> names{"ptx", "source", "given"};
};

/// `request` says for which device, and how. These throw only if a compiler cannot be had.
RecordedCode code_from_ptx(const trace::Capture& capture, trace::CallIndex call,
                           const std::string& hash, CompileRequest request);
/// From the file that `request` names, or if it names none from the capture's copy.
RecordedCode code_from_source(const trace::Capture& capture, trace::CallIndex call,
                              CompileRequest request);

/// The `__constant__` and `__device__` variables that it uses, and that the launch has no value
/// for.
std::vector<std::string> unknown_variables(const Program& program,
                                           const trace::RecordedLaunch& launch);

}  // namespace texscope
