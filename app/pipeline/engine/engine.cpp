#include "pipeline/engine/engine.h"

#include <utility>

#include "pipeline/engine/engine_worker.h"

namespace texscope {

Engine::Engine(GlContext& context, Log& log, std::function<void()> on_news)
    : thread_([this, &context, &log, on_news = std::move(on_news)] {
          context.make_current();
          {
              const GlReporting reporting(log);
              Worker(*this, log, on_news).run();
          }
          context.release();
          const std::lock_guard lock(mutex_);
          stopped_ = true;
          changed_.notify_all();
      }) {}

Engine::~Engine() {
    stop({});
    thread_.join();
}

bool Engine::stop(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    inbox_.stopping = true;
    notify();
    return changed_.wait_for(lock, patience, [&] { return stopped_; });
}

void Engine::notify() {
    inbox_.has_news = true;
    changed_.notify_all();
}

u64 Engine::send(Command command) {
    const std::lock_guard lock(mutex_);
    inbox_.commands.push_back(std::move(command));
    notify();
    return ++commands_sent_;
}

void Engine::inspect(const InspectionRequest& request, const Mouse& mouse) {
    const std::lock_guard lock(mutex_);
    inbox_.mouse = mouse;
    if (std::exchange(inbox_.request, request) != request) notify();
}

void Engine::cancel_compile() {
    const std::lock_guard lock(mutex_);
    inbox_.cancels_compile = true;
    notify();
}

void Engine::frame_shown(const Snapshot& shown) {
    const std::lock_guard lock(mutex_);
    if (std::exchange(inbox_.frames_shown, shown.frames) != shown.frames) notify();
}

std::shared_ptr<const Snapshot> Engine::snapshot() const {
    const std::lock_guard lock(mutex_);
    return snapshot_;
}

bool Engine::borrow_textures(const std::function<void(const std::array<Presented, 2>&)>& draw) {
    // Long enough for the engine to finish a read-back, and too short for the user to notice.
    const std::unique_lock lock(textures_mutex_, std::chrono::milliseconds(3));
    if (!lock) return false;
    draw(presented_);
    return true;
}

}  // namespace texscope
