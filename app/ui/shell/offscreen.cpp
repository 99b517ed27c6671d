#include <condition_variable>
#include <utility>

#include "gl/objects.h"
#include "ui/shell/screen.h"
#include "ui/widgets/imgui_compat.h"

namespace texscope::ui {
namespace {

class Offscreen final : public Screen {
  public:
    Offscreen(Size size, std::unique_ptr<GlContext> context)
        : context_(std::move(context)), canvas_(size) {}

    GlContext& context() override { return *context_; }
    float scale() const override { return 1; }
    Size size() const override { return canvas_.texture().shape().size; }
    Size pixels() const override { return size(); }
    void set_title(const std::string& /*title*/) override {}
    void attach_imgui() override {}
    void detach_imgui() override {}

    bool wait(double seconds) override {
        std::unique_lock lock(mutex_);
        woken_.wait_for(lock, std::chrono::duration<double>(seconds),
                        [this] { return std::exchange(is_woken_, false); });
        return false;
    }

    void wake() override {
        const std::lock_guard lock(mutex_);
        is_woken_ = true;
        woken_.notify_one();
    }

    ScreenEvents begin_frame() override {
        ImGui::GetIO().DisplaySize = {static_cast<float>(size().width),
                                      static_cast<float>(size().height)};
        ImGui::GetIO().DeltaTime = 1.0F / 60;
        return {};
    }

    void bind() override { canvas_.bind(); }
    void present() override {}

  private:
    std::unique_ptr<GlContext> context_;
    GlCanvas canvas_;
    std::mutex mutex_;
    std::condition_variable woken_;
    bool is_woken_ = false;
};

}  // namespace

std::unique_ptr<Screen> open_offscreen(Size size, std::unique_ptr<GlContext> context) {
    return std::make_unique<Offscreen>(size, std::move(context));
}

}  // namespace texscope::ui
