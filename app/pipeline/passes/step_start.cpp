#include "pipeline/passes/step_start.h"

namespace texscope {

void StepStart::save(Device& device, const HeldTextures& textures,
                     const std::set<std::string>& keys, const KernelState& state) {
    state_.reset();
    held_.clear();
    std::erase_if(copies_, [&](const auto& entry) { return !keys.contains(entry.first); });
    for (const std::string& key : keys) {
        const HeldTexture& held = held_[key] = textures.at(key);
        std::unique_ptr<Buffer>& copy = copies_[key];
        if (!copy || copy->size() != held.shape().bytes())
            copy = device.make_buffer(held.shape().bytes());
        held.texture->copy_all_to(copy->address());
    }
    state_ = state;
}

void StepStart::rewind(HeldTextures& textures, KernelState& state) const {
    if (!state_) return;
    state = *state_;
    for (const auto& [key, held] : held_) {
        held.texture->copy_from(copies_.at(key)->address());
        (textures.at(key) = held).touch();
    }
}

bool StepStart::suits(const HeldTextures& textures) const {
    // Swaps have only moved them among these keys.
    std::set<const Texture*> then;
    std::set<const Texture*> now;
    for (const auto& [key, held] : held_) {
        then.insert(held.texture.get());
        if (textures.contains(key)) now.insert(textures.at(key).texture.get());
    }
    return then == now;
}

}  // namespace texscope
