// The ping-pong pair and its kernel, on one device. The window, the command line and the tests all
// drive this. It is used from one thread; for interop, a GL context must be current there.
#pragma once

#include "gl/context.h"
#include "pipeline/inspect/texel_source.h"
#include "pipeline/launch/launcher.h"
#include "pipeline/source.h"

namespace texscope {

/// How far the pair has come since it was reset.
struct Progress {
    u64 step = 0;
    /// The output holds a result that the input does not; with swap_each_step, they swap before the
    /// next step, so that a step's input and output are seen side by side until then.
    bool result_pending = false;
    bool input_is_source = true;
};

/// Enough to carry on elsewhere: in another process, or on another device.
struct Checkpoint {
    struct Saved {
        std::string label;
        Contents contents;
        Image texels;
    };

    Progress progress;
    std::map<std::string, Saved> textures;  // all but those that are as their file has them
    KernelState state;
};

class Pipeline final : public TexelSource {
  public:
    /// `gl` describes the thread's GL context, if it has one.
    Pipeline(Log& log, std::optional<GlFacts> gl);

    /// Texels are kept, converted if need be. Throws Error, and then nothing has changed.
    void configure(const Settings& settings);
    bool is_configured() const { return device_ != nullptr; }

    /// What should be compiled now, if the latest compilation is not for these settings.
    std::optional<CompileRequest> wanted_compile() const;
    CompileRequest compile_request() const;
    /// A failed one leaves the last good kernel in place, as long as that suits the settings.
    void install(Compilation compilation);
    /// Compiles what is wanted and installs it, on this thread.
    void compile_if_wanted();

    /// Whether the kernel waits for the user's yes: see consent.h.
    bool awaits_consent() const { return awaits_consent_; }
    bool can_step() const;
    /// One frame: all steps within one map. A fault becomes a finding, and returns false.
    /// `after_each` is called when each step has been launched.
    bool step(int count, const Mouse& mouse = {}, const std::function<void()>& after_each = {});
    /// Whether the textures are as the last step left them.
    bool shows_last_step() const { return shows_last_step_; }
    /// Runs the last step again with today's kernel and settings.
    bool redo();
    /// Exchanges the roles; no texel moves. The shapes must be the same.
    void swap();
    /// The input as loaded, all else zeros, and the kernel's variables as declared.
    void reset();

    Checkpoint checkpoint();
    void restore(const Checkpoint& checkpoint);
    /// Keeps a picture beside the others, until the output changes shape. Outside any Access.
    void hold(const std::string& key, const std::string& label, const Image& image);
    /// Shown until the next step that ends well.
    void add_finding(Finding finding);

    void watch(const std::optional<Watch>& texel);
    std::optional<TexelHistory> history(const std::string& key, Point texel) override;
    /// Empty unless the last step left marks there.
    Image read_marks(const std::string& key, const Region& region) override;

    /// Sorted and folded, without those that are allowed.
    std::vector<Finding> findings() const;
    Log& log() const { return log_; }
    Device& device() const override { return *device_; }
    Transport transport() const;
    /// The last frame's calls, and A and B as they are now. Empty without interop.
    InteropFrame interop_frame() const;
    const Settings& settings() const { return settings_; }
    const Plan& plan() const { return plan_; }
    const Progress& progress() const { return progress_; }
    /// Empty without a kernel.
    const Setup& setup() const { return setup_; }
    const Sampler& sampler() const override { return plan_.sampler; }
    const HeldTextures& textures() const override { return textures_; }
    Texture& texture(const std::string& key) const { return *textures_.at(key).texture; }
    /// The kernel that steps run; null if there is none for these settings.
    const std::shared_ptr<const Program>& program() const { return program_; }
    const std::shared_ptr<const Compilation>& compilation() const { return compilation_; }
    /// The launches that findings() covers: those since the kernel or a setting changed.
    u32 judged_launches() const { return launcher_is_prepared_ ? launcher_->launches() : 0; }
    double kernel_seconds() const { return launcher_ ? launcher_->kernel_seconds() : 0; }

  private:
    void rebuild(const Settings& settings, std::shared_ptr<const Program> program);
    void prepare_launcher();
    bool run_steps(int count, const Mouse& mouse, bool again,
                   const std::function<void()>& after_each);
    void record_fault(const KernelFault& fault);
    void save_state_if_due();
    KernelState kernel_state();

    Log& log_;
    std::optional<GlFacts> gl_;
    Settings settings_;
    std::shared_ptr<const Source> source_;
    std::shared_ptr<const Compilation> compilation_;
    std::shared_ptr<const Program> program_;
    bool awaits_consent_ = false;
    Plan plan_;
    Setup setup_;
    // The device is declared before all that lives on it, and so is destroyed after.
    std::shared_ptr<Device> device_;
    HeldTextures textures_;
    std::unique_ptr<Launcher> launcher_;
    bool launcher_is_prepared_ = false;
    Progress progress_;
    bool shows_last_step_ = false;
    Mouse last_mouse_;
    std::optional<Watch> watch_;
    std::vector<Finding> launch_findings_;
    std::vector<Finding> added_findings_;
    /// For the next launcher: from another device or process, or from before a fault.
    std::optional<KernelState> state_to_restore_;
    /// On the CPU a fault loses the kernel's variables, but not the textures.
    KernelState saved_state_;
    std::chrono::steady_clock::time_point next_state_save_;
};

}  // namespace texscope
