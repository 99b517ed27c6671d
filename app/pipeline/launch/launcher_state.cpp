// What a kernel keeps from launch to launch outside its textures.
#include "pipeline/launch/launcher.h"

namespace texscope {

std::vector<u8> Launcher::read_part(const StatePart& part) {
    if (part.variable != nullptr) return module_->read_variable(*part.variable);
    std::vector<u8> bytes(part.size);
    device_.read(part.table->address(), bytes);
    return bytes;
}

void Launcher::write_part(const StatePart& part, std::span<const u8> bytes) {
    if (part.variable != nullptr) return module_->write_variable(*part.variable, bytes);
    device_.write(part.table->address(), bytes);
}

void Launcher::note_first_state() {
    for (StatePart& part : state_parts_) {
        if (!part.first_bytes) part.first_bytes = read_part(part);
    }
}

u64 Launcher::state_bytes() const {
    u64 bytes = 0;
    for (const StatePart& part : state_parts_) bytes += part.size;
    return bytes;
}

KernelState Launcher::changed_state() {
    KernelState state;
    for (const StatePart& part : state_parts_) {
        if (!part.first_bytes) continue;
        if (std::vector<u8> bytes = read_part(part); bytes != part.first_bytes)
            state[part.name] = std::move(bytes);
    }
    return state;
}

void Launcher::load_shared_state(const KernelState& shared, const std::string& prefix) {
    note_first_state();
    for (const StatePart& part : state_parts_) {
        const auto saved = shared.find(prefix + part.name);
        write_part(part, saved != shared.end() && saved->second.size() == part.size
                             ? saved->second
                             : *part.first_bytes);
    }
}

void Launcher::store_shared_state(KernelState& shared, const std::string& prefix) {
    for (const StatePart& part : state_parts_) {
        std::vector<u8>& bytes = shared[prefix + part.name] = read_part(part);
        if (bytes == part.first_bytes) shared.erase(prefix + part.name);
    }
}

void Launcher::restore_state(const KernelState& state) {
    note_first_state();
    for (const StatePart& part : state_parts_) {
        const auto saved = state.find(part.name);
        if (saved != state.end() && saved->second.size() == part.size)
            write_part(part, saved->second);
    }
}

}  // namespace texscope
