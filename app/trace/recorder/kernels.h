// What the recorder knows of a kernel and of one launch of it.
#pragma once

#include "model/launch.h"
#include "trace/recorder/registry.h"

namespace texscope::recorder {

struct Parameter {
    std::size_t offset = 0;
    std::size_t size = 0;
    /// The pointee's layout, if the parameter points to floats.
    std::optional<TexelLayout> floats;
    bool is_pointer = false;
};

struct Kernel {
    std::vector<Parameter> parameters;
    bool is_chosen = true;
    std::string name;
};

/// It points to the program's own arguments, and so is valid only during the call.
struct KernelLaunch {
    CUfunction function = nullptr;
    std::string symbol;
    LaunchShape shape;
    void** arguments = nullptr;
    void** extra = nullptr;
    bool is_cooperative = false;
    bool has_clusters = false;
    const void* host_function = nullptr;

    /// Empty if the program has not given it.
    std::string_view bytes_of(const Parameter& parameter, std::size_t index) const;
};

/// Whether --kernel lets it through.
bool name_is_chosen(const std::string& symbol, const std::string& name);
/// Hold the registry's lock.
const Kernel& kernel_of(const KernelLaunch& launch);

}  // namespace texscope::recorder
