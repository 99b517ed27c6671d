// Streams, events, and capturing a stream into a graph.
#include "runtime/driver/graph.h"

namespace texscope::runtime {
namespace {

/// A job that ends when all that the stream would wait for has.
std::shared_ptr<Job> end_of(CUstream handle) {
    Stream& stream = stream_of(handle);
    if (stream.capture) stream.capture->is_spoiled = true;
    require(!stream.capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return stream.last;
}

/// Programs and the recorder poll, and the kernel needs the core.
void require_done(const std::shared_ptr<Job>& job) {
    if (!job || job->is_done) return check(machine().fault);
    held_lock().unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(20));
    held_lock().lock();
    throw Failure{CUDA_ERROR_NOT_READY};
}

const Event& event_outside_capture(CUevent handle) {
    require(!events()[handle].capture, CUDA_ERROR_CAPTURED_EVENT);
    return events()[handle];
}

}  // namespace

Handles<Event, CUevent>& events() {
    static auto& all = *new Handles<Event, CUevent>;
    return all;
}

TEXSCOPE_CALL(cuStreamCreate, CUstream* stream, unsigned flags) {
    current_context();
    require(flags <= CU_STREAM_NON_BLOCKING);
    out(stream) = streams().add(std::make_shared<Stream>(Stream{flags == CU_STREAM_DEFAULT}));
}

TEXSCOPE_CALL(cuStreamCreateWithPriority, CUstream* stream, unsigned flags, int /*priority*/) {
    body_cuStreamCreate_call(stream, flags);
}

TEXSCOPE_CALL(cuStreamDestroy, CUstream handle) {
    // The legacy stream still waits for what is left in it.
    if (const Stream& stream = streams()[handle];
        stream.is_blocking && stream.last && !stream.last->is_done)
        submit(stream_of(CU_STREAM_LEGACY), true, [] {});
    streams().remove(handle);
}

TEXSCOPE_CALL(cuStreamGetFlags, CUstream stream, unsigned* flags) {
    out(flags) = stream_of(stream).is_blocking ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING;
}
TEXSCOPE_CALL(cuStreamQuery, CUstream stream) { require_done(end_of(stream)); }

TEXSCOPE_CALL(cuStreamSynchronize, CUstream stream) {
    end_of(stream);
    wait_for(submit(stream_of(stream), true, [] {}));
}

TEXSCOPE_CALL(cuStreamWaitEvent, CUstream handle, CUevent event, unsigned flags) {
    Stream& stream = stream_of(handle);
    const Event& awaited = events()[event];
    if (!awaited.capture || !awaited.capture->graph) {
        require(!stream.capture || !awaited.job || flags == CU_EVENT_WAIT_EXTERNAL,
                CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
        return add_to_stream(stream, EventWait{event});
    }
    require(!stream.capture || stream.capture == awaited.capture, CUDA_ERROR_STREAM_CAPTURE_MERGE);
    stream.capture = awaited.capture;
    stream.last_nodes.insert(stream.last_nodes.end(), awaited.nodes.begin(), awaited.nodes.end());
}

TEXSCOPE_CALL(cuLaunchHostFunc, CUstream stream, CUhostFn function, void* user) {
    require(function != nullptr);
    add_to_stream(stream_of(stream), CUDA_HOST_NODE_PARAMS{function, user});
}

TEXSCOPE_CALL(cuStreamAddCallback, CUstream stream, CUstreamCallback function, void* user,
              unsigned flags) {
    require(function != nullptr && flags == 0);
    end_of(stream);
    submit(stream_of(stream), false, [=] { function(stream, CUDA_SUCCESS, user); });
}

TEXSCOPE_CALL(cuEventCreate, CUevent* event, unsigned flags) {
    current_context();
    require(flags < 8);
    out(event) = events().add(std::make_shared<Event>(Event{flags}));
}

TEXSCOPE_CALL(cuEventDestroy, CUevent event) { events().remove(event); }

TEXSCOPE_CALL(cuEventRecord, CUevent handle, CUstream in) {
    Stream& stream = stream_of(in);
    Event& event = events()[handle];
    event = {event.flags, nullptr, stream.capture, stream.last_nodes};
    if (!stream.capture) add_to_stream(stream, EventRecord{handle});
}

TEXSCOPE_CALL(cuEventRecordWithFlags, CUevent event, CUstream stream, unsigned flags) {
    if (flags != CU_EVENT_RECORD_EXTERNAL) return body_cuEventRecord_call(event, stream);
    add_to_stream(stream_of(stream), EventRecord{event});
}

TEXSCOPE_CALL(cuEventQuery, CUevent event) { require_done(event_outside_capture(event).job); }
TEXSCOPE_CALL(cuEventSynchronize, CUevent event) {
    wait_for(std::shared_ptr(event_outside_capture(event).job));
}

TEXSCOPE_CALL(cuEventElapsedTime, float* milliseconds, CUevent first, CUevent second) {
    const Event& start = events()[first];
    const Event& end = events()[second];
    require(start.job && end.job && ((start.flags | end.flags) & CU_EVENT_DISABLE_TIMING) == 0,
            CUDA_ERROR_INVALID_HANDLE);
    require(start.job->is_done && end.job->is_done, CUDA_ERROR_NOT_READY);
    out(milliseconds) =
        std::chrono::duration<float, std::milli>(end.job->end - start.job->end).count();
}

TEXSCOPE_CALL(cuStreamBeginCapture, CUstream handle, CUstreamCaptureMode mode) {
    Stream& stream = stream_of(handle);
    require(&stream != &stream_of(CU_STREAM_LEGACY), CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    require(!stream.capture, CUDA_ERROR_ILLEGAL_STATE);
    stream.capture = std::make_shared<Capture>(
        Capture{std::make_shared<Graph>(), mode, std::this_thread::get_id(), &stream});
}

TEXSCOPE_CALL(cuStreamEndCapture, CUstream handle, CUgraph* graph) {
    const std::shared_ptr<Capture> capture = stream_of(handle).capture;
    require(capture != nullptr, CUDA_ERROR_ILLEGAL_STATE);
    require(capture->first_stream == &stream_of(handle), CUDA_ERROR_STREAM_CAPTURE_UNMATCHED);
    const std::vector<Node*> joined = in_order(stream_of(handle).last_nodes);
    const std::shared_ptr<Graph> made = std::move(capture->graph);
    for (const auto& [other, stream] : streams().all()) {
        if (stream->capture == capture) *stream = {stream->is_blocking, stream->last};
    }
    set_if_wanted(graph, nullptr);
    require(!capture->is_spoiled, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    require(joined.size() == made->nodes.size(), CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
    set_if_wanted(graph, graphs().add(made));
}

TEXSCOPE_CALL(cuStreamIsCapturing, CUstream stream, CUstreamCaptureStatus* status) {
    const Capture* const capture = stream_of(stream).capture.get();
    out(status) = capture == nullptr ? CU_STREAM_CAPTURE_STATUS_NONE
                                     : (capture->is_spoiled ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                            : CU_STREAM_CAPTURE_STATUS_ACTIVE);
}

}  // namespace texscope::runtime
