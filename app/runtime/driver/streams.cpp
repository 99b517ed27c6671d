#include "runtime/driver/streams.h"

#include <condition_variable>
#include <csignal>
#include <list>

namespace texscope::runtime {
namespace {

constexpr std::size_t most_waiting_jobs = 1024;

auto& waiting_jobs = *new std::list<std::shared_ptr<Job>>;
auto& jobs_changed = *new std::condition_variable;
auto& printed_text = *new std::string;
int idle_threads = 0;
int running_jobs = 0;

bool is_ready(const std::shared_ptr<Job>& job) {
    return std::ranges::all_of(job->after,
                               [](const auto& earlier) { return !earlier || earlier->is_done; });
}

void mark_done(Job& job) { job = {{}, {}, true, std::chrono::steady_clock::now()}; }

void wake_a_thread();

/// The threads never end, as the worker would die with the one that started it.
void run_jobs() {
    std::unique_lock lock(driver_mutex());
    for (;;) {
        auto next = waiting_jobs.end();
        jobs_changed.wait(lock, [&] {
            return (next = std::ranges::find_if(waiting_jobs, is_ready)) != waiting_jobs.end();
        });
        const std::shared_ptr<Job> job = *next;
        waiting_jobs.erase(next);
        --idle_threads, ++running_jobs;
        wake_a_thread();
        lock.unlock();
        if (machine().fault == 0) job->run();
        lock.lock();
        ++idle_threads, --running_jobs;
        mark_done(*job);
        jobs_changed.notify_all();
    }
}

void wake_a_thread() {
    if (!std::ranges::any_of(waiting_jobs, is_ready)) return;
    if (idle_threads > 0) return jobs_changed.notify_all();
    // The program's signals are for its own threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread(run_jobs).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    ++idle_threads;
}

void print_kernels_output() {
    if (is_recorders_call()) return;
    std::fwrite(printed_text.data(), 1, printed_text.size(), stdout);
    printed_text.clear();
}

Stream& legacy_stream() {
    static Stream& stream = *new Stream;
    return stream;
}

}  // namespace

Handles<Stream, CUstream>& streams() {
    static auto& all = *new Handles<Stream, CUstream>;
    return all;
}

Stream& stream_of(CUstream handle) {
    current_context();
    if (handle == CU_STREAM_LEGACY || (handle == nullptr && !uses_per_thread_stream()))
        return legacy_stream();
    if (handle != nullptr && handle != CU_STREAM_PER_THREAD) return streams()[handle];
    thread_local CUstream own = streams().add(std::make_shared<Stream>());
    return streams()[own];
}

std::shared_ptr<Job> submit(Stream& stream, bool is_quick, std::function<void()> run,
                            std::shared_ptr<Job> also_after) {
    const auto job =
        std::make_shared<Job>(Job{{stream.last, std::move(also_after)}, std::move(run)});
    if (stream.is_blocking) job->after.push_back(legacy_stream().last);
    for (const auto& [handle, other] : streams().all()) {
        if (&stream != &legacy_stream() || !other->is_blocking) continue;
        if (other->capture) other->capture->is_spoiled = true;
        require(!other->capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
        job->after.push_back(other->last);
    }
    stream.last = job;
    if (is_quick && is_ready(job)) {
        job->run();
        mark_done(*job);
        return job;
    }
    waiting_jobs.push_back(job);
    wake_a_thread();
    jobs_changed.wait(held_lock(), [] { return waiting_jobs.size() < most_waiting_jobs; });
    return job;
}

void wait_for(const std::shared_ptr<Job>& job) {
    jobs_changed.wait(held_lock(), [job] { return !job || job->is_done; });
    print_kernels_output();
    check(machine().fault);
}

void wait_for_all_work() {
    jobs_changed.wait(held_lock(), [] { return waiting_jobs.empty() && running_jobs == 0; });
    print_kernels_output();
}

void add_printed(std::string_view text) { printed_text += text; }

void forbid_during_capture() {
    for (const auto& [handle, stream] : streams().all()) {
        Capture* const capture = stream->capture.get();
        if (capture == nullptr || capture->mode == CU_STREAM_CAPTURE_MODE_RELAXED ||
            (capture->mode != CU_STREAM_CAPTURE_MODE_GLOBAL &&
             capture->thread != std::this_thread::get_id()))
            continue;
        capture->is_spoiled = true;
        throw Failure{CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED};
    }
}

}  // namespace texscope::runtime
