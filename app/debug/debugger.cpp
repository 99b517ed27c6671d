#include "debug/debugger.h"

#include <fmt/format.h>
#include <omp.h>

#include <cmath>
#include <cstring>
#include <thread>

namespace texscope::debug {
namespace {

namespace probes = cpu::probes;

constexpr u64 first_log_bytes = 1 << 20;
constexpr u64 most_log_bytes = 256 << 20;
constexpr u64 no_writer = ~u64{0};

}  // namespace

Debugger::Debugger(std::shared_ptr<const LaunchCopy> launch, const std::stop_token& stop)
    : launch_(std::move(launch)),
      code_(std::make_shared<ProbedCode>(build_probed_code(*launch_, stop))),
      runner_(*launch_, code_->program) {}

Debugger::State Debugger::watching(const TexelChoice& texel) const {
    const LaunchCopy::Storage& storage = launch_->storages.at(texel.storage);
    const TexelPlace& place = texel.place;
    if (storage.shape.format == nullptr || !storage.shape.contains(place))
        throw UsageError(fmt::format(
            "({}, {}) is outside {}{}", place.x, place.y, storage.name,
            storage.shape.format != nullptr ? ", which is " + size_text(storage.shape) : ""));
    State state;
    const u64 bytes =
        storage.address != 0 ? storage.texel.bytes() : storage.shape.format->texel_bytes();
    u64 start = bytes * place.x;
    if (storage.address != 0)
        start += runner_.addresses()[texel.storage] + storage.offset +
                 (u64{1} * place.z * storage.shape.size.height + place.y) * storage.pitch;
    std::size_t count = 0;
    for (const LaunchCopy::Object& object : launch_->objects) {
        if (object.kind == ResourceKind::surface && object.view.target == texel.storage &&
            object.view.level == place.level && count < std::size(state.watched_handles))
            state.watched_handles[count++] = object.handle;
    }
    if (storage.address != 0 || count > 0) state.watched = {start, start + bytes};
    state.watched_row = place.y;
    state.watched_slice = place.z;
    return state;
}

ThreadTrace Debugger::follow(u64 thread, State start, const std::stop_token& stop) {
    const LaunchShape& shape = launch_->shape;
    start.block = static_cast<u32>(thread / shape.block.volume());
    start.thread = static_cast<u32>(thread % shape.block.volume());
    ThreadTrace trace{launch_,
                      code_,
                      runner_.addresses(),
                      {shape.grid.position_of(start.block), shape.block.position_of(start.thread)}};
    for (u64 bytes = first_log_bytes; bytes <= most_log_bytes; bytes *= 16) {
        const std::unique_ptr<Buffer> log = runner_.device().make_buffer(bytes);
        State state = start;
        state.log = log->address();
        state.log_capacity = bytes / sizeof(u32);
        const std::string fault = runner_.run(state, stop);
        if (state.is_cut != 0 && bytes < most_log_bytes) continue;
        if (!fault.empty())
            trace.cut =
                state.is_cut != 0
                    ? fmt::format(
                          "the debugger holds {} MiB of a thread's values, and this one goes on",
                          bytes >> 20)
                    : "the block ended early: " + fault;
        trace.read_log(
            contents_of<const u32>(*log).first(std::min(state.log_words, bytes / sizeof(u32))));
        break;
    }
    if (trace.steps.empty())
        throw UsageError(fmt::format(
            "{} has no steps: {}", to_string(trace.thread),
            trace.cut.empty() ? "none of its code has a line in your files" : trace.cut));
    return trace;
}

ThreadTrace Debugger::follow(const ThreadPlace& thread, const std::stop_token& stop) {
    const LaunchShape& shape = launch_->shape;
    const u64 number = number_of_thread(shape, thread);
    if (number >= shape.grid.volume() * shape.block.volume())
        throw UsageError("the launch has no " + to_string(thread));
    return follow(number, {}, stop);
}

ThreadTrace Debugger::follow_writer(const TexelChoice& texel, const std::stop_token& stop) {
    // Most often it is the thread at the texel's own place, which saves running the other blocks.
    const LaunchShape& shape = launch_->shape;
    const u64 likely = number_of_thread(shape, ThreadMap(*launch_).thread_at(texel.place));
    State state = watching(texel);
    std::string fault;
    if (likely < shape.grid.volume() * shape.block.volume()) {
        ThreadTrace trace = follow(likely, state, stop);
        if (trace.writing_step || !trace.cut.empty()) return trace;
    }
    if (state.watched.end != 0) fault = runner_.run(state, stop);
    if (state.lowest_writer == no_writer)
        throw UsageError(
            fmt::format("no thread of {} writes ({}, {}) of {}{}", launch_->kernel, texel.place.x,
                        texel.place.y, launch_->storages[texel.storage].name,
                        fault.empty() ? "" : " before the kernel ends early: " + fault));
    return follow(state.lowest_writer, watching(texel), stop);
}

std::vector<probes::PointRule> Debugger::plain_rules() const {
    std::vector<probes::PointRule> rules;
    for (const CodePoint& point : code_->points)
        rules.push_back({point.line, probes::PointRule::elsewhere, point.is_loop_head});
    return rules;
}

Debugger::GridResults Debugger::run_grid(State& state, const std::vector<probes::PointRule>& rules,
                                         const std::stop_token& stop) {
    const std::unique_ptr<Buffer> rule_table = buffer_with(runner_.device(), rules);
    state.rules = rule_table->address();
    state.line_count = static_cast<u32>(code_->lines.size());
    state.core_count = std::max<u32>(std::thread::hardware_concurrency(), omp_get_max_threads());
    state.core_bytes = probes::core_bytes_for(state.line_count);
    const std::unique_ptr<Buffer> cores =
        runner_.device().make_buffer(state.core_count * state.core_bytes);
    state.cores = cores->address();
    const State sent = state;
    GridResults results{std::vector<u64>(state.line_count), 0, runner_.run(state, stop)};
    for (u32 core = 0; core < sent.core_count; ++core) {
        const auto* const own =
            reinterpret_cast<const probes::CoreState*>(sent.cores + core * sent.core_bytes);
        results.most_visits = std::max(results.most_visits, own->most_visits);
        for (u32 line = 0; line < sent.line_count; ++line)
            results.threads_on_line[line] += reinterpret_cast<const u64*>(own + 1)[line];
    }
    return results;
}

Survey Debugger::survey(const std::stop_token& stop) {
    State state;
    GridResults results = run_grid(state, plain_rules(), stop);
    if (!results.fault.empty())
        return {{}, {}, "not all threads could be run with probes: " + results.fault};
    Survey survey{std::move(results.threads_on_line)};
    for (std::size_t i = 0; i < launch_->storages.size() && survey.is_equal != false; ++i) {
        const LaunchCopy::Storage& storage = launch_->storages[i];
        if (storage.after.empty()) continue;
        const Image made = picture_of(storage, runner_.read(i));
        const Image known = picture_of(storage, storage.after);
        u64 texels = 0;
        double largest = 0;
        const std::size_t bytes = made.empty() ? 1 : made.format().texel_bytes();
        // The workbench makes a result's other levels by itself.
        const std::size_t end =
            made.empty()
                ? 0
                : (launch_->symbol.empty() ? made.shape().level_offset(1) : made.bytes().size());
        for (std::size_t at = 0; at < end; at += bytes) {
            if (std::memcmp(&made.bytes()[at], &known.bytes()[at], bytes) == 0) continue;
            ++texels;
            const TexelLayout layout = made.format().layout;
            for (int c = 0; c < layout.channels; ++c)
                largest = std::fmax(
                    largest,
                    std::abs(
                        channel_value(layout, load_texel(layout, &made.bytes()[at]).word[c]) -
                        channel_value(layout, load_texel(layout, &known.bytes()[at]).word[c])));
        }
        survey.is_equal = texels == 0;
        survey.verdict =
            texels == 0
                ? "the debug build gives the same result as the launch"
                : fmt::format("the debug build gives another result in {} of {}, by up to {:.3g}",
                              count_of(texels, "texel"), storage.name, largest);
    }
    return survey;
}

}  // namespace texscope::debug
