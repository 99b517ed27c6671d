// Compiled code on the GPU.
#pragma once

#include "device/cuda/queue.h"
#include "device/device.h"

namespace texscope::cuda {

/// Owns a loaded cubin.
class Cubin {
  public:
    Cubin(const std::string& binary, Log& log);
    Cubin(const Cubin&) = delete;
    Cubin& operator=(const Cubin&) = delete;
    ~Cubin();

    CUmodule handle() const { return module_; }
    CUfunction function(const char* name) const;
    void* variable(const Symbol& symbol) const;

  private:
    Log& log_;
    CUmodule module_ = nullptr;
};

std::unique_ptr<Module> load_module(const Program& program, LaunchQueue& queue, Log& log);

}  // namespace texscope::cuda
