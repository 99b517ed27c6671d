#include "doctor/watch.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <future>
#include <memory>
#include <optional>
#include <thread>

#include "core/error.h"
#include "doctor/probe.h"
#include "doctor/serial.h"
#include "platform/files.h"
#include "platform/process.h"

namespace texscope::doctor {
namespace {

using Clock = std::chrono::steady_clock;

/// Takes reports until the pipe closes. Returns false if it gave up waiting.
bool follow(const Descriptor& pipe, Probe& probe, const Watch& watch) {
    std::string unread;
    Clock::time_point last_report = Clock::now();
    while (!watch.stop.stop_requested() && Clock::now() - last_report < watch.limit) {
        pollfd waiting{pipe.get(), POLLIN, 0};
        if (poll(&waiting, 1, 50) <= 0) continue;
        std::array<char, 4096> chunk{};
        const ssize_t got = read(pipe.get(), chunk.data(), chunk.size());
        if (got == 0) return true;
        if (got > 0) unread.append(chunk.data(), got);
        for (std::size_t end = 0; (end = unread.find('\n')) != std::string::npos;) {
            probe = read_probe(std::string_view(unread).substr(0, end));
            unread.erase(0, end + 1);
            last_report = Clock::now();
            if (watch.progress) watch.progress(probe);
        }
    }
    return false;
}

/// The wait status of a child that has ended by itself; otherwise kills it. A process that is stuck
/// inside a kernel module outlives even SIGKILL, so the waiting is left to a thread.
std::optional<int> dispose(std::unique_ptr<Child> child, bool has_ended) {
    std::promise<std::optional<int>> promise;
    std::future<std::optional<int>> status = promise.get_future();
    std::thread([child = std::move(child), promise = std::move(promise), has_ended]() mutable {
        const std::optional<int> result = has_ended ? std::optional(child->wait()) : std::nullopt;
        child.reset();
        promise.set_value(result);
    }).detach();
    if (status.wait_for(std::chrono::seconds(3)) != std::future_status::ready) return {};
    return status.get();
}

/// The last line that the probe printed, which is where the loader and Xlib explain themselves.
std::string last_words(const Descriptor& output) {
    std::string tail(4096, '\0');
    const off_t size = lseek(output.get(), 0, SEEK_END);
    const ssize_t got =
        pread(output.get(), tail.data(), tail.size(), std::max<off_t>(0, size - std::ssize(tail)));
    tail.resize(std::max<ssize_t>(0, got));
    const std::vector<std::string_view> lines = split(trim(tail), '\n');
    // Xlib names the error first, and ends with serial numbers.
    for (const std::string_view line : lines) {
        if (line.starts_with("X Error")) return std::string(line);
    }
    return std::string(lines.back());
}

}  // namespace

std::chrono::duration<double> step_limit() {
    // Without persistence mode, cuInit alone takes several seconds on a machine with many GPUs.
    constexpr double default_seconds = 30;
    const char* const chosen = std::getenv("TEXSCOPE_DOCTOR_TIMEOUT");
    const double seconds = chosen != nullptr ? parse_number(chosen).value_or(0) : default_seconds;
    if (!(seconds > 0 && seconds <= 3600))
        throw UsageError("TEXSCOPE_DOCTOR_TIMEOUT must be a number of seconds, up to 3600");
    return std::chrono::duration<double>(seconds);
}

Probe run_job(const Job& job, const Probe& known, const Watch& watch) {
    Probe probe = known;
    if (watch.stop.stop_requested()) return probe;
    probe.steps.push_back({job.first_stage, -1, Outcome::running, 0, {}});
    const auto blame = [&](Outcome outcome, const std::string& detail) {
        if (probe.steps.empty() || probe.steps.back().outcome != Outcome::running) return;
        probe.steps.back().outcome = outcome;
        probe.steps.back().detail = detail;
    };
    std::unique_ptr<Child> child;
    try {
        std::array<int, 2> ends{};
        if (pipe2(ends.data(), O_CLOEXEC) != 0)
            throw SystemError("cannot make a pipe: " + errno_text());
        const Descriptor reader(ends[0]);
        Descriptor writer(ends[1]);
        const Descriptor output(memfd_create("probe output", MFD_CLOEXEC));
        child = std::make_unique<Child>(
            std::vector<std::string>{own_executable().parent_path() / job.program, probe_flag,
                                     job.name, write_probe(known)},
            std::vector<Redirect>{
                {output.get(), 1}, {output.get(), 2}, {writer.get(), report_descriptor}},
            job.environment);
        writer = Descriptor();

        const bool has_ended = follow(reader, probe, watch);
        const std::optional<int> status = dispose(std::move(child), has_ended);
        const std::string words = last_words(output);
        if (!has_ended) {
            blame(Outcome::hung, fmt::format("no answer within {} s", watch.limit.count()));
        } else if (status && WIFEXITED(*status) && !words.empty()) {
            blame(Outcome::failed, words);
        } else {
            blame(Outcome::crashed,
                  fmt::format("the probe ended with {}{}{}",
                              status ? describe_wait_status(*status) : "no status",
                              words.empty() ? "" : ": ", words));
        }
    } catch (const Error& error) {
        if (child) dispose(std::move(child), false);
        blame(Outcome::failed, error.what());
    }
    return probe;
}

}  // namespace texscope::doctor
