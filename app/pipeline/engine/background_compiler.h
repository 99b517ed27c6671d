// Compiles one kernel at a time on a thread of its own, and notices when its files change.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "compile/compile.h"

namespace texscope {

struct CompileProgress {
    std::chrono::steady_clock::time_point start;
    std::string stage;
    bool operator==(const CompileProgress&) const = default;
};

class BackgroundCompiler {
  public:
    /// `on_news` is called on the compiling thread, at each stage and at the end.
    explicit BackgroundCompiler(std::function<void()> on_news);
    ~BackgroundCompiler();

    /// From start until the result is taken, or it is cancelled.
    bool busy() const { return job_ != nullptr; }
    /// Must not be busy. An unreadable file or a missing compiler comes back as a finding.
    void start(const CompileRequest& request);
    std::optional<Compilation> take();
    std::optional<CompileProgress> progress() const;

    /// Only while is_busy().
    const CompileRequest& request() const;
    /// Returns at once, with a failed compilation that says so.
    Compilation cancel();

  private:
    struct Job;

    std::function<void()> on_news_;
    std::unique_ptr<Job> job_;
    /// A compiler that is a program is killed, but NVRTC runs to its end.
    std::vector<std::unique_ptr<Job>> cancelled_;
};

/// A file that is missing does not count: editors remove one for a moment while they save it.
bool files_changed_since(const Compilation& compilation);

}  // namespace texscope
