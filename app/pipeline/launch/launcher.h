// Runs one compiled kernel on one device according to a Plan, and judges what it did.
#pragma once

#include "core/log.h"
#include "pipeline/launch/call_records.h"
#include "pipeline/launch/history.h"
#include "pipeline/launch/launch_copy.h"
#include "pipeline/plan/arguments.h"

namespace texscope {

/// What launches have changed outside the textures, by name: `__device__` variables, the statics
/// of functions, and tables.
using KernelState = std::map<std::string, std::vector<u8>>;

/// Everything but the constructor and prepare needs an Access, and may throw KernelFault.
class Launcher {
  public:
    Launcher(Device& device, std::shared_ptr<const Program> program);

    /// Allocates what the plan needs and forgets earlier findings. The textures must outlive this
    /// object or the next call; their roles may swap meanwhile.
    void prepare(const Setup& setup, const Plan& plan, HeldTextures& textures,
                 double limit_seconds);
    void launch(const Moment& moment);
    /// As Device::wait, and keeps the kernel's time.
    LaunchSummary wait();
    /// Waits for the launches, logs what they printed, and returns all findings since prepare.
    std::vector<Finding> collect(Log& log);
    double kernel_seconds() const { return kernel_seconds_; }
    /// Whether a launch may change this texture.
    bool may_write(const std::string& key) const;

    // In launcher_copy.cpp.
    /// Whether a launch may depend on texels that it overwrites.
    bool reads_what_it_writes() const;
    /// What a launch would start from now, if its variables had this state.
    LaunchCopy copy_start(const Moment& moment, const KernelState& state);
    /// Adds the textures, as they are now.
    void copy_results(LaunchCopy& copy);
    u64 state_bytes() const;

    /// Launches since prepare.
    u32 launches() const { return launches_; }
    /// Variables that still have their initial value are left out, as they may hold addresses.
    KernelState changed_state();
    /// Skips an entry unless this kernel has a variable of that name and size.
    void restore_state(const KernelState& state);
    /// For passes, which share their file's variables through `shared`, under names that start with
    /// `prefix`. A variable that is not there has its initial value.
    void load_shared_state(const KernelState& shared, const std::string& prefix);
    void store_shared_state(KernelState& shared, const std::string& prefix);

    /// Records this texel's history in the launches that follow; saves replaying them.
    void watch(const std::optional<Watch>& wanted);
    /// Of the last launch, whose textures must not have changed or swapped since.
    TexelHistory history(const std::string& key, Point texel);
    /// One byte of Mark bits for each of `region.taken()`; empty if the texture has no marks.
    Image read_marks(const std::string& key, const Region& region);

  private:
    struct Staging {
        PlainMemory memory;
        bool is_written = false;
    };

    CheckContext context() const {
        return {*program_,
                plan_,
                watched_,
                pointers_,
                ptx_checks_ ? ptx_checks_->sites() : std::span<const Site>(),
                launches_};
    }
    void stage_inputs();
    void fill_arguments(const Moment& moment);
    void run(const Moment& moment, bool is_trial);
    /// A variable or a table.
    struct StatePart {
        std::string name;
        const Symbol* variable = nullptr;
        const Buffer* table = nullptr;
        std::size_t size = 0;
        std::optional<std::vector<u8>> first_bytes;
    };
    std::vector<u8> read_part(const StatePart& part);
    void write_part(const StatePart& part, std::span<const u8> bytes);
    void note_first_state();
    /// Runs with surface writes and printf suppressed, and puts all of the KernelState back.
    void launch_trial(const Moment& moment);

    void list_pointers();

    // In launcher_findings.cpp.
    /// Throws KernelFault if a thread has ended itself: it ran too long, or reached a trap.
    std::vector<Hit> read_hits();
    void add_check_findings(std::vector<Finding>& findings);

    Device& device_;
    std::shared_ptr<const Program> program_;
    std::unique_ptr<Module> module_;
    CallRecords calls_;
    std::optional<PtxChecks> ptx_checks_;
    std::vector<WatchedView> watched_;
    std::vector<PointerTarget> pointers_;
    Setup setup_;
    Plan plan_;
    HeldTextures* textures_ = nullptr;
    double limit_seconds_ = 0;
    std::map<std::string, Staging> staging_;                 // by texture key
    std::map<std::size_t, std::unique_ptr<Buffer>> tables_;  // by resource
    std::vector<StatePart> state_parts_;
    /// The launch's arguments as the module last got them.
    std::vector<std::string> arguments_sent_;
    std::optional<Watch> watch_;
    bool history_is_current_ = false;
    Moment last_moment_;
    u32 launches_ = 0;
    double kernel_seconds_ = 0;
};

}  // namespace texscope
