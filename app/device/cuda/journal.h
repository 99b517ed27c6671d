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
        /// A setup call that later frames depend on.
        lasting,
        routine,
        launch,
    };

    /// Makes the call, and returns its result unchecked. `resource`, which may be null, and
    /// `arguments` are read afterwards.
    cudaError_t record(Kind kind, const char* name, const cudaGraphicsResource_t* resource,
                       const std::function<cudaError_t()>& call,
                       const std::function<std::string()>& arguments);

    /// Like record, but also checks the result.
    void make(Kind kind, const char* name, const cudaGraphicsResource_t* resource,
              const std::function<cudaError_t()>& call,
              const std::function<std::string()>& arguments) {
        check(record(kind, name, resource, call, arguments), name);
    }

    void begin_frame() { current_ = {}, has_launch_ = false; }
    /// A frame that mapped only to read texels back does not replace one that ran the kernel.
    void end_frame();
    void forget(const void* resource);

    /// The last frame's calls; its `textures` are left empty.
    InteropFrame last_frame() const;

  private:
    std::vector<InteropCall> lasting_;
    InteropFrame current_;
    InteropFrame last_;
    bool has_launch_ = false;
    bool last_has_launch_ = false;
};

}  // namespace texscope::cuda
