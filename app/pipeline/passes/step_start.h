// The textures as a step found them, so that its passes can run again up to any one of them.
#pragma once

#include "pipeline/launch/launcher.h"

namespace texscope {

/// It must not outlive the device. The copies stay on the device, and need an Access.
class StepStart {
  public:
    /// Copies the textures of these keys.
    void save(Device& device, const HeldTextures& textures, const std::set<std::string>& keys,
              const KernelState& state);
    /// Does nothing unless it has been saved.
    void rewind(HeldTextures& textures, KernelState& state) const;
    /// Whether all that it has copied is still among these.
    bool suits(const HeldTextures& textures) const;

  private:
    std::optional<KernelState> state_;
    HeldTextures held_;
    std::map<std::string, std::unique_ptr<Buffer>> copies_;
};

}  // namespace texscope
