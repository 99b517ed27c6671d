// The textures and the passes that work on them, on one device. The window, the command line and
// the tests all drive this. It is used from one thread; for interop, a GL context must be current
// there.
#pragma once

#include "gl/context.h"
#include "pipeline/inspect/texel_source.h"
#include "pipeline/launch/launcher.h"
#include "pipeline/passes/pass_status.h"
#include "pipeline/passes/step_start.h"
#include "pipeline/source.h"

namespace texscope {

/// How far the pair has come since it was reset.
struct Progress {
    u64 step = 0;
    /// The output holds a result that the input does not; with swap_each_step, they swap before the
    /// next step, so that a step's input and output are seen side by side until then.
    bool result_pending = false;
    bool input_is_source = true;
    /// Where the last step has paused; 0 if it has run all its passes.
    std::size_t next_pass = 0;
    /// The pass that was launched last. Its own swap waits for the next launch, for the same
    /// reason.
    std::size_t last_launched = 0;
    bool swap_pending = false;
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

    /// What should be compiled now, if some pass's latest compilation is not for these settings.
    std::optional<CompileRequest> wanted_compile() const;
    /// Of the selected pass.
    CompileRequest compile_request() const { return runs_[settings_.selected_pass].request; }
    /// Whether some pass has this kernel.
    bool has_kernel(const KernelChoice& kernel) const;
    /// Makes the passes want another compile: all of them, or those that `is_outdated` picks.
    void recompile(const std::function<bool(const Compilation&)>& is_outdated = {});
    /// A failed one leaves the last good kernel in place, as long as that suits the settings.
    /// Returns the compilation that it replaces, if there is one.
    std::shared_ptr<const Compilation> install(Compilation compilation);
    /// Compiles all that is wanted and installs it, on this thread.
    void compile_if_wanted();

    bool awaits_consent() const { return awaiting_consent(passes_) != nullptr; }
    bool can_step() const;
    /// One frame: all steps within one map. A fault becomes a finding, and returns false.
    /// `after_each` is called when each step has been launched.
    bool step(int count, const Mouse& mouse = {}, const std::function<void()>& after_each = {});
    /// Whether the textures are as the last step left them.
    bool shows_last_step() const { return shows_last_step_; }
    /// Runs the last step again with today's kernels and settings. With a list of passes, the
    /// textures first go back to how that step found them.
    bool redo();
    /// Exchanges two textures' names; no texel moves. Throws UsageError unless they have one shape.
    void swap(const std::string& first = input_key, const std::string& second = output_key);
    /// The last launch's own swap waits until the next one. This makes it now.
    void make_pending_swap();
    /// The texture that the last pass of a step writes.
    const std::string& result_key() const { return settings_.passes[settings_.last_pass()].writes; }
    /// The input and the resources as loaded, all else zeros, and the kernel's variables as
    /// declared.
    void reset();

    Checkpoint checkpoint();
    void restore(const Checkpoint& checkpoint);
    /// Keeps a picture beside the others, until the output changes shape. Outside any Access.
    void hold(const std::string& key, const std::string& label, const Image& image);
    /// Shown until the next step that ends well.
    void add_finding(Finding finding);

    /// A launch of the last step, for the debugger: the first of `pass`, or without one the last
    /// that
    /// wrote this texture. If no step has ended well, it is one of the next. Throws UsageError.
    LaunchCopy copy_launch(const std::string& key, std::optional<std::size_t> pass);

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
    const Progress& progress() const { return progress_; }
    const std::vector<PassStatus>& passes() const { return passes_; }
    const HeldTextures& textures() const override { return textures_; }
    Texture& texture(const std::string& key) const { return *textures_.at(key).texture; }
    /// Of a step: each pass's launch times its repeats.
    double kernel_seconds() const;

    // These are of the selected pass.
    const Plan& plan() const { return selected().plan; }
    /// Empty without a kernel.
    const Setup& setup() const { return runs_[settings_.selected_pass].setup; }
    const std::string& sampled_key() const override { return plan().reads; }
    const Sampler& sampler() const override {
        return plan().own_input_sampler ? *plan().own_input_sampler : plan().sampler;
    }
    const std::shared_ptr<const Program>& program() const { return selected().program; }
    const std::shared_ptr<const Compilation>& compilation() const { return selected().compilation; }
    /// The launches that findings() covers: those since the kernel or a setting changed.
    u32 judged_launches() const;

  private:
    /// The rest of a pass, beside its PassStatus.
    struct PassRun {
        CompileRequest request;
        bool is_outdated = false;
        Setup setup;
        std::unique_ptr<Launcher> launcher;
        bool is_prepared = false;
        std::vector<Finding> findings;
    };
    using Sources = std::map<std::string, std::shared_ptr<const Source>>;

    const PassStatus& selected() const { return passes_[settings_.selected_pass]; }
    /// `compiled` replaces the programs of the passes with these numbers.
    void rebuild(const Settings& settings,
                 const std::map<std::size_t, std::shared_ptr<const Program>>& compiled);
    Sources sources_for(const Settings& settings) const;
    bool wants_compile(std::size_t pass) const;
    void drop_launchers();
    /// Null unless that launch was the last, and its settings still hold.
    Launcher* last_launcher() const;

    // In pipeline_steps.cpp.
    void prepare_launchers();
    bool run_steps(int count, const Mouse& mouse, bool again,
                   const std::function<void()>& after_each);
    /// With `is_shown`, waits for each pass, and takes its findings and its thumbnail.
    void run_passes(std::size_t first, std::size_t end, const Moment& moment, bool is_shown);
    void launch(std::size_t pass, const Moment& moment);
    /// Gives a kernel that works in place its input.
    void start_in_place(std::size_t pass);
    void save_step_start();
    void record_fault(const KernelFault& fault);
    void save_state_if_due();
    KernelState kernel_state();

    // In pipeline_copy.cpp.
    LaunchCopy copy_only_launch(const Moment& moment);
    /// Each launch's pass, up to where the last step has paused.
    std::vector<std::size_t> launches_of_step() const;
    std::optional<std::size_t> last_writer(const std::vector<std::size_t>& launches,
                                           const Texture* texture) const;

    Log& log_;
    std::optional<GlFacts> gl_;
    Settings settings_;
    /// By the texture's key: the input's, the resources', and the output's if it has a start.
    Sources sources_;
    std::vector<PassStatus> passes_{1};
    // The device is declared before all that lives on it, and so is destroyed after.
    std::shared_ptr<Device> device_;
    HeldTextures textures_;
    std::vector<PassRun> runs_{1};
    StepStart step_start_;
    Progress progress_;
    bool shows_last_step_ = false;
    Mouse last_mouse_;
    std::optional<Watch> watch_;

    std::vector<Finding> added_findings_;
    /// With a list of passes, the kernels' variables are kept here between launches.
    KernelState shared_state_;
    /// With one kernel, for the next launcher: from another device or process, or from before a
    /// fault.
    std::optional<KernelState> state_to_restore_;
    /// On the CPU a fault loses the kernel's variables, but not the textures.
    KernelState saved_state_;
    std::chrono::steady_clock::time_point next_state_save_;
};

}  // namespace texscope
