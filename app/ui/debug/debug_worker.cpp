#include "ui/debug/debug_worker.h"

#include <atomic>
#include <utility>

namespace texscope::ui {
namespace {

std::atomic<int> living_workers = 0;

}  // namespace

DebugWorker::DebugWorker(std::function<LaunchCopy(const std::stop_token&)> copy_launch,
                         std::function<void()> on_news) {
    shared_->on_news = std::move(on_news);
    ++living_workers;
    thread_ = std::thread([shared = shared_, copy_launch = std::move(copy_launch)] {
        work(*shared, copy_launch);
        --living_workers;
    });
}

DebugWorker::~DebugWorker() {
    std::unique_lock lock(shared_->mutex);
    shared_->stop.request_stop();
    shared_->job_stop.request_stop();
    shared_->changed.notify_all();
    const bool is_idle = shared_->running == kinds;
    lock.unlock();
    is_idle ? thread_.join() : thread_.detach();
}

bool DebugWorker::has_strays() { return living_workers > 0; }

void DebugWorker::work(Shared& shared,
                       const std::function<LaunchCopy(const std::stop_token&)>& copy_launch) {
    std::optional<debug::Debugger> debugger;
    const std::stop_token closing = shared.stop.get_token();
    std::unique_lock lock(shared.mutex);
    while (!closing.stop_requested()) {
        auto* const next =
            std::ranges::find_if(shared.jobs, [](const Job& job) { return job != nullptr; });
        if (next == shared.jobs.end()) {
            shared.changed.wait(lock);
            continue;
        }
        const Job job = std::exchange(*next, nullptr);
        shared.running = static_cast<Kind>(next - shared.jobs.begin());
        const std::stop_token stop = (shared.job_stop = {}).get_token();
        lock.unlock();
        Answer answer;
        std::string failure;
        try {
            if (!debugger)
                debugger.emplace(std::make_shared<LaunchCopy>(copy_launch(closing)), closing);
            answer = job(*debugger, stop);
        } catch (const std::exception& error) {
            failure = error.what();
        }
        lock.lock();
        shared.running = kinds;
        if (*next != nullptr || closing.stop_requested()) continue;
        if (stop.stop_requested() && debugger) {
            *next = job;
            continue;
        }
        answer ? shared.answers.push_back(std::move(answer)) : shared.failures.push_back(failure);
        if (!debugger) shared.jobs = {};
        shared.on_news();
    }
}

void DebugWorker::ask(Kind kind, Job job) {
    const std::lock_guard lock(shared_->mutex);
    shared_->jobs[kind] = std::move(job);
    if (shared_->running >= kind) shared_->job_stop.request_stop();
    shared_->changed.notify_all();
}

bool DebugWorker::is_working_on(Kind kind) const {
    const std::lock_guard lock(shared_->mutex);
    return shared_->running == kind || shared_->jobs[kind] != nullptr;
}

bool DebugWorker::is_busy() const {
    return std::ranges::any_of(std::array{thread, other_thread, picture, survey},
                               [&](Kind kind) { return is_working_on(kind); }) ||
           has_news();
}

bool DebugWorker::has_news() const {
    const std::lock_guard lock(shared_->mutex);
    return !shared_->answers.empty() || !shared_->failures.empty();
}

std::vector<std::string> DebugWorker::take_news() {
    std::unique_lock lock(shared_->mutex);
    const std::vector<Answer> answers = std::exchange(shared_->answers, {});
    std::vector<std::string> failures = std::exchange(shared_->failures, {});
    lock.unlock();
    for (const Answer& answer : answers) answer();
    return failures;
}

}  // namespace texscope::ui
