// Runs a capture's launches again as they were, and holds the results against the recording.
#pragma once

#include <stop_token>

#include "core/log.h"
#include "pipeline/launch/call_records.h"
#include "replay/launch/recorded_code.h"
#include "replay/launch/recorded_state.h"
#include "trace/texels/layout_guess.h"

namespace texscope {

/// Where one level of an array, or some memory, came out otherwise than it was recorded.
struct ReplayDifference {
    ResourceIndex resource = 0;
    /// For memory, by the layout that the capture's viewer guesses.
    u64 texels = 0;
    u64 all_texels = 0;
    TexelPlace first;
    double largest = 0;
};

struct ReplayResult {
    trace::CallIndex call = 0;
    /// Nothing if it did not run, or the capture has no result; `reason` then says which.
    std::optional<bool> is_equal;
    std::string reason;
    bool has_run = false;
    RecordedCode::Origin origin = RecordedCode::Origin::recorded_ptx;
    std::vector<ReplayDifference> differences;
    /// What could explain a difference.
    std::vector<std::string> notes;
};

class Replayer {
  public:
    /// `request.kernel.source` is empty unless a file is to stand in for the recorded code.
    Replayer(trace::Capture capture, Device& device, CompileRequest request, double limit_seconds,
             Log& log);

    const trace::Capture& capture() const { return capture_; }
    /// `call` is a launch. Where what it starts from was thinned out, the launches that made that
    /// run first. Throws Error only if no launch could be replayed here.
    ReplayResult replay(trace::CallIndex call, const std::stop_token& stop = {});
    /// Makes a snapshot that was thinned out again, and puts it in the cache. Throws Error.
    void restore(ResourceIndex resource, const trace::TexelSnapshot& snapshot,
                 const std::stop_token& stop);
    /// For the debugger. Without a `target`, that is the largest thing that it writes. Throws
    /// Error.
    LaunchCopy copy_launch(trace::CallIndex call, std::optional<ResourceIndex> target,
                           const trace::LayoutCorrections& corrections,
                           const std::stop_token& stop = {});
    /// The largest thing that the last launch has written. Throws UsageError if there is none.
    Image output();
    /// Compile errors, faults, and what the checks found in all launches so far.
    std::vector<Finding> take_findings(const std::set<Rule>& allowed) &&;

  private:
    /// Throws KernelFault. Returns what the checks found.
    instrument::CheckResults run(const std::shared_ptr<const Program>& program,
                                 trace::CallIndex call);
    /// Without any launch before it. With `as_recorded`, a file of the user's is not used.
    ReplayResult replay_alone(trace::CallIndex call, bool as_recorded);
    /// Empty if the capture has what the launch started from.
    static std::string why_not_recorded(const trace::Call& call);
    // In replayer_copy.cpp.
    void describe_code(trace::CallIndex call, LaunchCopy& copy) const;
    // In replayer_thinned.cpp.
    /// The latest launch from which a replay has all that it needs to reach `call`.
    trace::CallIndex starting_launch(trace::CallIndex call) const;
    void catch_up(trace::CallIndex call, const std::stop_token& stop);
    void compare_by_hash(ResourceIndex resource, std::span<const u8> made, ReplayResult& result);

    ReplayResult replay_with(const RecordedCode& code, trace::CallIndex call);
    void compare(ReplayResult& result);
    void explain_difference(const Program& program, ReplayResult& result) const;
    void keep_hits(const Program& program, trace::CallIndex call,
                   const instrument::CheckResults& results);
    const RecordedCode& code_for(trace::CallIndex call, const std::string& hash, bool as_recorded);

    trace::Capture capture_;
    Device& device_;
    CompileRequest request_;
    double limit_seconds_;
    Log& log_;
    RecordedState state_;
    instrument::WrittenBytes written_;
    instrument::CheckSession session_;
    /// By the kernel, the hash of its PTX or nothing, and whether it is the recorded code.
    std::map<std::tuple<u32, std::string, bool>, RecordedCode> codes_;
    /// The launches that did not give what they gave in the program.
    std::set<trace::CallIndex> unequal_;
    trace::CallIndex last_call_ = 0;

    std::vector<Finding> findings_;
    std::map<const Program*, u32> checked_numbers_;
    std::vector<trace::CheckedCode> checked_code_;
    std::vector<trace::RecordedHit> hits_;
};

}  // namespace texscope
