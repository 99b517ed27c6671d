// The order of work. Copies and kernels of different streams may overlap; two kernels never do.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "runtime/driver/machine.h"

namespace texscope::runtime {

struct Graph;
struct Node;

struct Job {
    std::vector<std::shared_ptr<Job>> after;
    std::function<void()> run;
    bool is_done = false;
    std::chrono::steady_clock::time_point end;
};

struct Capture {
    std::shared_ptr<Graph> graph;
    CUstreamCaptureMode mode;
    std::thread::id thread;
    const void* first_stream;
    bool is_spoiled = false;
};

struct Stream {
    bool is_blocking = true;
    std::shared_ptr<Job> last;
    std::shared_ptr<Capture> capture;
    /// The nodes that the next one depends on, during a capture.
    std::vector<Node*> last_nodes;
};

struct Event {
    unsigned flags = 0;
    /// Null until it is recorded.
    std::shared_ptr<Job> job;
    /// If it was recorded during a capture.
    std::shared_ptr<Capture> capture;
    std::vector<Node*> nodes;
};

Stream& stream_of(CUstream handle);
Handles<Stream, CUstream>& streams();
Handles<Event, CUevent>& events();

/// A quick job runs at once, under the driver's lock, if nothing is before it. Others run on a
/// thread of their own, without the lock. After a fault no job runs.
std::shared_ptr<Job> submit(Stream& stream, bool is_quick, std::function<void()> run,
                            std::shared_ptr<Job> also_after = {});
/// These give up the lock meanwhile, and then print what kernels have printed.
void wait_for(const std::shared_ptr<Job>& job);
void wait_for_all_work();
void add_printed(std::string_view text);

/// For a call that cannot be a part of a graph. It spoils the captures that forbid it.
void forbid_during_capture();

}  // namespace texscope::runtime
