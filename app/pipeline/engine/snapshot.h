// The engine's state at one moment, for other threads to read.
#pragma once

#include "device/devices.h"
#include "pipeline/engine/background_compiler.h"
#include "pipeline/inspect/inspection.h"
#include "pipeline/pipeline.h"

namespace texscope {

struct TextureSummary {
    std::string key;
    std::string label;
    Shape shape;
};

struct Snapshot {
    /// The commands that the engine has carried out, counted from the start.
    u64 commands_done = 0;
    /// False until the first settings have been accepted; most other fields are then empty.
    bool ready = false;
    /// The last settings that were accepted.
    Settings settings;
    DeviceList devices;
    DeviceInfo device;
    Transport transport = Transport::host;

    bool running = false;
    bool compiling = false;
    std::optional<CompileProgress> compile_progress;
    bool awaits_consent = false;
    bool can_step = false;
    /// Nothing is left to do until the next command.
    bool idle = false;
    Progress progress;
    std::vector<PassStatus> passes;
    /// These three are the selected pass's.
    Plan plan;
    std::shared_ptr<const Program> program;
    std::shared_ptr<const Compilation> compilation;
    std::vector<TextureSummary> textures;
    std::vector<Finding> findings;
    Inspection inspection;
    u32 judged_launches = 0;  // see Pipeline
    /// The latest command that failed, which is in the log too, and how many have.
    std::string failure;
    u64 failures = 0;

    double kernel_seconds = 0;
    /// The least that a step reads and writes, and what the device copies in a second; 0 until
    /// measured.
    double step_bytes = 0;
    double copy_rate = 0;
    DeviceCounters counters;
    InteropFrame interop;
    u64 frames = 0;  // in which steps ran

    const TextureSummary* texture(const std::string& key) const {
        const auto found = std::find_if(textures.begin(), textures.end(),
                                        [&](const TextureSummary& one) { return one.key == key; });
        return found != textures.end() ? &*found : nullptr;
    }
};

}  // namespace texscope
