// A launch that owns its arguments, so that it can be made later.
#pragma once

#include <cuda.h>

#include <string>
#include <vector>

#include "model/launch.h"

namespace texscope::instrument {

struct KernelCall {
    CUfunction function = nullptr;
    LaunchShape shape;
    std::vector<std::string> arguments;
    bool operator==(const KernelCall&) const = default;

    /// As the driver takes the arguments; it only reads them.
    std::vector<void*> pointers() const {
        std::vector<void*> all;
        for (const std::string& argument : arguments)
            all.push_back(const_cast<char*>(argument.data()));
        return all;
    }
    CUresult launch(CUstream stream) const;
};

/// Takes the launches of a stream, and may hold them back to send several together.
class LaunchCollector {
  public:
    virtual void add_tool(KernelCall call) = 0;
    /// Sends what is held back. Anything else that is put into the stream has to follow this.
    virtual void flush() = 0;

  protected:
    ~LaunchCollector() = default;
};

}  // namespace texscope::instrument
