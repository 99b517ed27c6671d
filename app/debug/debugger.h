// Questions about one launch. Each is answered by running it again with probes: one block to follow
// a thread, and the whole grid to count lines or to make a picture.
#pragma once

#include "debug/launch_runner.h"
#include "debug/thread_trace.h"

namespace texscope::debug {

/// A texel of one of the launch's storages.
struct TexelChoice {
    std::size_t storage = 0;
    TexelPlace place;
};

struct PictureRequest {
    SourceLine where;
    /// Such as `sum` or `c.x`. Without one, the picture counts each thread's visits of the line.
    std::string name;
    /// From 0; nothing for each thread's last.
    std::optional<u32> visit;
    bool operator==(const PictureRequest&) const = default;
};

/// A texel for each thread, as the line leaves the variable.
struct VariablePicture {
    PictureRequest request;
    Image values;
    /// 1 where a thread has given a value. The other texels of `values` are 0.
    Image reached;
    u64 threads = 0;
    u32 most_visits = 0;
};

/// What a run of all threads tells.
struct Survey {
    /// For each of ProbedCode::lines.
    std::vector<u64> threads_on_line;
    /// Whether the debug build gives the launch's own result; nothing if that is not known.
    std::optional<bool> is_equal;
    std::string verdict;
};

/// For one thread, which must outlive it. All may throw Error, and Cancelled.
class Debugger {
  public:
    Debugger(std::shared_ptr<const LaunchCopy> launch, const std::stop_token& stop);

    const LaunchCopy& launch() const { return *launch_; }
    const std::shared_ptr<const ProbedCode>& code() const { return code_; }
    /// Throws UsageError if no thread writes it.
    ThreadTrace follow_writer(const TexelChoice& texel, const std::stop_token& stop);
    ThreadTrace follow(const ThreadPlace& thread, const std::stop_token& stop);
    Survey survey(const std::stop_token& stop);
    VariablePicture picture(const PictureRequest& request, const std::stop_token& stop);

  private:
    using State = cpu::probes::State;
    struct GridResults {
        std::vector<u64> threads_on_line;
        u32 most_visits = 0;
        std::string fault;
    };

    State watching(const TexelChoice& texel) const;
    ThreadTrace follow(u64 thread, State start, const std::stop_token& stop);
    std::vector<cpu::probes::PointRule> plain_rules() const;
    GridResults run_grid(State& state, const std::vector<cpu::probes::PointRule>& rules,
                         const std::stop_token& stop);

    std::shared_ptr<const LaunchCopy> launch_;
    std::shared_ptr<const ProbedCode> code_;
    LaunchRunner runner_;
};

/// How a launch's threads lie in a picture: as the texels that they most likely write.
class ThreadMap {
  public:
    explicit ThreadMap(const LaunchCopy& launch);

    const Shape& shape() const { return shape_; }
    /// Nothing if it is outside the picture.
    std::optional<TexelPlace> place_of(u64 thread) const;
    std::optional<TexelPlace> place_of(const ThreadPlace& thread) const;
    ThreadPlace thread_at(const TexelPlace& place) const;

  private:
    LaunchShape launch_;
    /// Without a format.
    Shape shape_;
    /// Whether a row of threads is broken into the picture's rows.
    bool is_wrapped_ = false;
};

/// Within the grid, block by block.
u64 number_of_thread(const LaunchShape& shape, const ThreadPlace& thread);

/// A storage's texels, for looking at. Empty if it is no picture.
Image picture_of(const LaunchCopy::Storage& storage, std::span<const u8> bytes);

}  // namespace texscope::debug
