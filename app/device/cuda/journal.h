// The interop calls of the latest frame, with their real arguments and times.
#pragma once

#include <chrono>
#include <functional>

#include "core/interop_frame.h"
#include "device/cuda/calls.h"

namespace texscope::cuda {

class Journal {
  public:
    enum class Kind {
        /// Later frames rely on it.
        lasting,
        routine,
        launch,
    };

    /// Makes the call, and returns its result unchecked. `resource`, which may be null, and
    /// `arguments` are read afterwards.
    cudaError_t record(Kind kind, const char* name, const cudaGraphicsResource_t* resource,
                       const std::function<cudaError_t()>& call,
                       const std::function<std::string()>& arguments);

    /// The same, and checks it.
    void make(Kind kind, const char* name, const cudaGraphicsResource_t* resource,
              const std::function<cudaError_t()>& call,
              const std::function<std::string()>& arguments) {
        check(record(kind, name, resource, call, arguments), name);
    }

    void begin_frame() { current_ = {}, has_launch_ = false; }
    /// A map that only served a readout does not replace a frame that ran the kernel.
    void end_frame();
    void forget(const void* resource);

    /// Without its textures.
    InteropFrame last_frame() const;

  private:
    std::vector<InteropCall> lasting_;
    InteropFrame current_;
    InteropFrame last_;
    bool has_launch_ = false;
    bool last_has_launch_ = false;
};

}  // namespace texscope::cuda
