// What a kernel keeps from launch to launch outside its textures.
#include "pipeline/launch/launcher.h"

namespace texscope {
namespace {

std::size_t hash_of(const std::vector<u8>& bytes) {
    return std::hash<std::string_view>{}(
        {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

}  // namespace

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
        if (!part.first_hash) part.first_hash = hash_of(read_part(part));
    }
}

KernelState Launcher::changed_state() {
    KernelState state;
    for (const StatePart& part : state_parts_) {
        if (!part.first_hash) continue;
        if (std::vector<u8> bytes = read_part(part); hash_of(bytes) != part.first_hash)
            state[part.name] = std::move(bytes);
    }
    return state;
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
