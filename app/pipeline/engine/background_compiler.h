// Compiles one kernel at a time on a thread of its own, and notices when its files change.
#pragma once

#include <functional>
#include <mutex>
#include <thread>

#include "compile/compile.h"

namespace texscope {

class BackgroundCompiler {
  public:
    /// `on_done` is called on the compiling thread.
    explicit BackgroundCompiler(std::function<void()> on_done) : on_done_(std::move(on_done)) {}

    /// From start until take has returned the result.
    bool busy() const { return thread_.joinable(); }
    /// Must not be busy. An unreadable file or a missing compiler comes back as a finding.
    void start(const CompileRequest& request);
    std::optional<Compilation> take();

  private:
    std::function<void()> on_done_;
    std::mutex mutex_;
    std::optional<Compilation> result_;
    std::jthread thread_;
};

/// A file that is missing does not count: editors remove one for a moment while they save it.
bool files_changed_since(const Compilation& compilation);

}  // namespace texscope
