#include "trace/recorder/kernels.h"

#include <fnmatch.h>

#include "trace/capture/symbol.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {
namespace {

/// The runtime may pass a CUkernel in place of a CUfunction, and each has its own query, so try
/// both.
std::vector<Parameter> query_parameters(CUfunction function, std::size_t most) {
    using Query = DriverFunction<CUresult(CUfunction, std::size_t, std::size_t*, std::size_t*)>;
    static const Query queries[] = {Query("cuFuncGetParamInfo"), Query("cuKernelGetParamInfo")};
    std::vector<Parameter> parameters;
    for (const Query& query : queries) {
        Parameter next;
        CUresult result = CUDA_SUCCESS;
        while (parameters.size() < most &&
               (result = query(function, parameters.size(), &next.offset, &next.size)) ==
                   CUDA_SUCCESS)
            parameters.push_back(next);
        if (result == CUDA_ERROR_NOT_SUPPORTED)
            write_note(
                "this driver cannot tell a kernel's arguments; one for CUDA 12.4 or later can");
        if (result != CUDA_ERROR_INVALID_HANDLE) break;
    }
    return parameters;
}

}  // namespace

bool name_is_chosen(const std::string& symbol, const std::string& name) {
    const std::string_view patterns = control().kernel_patterns.data();
    for (std::size_t start = 0, end = 0; start < patterns.size(); start = end + 1) {
        end = std::min(patterns.find('\n', start), patterns.size());
        const std::string pattern(patterns.substr(start, end - start));
        for (const std::string& spelling : {symbol, name, std::string(trace::bare_name(name))}) {
            if (fnmatch(pattern.c_str(), spelling.c_str(), 0) == 0) return true;
        }
    }
    return patterns.empty();
}

const Kernel& kernel_of(const KernelLaunch& launch) {
    CUfunction function = launch.function;
    const std::string& symbol = launch.symbol;
    // A function's handle may be used again after its module is unloaded.
    static auto& kernels = *new std::map<std::pair<CUfunction, std::string>, Kernel>;
    const auto [entry, is_new] = kernels.try_emplace({function, symbol});
    Kernel& kernel = entry->second;
    if (!is_new) return kernel;
    const trace::Demangled demangled = trace::demangle_kernel(symbol);
    // Asking past the last parameter leaves a line in the driver's log, which the program may read.

    kernel = {query_parameters(
                  function, demangled.has_cpp_types ? demangled.parameter_types.size() : SIZE_MAX),
              name_is_chosen(symbol, demangled.name), demangled.name};
    if (kernel.parameters.size() != demangled.parameter_types.size()) return kernel;
    for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
        const trace::ParsedType type = trace::parse_type(demangled.parameter_types[i]);
        kernel.parameters[i].is_pointer = type.is_pointer;
        if (type.is_pointer && type.element && type.element->numeric == Numeric::floating)
            kernel.parameters[i].floats = type.element;
    }
    return kernel;
}

std::string_view KernelLaunch::bytes_of(const Parameter& parameter, std::size_t index) const {
    if (arguments != nullptr && arguments[index] != nullptr)
        return {static_cast<const char*>(arguments[index]), parameter.size};
    const char* buffer = nullptr;
    std::size_t size = 0;
    for (void** key = extra; key != nullptr && *key != CU_LAUNCH_PARAM_END; key += 2) {
        if (*key == CU_LAUNCH_PARAM_BUFFER_POINTER) buffer = static_cast<const char*>(key[1]);
        if (*key == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const std::size_t*>(key[1]);
    }
    if (buffer == nullptr || parameter.offset + parameter.size > size) return {};
    return {buffer + parameter.offset, parameter.size};
}

}  // namespace texscope::recorder
