// Where a traced program's kernels run, and how the program is led there.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace texscope::trace {

enum class TracedOn { cpu, cuda };

/// Why no GPU can be used; empty if there is one. It does not start CUDA in this process.
std::string why_no_gpu();
/// Why no program can be traced there; empty if one can.
std::string why_no_tracing(TracedOn device);
/// The CUPTI library that suits this build. Throws SystemError.
std::filesystem::path find_cupti();
/// Holds texscope's own libcuda and libcudart.
std::filesystem::path cpu_cuda_folder();

using Variables = std::vector<std::pair<std::string, std::string>>;
/// What to add to the environment of `program`, so that it loads the recorder. Throws UsageError
/// if another tool is in the way.
Variables variables_for(TracedOn device, const std::filesystem::path& program);

}  // namespace texscope::trace
