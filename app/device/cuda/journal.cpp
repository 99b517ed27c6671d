#include "device/cuda/journal.h"

namespace texscope::cuda {
namespace {

bool is_same_step(const InteropCall& a, const InteropCall& b) {
    return a.name == b.name && a.resource == b.resource;
}

}  // namespace

cudaError_t Journal::record(Kind kind, const char* name, const cudaGraphicsResource_t* resource,
                            const std::function<cudaError_t()>& call,
                            const std::function<std::string()>& arguments) {
    has_launch_ = has_launch_ || kind == Kind::launch;
    if (kind == Kind::launch && current_.calls.size() >= most_interop_calls)
        return ++current_.omitted, call();
    const auto start = std::chrono::steady_clock::now();
    const cudaError_t result = call();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    InteropCall entry{name, arguments(), result == cudaSuccess ? "" : cudaGetErrorName(result),
                      time.count(), resource != nullptr ? reinterpret_cast<u64>(*resource) : 0};
    if (kind == Kind::lasting && entry.resource != 0) {
        std::erase_if(lasting_, [&](const InteropCall& old) { return is_same_step(old, entry); });
        lasting_.push_back(entry);
        lasting_.back().is_earlier = true;
    }
    // Cap the list: without interop no frame ever begins, so it would never be cleared.
    if (current_.calls.size() < 2 * most_interop_calls) current_.calls.push_back(std::move(entry));
    return result;
}

void Journal::end_frame() {
    if (last_has_launch_ && !has_launch_) return;
    last_ = std::move(current_);
    last_has_launch_ = has_launch_;
    current_ = {};
}

void Journal::forget(const void* resource) {
    std::erase_if(lasting_, [&](const InteropCall& call) {
        return call.resource == reinterpret_cast<u64>(resource);
    });
    last_ = {};
    last_has_launch_ = false;
}

InteropFrame Journal::last_frame() const {
    InteropFrame frame{{}, lasting_, last_.omitted};
    std::erase_if(frame.calls, [&](const InteropCall& call) {
        return std::any_of(last_.calls.begin(), last_.calls.end(),
                           [&](const InteropCall& own) { return is_same_step(call, own); });
    });
    std::stable_partition(frame.calls.begin(), frame.calls.end(),
                          [](const InteropCall& call) { return contains(call.name, "Register"); });
    frame.calls.insert(frame.calls.end(), last_.calls.begin(), last_.calls.end());
    return frame;
}

}  // namespace texscope::cuda
