#include "instrument/driver_link.h"

#include <fmt/format.h>

#include <array>

#include "instrument/cuda/driver_backend.h"
#include "platform/cuda_driver.h"

namespace texscope::instrument {

DriverOutput link_in_driver(const std::string& kernel, const std::string& bodies) {
    std::array<char, 2000> log{};
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    void* values[] = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
    CUlinkState link = nullptr;
    TEXSCOPE_REQUIRE(cuLinkCreate, 2, options, values, &link);
    const auto add = [&](std::string ptx, const char* name, std::size_t most_registers) {
        CUjit_option limit = CU_JIT_MAX_REGISTERS;
        void* registers = reinterpret_cast<void*>(most_registers);
        return TEXSCOPE_DRIVER(cuLinkAddData, link, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1,
                               name, bodies.empty() ? 0 : 1, &limit, &registers);
    };
    CUresult result = add(kernel, "kernel", kernel_registers);
    if (result == CUDA_SUCCESS && !bodies.empty())
        result = add(bodies, "checks", runtime_registers);
    void* start = nullptr;
    std::size_t bytes = 0;
    if (result == CUDA_SUCCESS) result = TEXSCOPE_DRIVER(cuLinkComplete, link, &start, &bytes);
    DriverOutput output;
    if (result == CUDA_SUCCESS) output.cubin.assign(static_cast<char*>(start), bytes);
    TEXSCOPE_DRIVER(cuLinkDestroy, link);
    if (result != CUDA_SUCCESS)
        output.messages =
            log[0] != 0 ? log.data() : fmt::format("error {}", static_cast<int>(result));
    return output;
}

}  // namespace texscope::instrument
