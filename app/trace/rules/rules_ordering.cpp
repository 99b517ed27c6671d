// Whether CUDA and Vulkan wait for each other. What a submit touches is not known, so any wait
// counts, and only a turn that is never ordered is reported.
#include <fmt/format.h>

#include <set>

#include "trace/capture/describe.h"
#include "trace/rules/checker.h"

namespace texscope::trace {
namespace {

/// Imported texels, and the offset of the pointer into them: a ring buffer's parts take turns.
using SharedPart = std::pair<ResourceIndex, u64>;

/// Work of one side that follows the other's with no wait between.
struct Turn {
    CallIndex earlier;
    CallIndex later;
    ResourceIndex texels;
};

struct Turns {
    std::vector<Turn> unordered;
    bool has_ordered = false;

    void add(bool is_ordered, const Turn& turn) {
        has_ordered = has_ordered || is_ordered;
        if (!is_ordered) unordered.push_back(turn);
    }
};

std::map<CallIndex, std::set<SharedPart>> shared_uses(const Checker& checker) {
    const Capture& capture = checker.capture;
    std::map<CallIndex, std::set<SharedPart>> uses;
    const auto add = [&](CallIndex call, std::optional<ResourceIndex> texels, u64 offset = 0) {
        if (texels && capture.resources[*texels].imported_from) uses[call].emplace(*texels, offset);
    };
    for (CallIndex index = 0; index < capture.calls.size(); ++index) {
        const Call& call = capture.calls[index];
        if (call.result != 0) continue;
        if (call.copy) add(index, call.copy->to.resource, call.copy->to.x_bytes);
        if (!call.launches_kernel()) continue;
        for (const Reference& pointer : call.launch->references)
            add(index, pointer.resource, pointer.offset);
        for (const ResourceIndex changed : call.changed) {
            if (capture.resources[changed].kind == ResourceKind::array) add(index, changed);
        }
    }
    for (const HandleUse& use : checker.handle_uses) {
        if (use.object && use.is_certain) add(use.call, capture.resources[*use.object].view.target);
    }
    return uses;
}

/// Takes one process's calls in their order.
class TurnFinder {
  public:
    void use(CallIndex index, const std::set<SharedPart>& parts) {
        for (const SharedPart& part : parts) {
            const auto [state, is_first] = parts_.try_emplace(part);
            if (is_first && unawaited_submit_)
                first_uses[part] = {*unawaited_submit_, index, part.first};
            if (state->second.submit)
                returns[part].add(state->second.is_awaited,
                                  {*state->second.submit, index, part.first});
            state->second = {};
        }
        last_use_ = {index, index, parts.begin()->first};
        has_host_waited_ = false;
    }

    void follow(CallIndex index, const Call& call) {
        const CallDetails& details = call.details();
        const bool is_cuda_wait = call.operation == Operation::wait_for_semaphore;
        has_host_waited_ = has_host_waited_ || details.follows_poll ||
                           call.operation == Operation::synchronize ||
                           call.operation == Operation::synchronize_device ||
                           (call.kind == CallKind::copy && call.operation != Operation::fill &&
                            !(call.copy && call.copy->to.resource));
        if (call.operation >= Operation::vulkan_submit && !details.waits.empty())
            vulkan_waits = true;
        if (is_cuda_wait) cuda_waits = true;
        if (call.operation == Operation::vulkan_submit) {
            if (last_use_)
                handovers.add(has_host_waited_, {last_use_->earlier, index, last_use_->texels});
            last_use_.reset();
            unawaited_submit_ = index;
            for (auto& [part, state] : parts_) state.submit = state.submit.value_or(index);
        } else if (is_cuda_wait || call.operation == Operation::vulkan_host_wait) {
            unawaited_submit_.reset();
            for (auto& [part, state] : parts_)
                state.is_awaited = state.is_awaited || state.submit || details.waits_ahead;
        }
    }

    /// From CUDA to Vulkan.
    Turns handovers;
    /// From Vulkan back to CUDA.
    std::map<SharedPart, Turns> returns;
    std::map<SharedPart, Turn> first_uses;
    /// Whether each ever waits for an imported semaphore.
    bool vulkan_waits = false;
    bool cuda_waits = false;

  private:
    /// Since CUDA last used the part.
    struct PartState {
        std::optional<CallIndex> submit;
        bool is_awaited = false;
    };

    std::map<SharedPart, PartState> parts_;
    std::optional<CallIndex> unawaited_submit_;
    std::optional<Turn> last_use_;
    bool has_host_waited_ = false;
};

void report_turns(Checker& checker, const TurnFinder& found) {
    const Capture& capture = checker.capture;
    const auto cuda_is_early = [&](const Turn& turn) {
        checker.raise(Rule::interop_missing_wait, turn.later, turn.texels, [&] {
            return Finding(
                Rule::interop_missing_wait,
                fmt::format("{} uses {} while Vulkan's work from {} may still be running",
                            call_title(capture, turn.later), checker.described(turn.texels),
                            checker.call_text(turn.earlier)),
                "signal an exported semaphore in that submit, and call "
                "cudaWaitExternalSemaphoresAsync on this stream first; or wait for the submit's "
                "fence");
        });
    };
    for (const auto& [part, turns] : found.returns) {
        if (!turns.has_ordered) std::ranges::for_each(turns.unordered, cuda_is_early);
    }
    for (const auto& [part, turn] : found.first_uses) {
        if (!found.cuda_waits && !found.returns.contains(part)) cuda_is_early(turn);
    }
    if (found.vulkan_waits || found.handovers.has_ordered) return;
    for (const Turn& turn : found.handovers.unordered) {
        checker.raise(Rule::interop_missing_wait, turn.later, turn.texels, [&] {
            return Finding(
                Rule::interop_missing_wait,
                fmt::format("Vulkan gets work while {}, {}, may still be using {}",
                            call_title(capture, turn.earlier), checker.call_text(turn.earlier),
                            checker.described(turn.texels)),
                "call cudaSignalExternalSemaphoresAsync after it, and put that semaphore among "
                "this submit's pWaitSemaphores; or synchronize the stream first");
        });
    }
}

}  // namespace

void check_vulkan_ordering(Checker& checker) {
    const Capture& capture = checker.capture;
    if (std::ranges::count(capture.calls, Operation::vulkan_submit, &Call::operation) == 0) return;
    const std::map<CallIndex, std::set<SharedPart>> uses = shared_uses(checker);
    std::vector<TurnFinder> finders(capture.processes.size());
    for (CallIndex index = 0; index < capture.calls.size(); ++index) {
        const Call& call = capture.calls[index];
        if (const auto parts = uses.find(index); parts != uses.end())
            finders[call.process].use(index, parts->second);
        if (call.result == 0) finders[call.process].follow(index, call);
    }
    for (const TurnFinder& found : finders) report_turns(checker, found);
}

}  // namespace texscope::trace
