// A launch of the workbench as a LaunchCopy.
#include <cstring>

#include "pipeline/launch/launcher.h"

namespace texscope {
namespace {

std::vector<u8> all_texels(Texture& texture) {
    std::vector<u8> bytes(texture.shape().bytes());
    texture.read_all(bytes.data());
    return bytes;
}

}  // namespace

bool Launcher::reads_what_it_writes() const {
    return std::ranges::any_of(pointers_, &PointerTarget::may_be_written) ||
           std::ranges::any_of(watched_, [&](const WatchedView& view) {
               return view.may_be_read && may_write(view.key);
           });
}

LaunchCopy Launcher::copy_start(const Moment& moment, const KernelState& state) {
    stage_inputs();
    fill_arguments(moment);
    const Signature& signature = program_->signature;
    const Launch& launch = setup_.launches[0];
    LaunchCopy copy{.kernel = signature.entry,
                    .request = program_->request,
                    .shape = launch.shape,
                    .arguments = launch.arguments,
                    .limit_seconds = limit_seconds_};
    for (std::size_t slot = signature.argument_count; slot < launch.arguments.size(); ++slot)
        copy.variables[signature.slots[slot].variable].assign(launch.arguments[slot].begin(),
                                                              launch.arguments[slot].end());
    copy.arguments.resize(signature.argument_count);
    for (const StatePart& part : state_parts_) {
        if (part.variable != nullptr && state.contains(part.name))
            copy.variables[part.variable->readable] = state.at(part.name);
    }

    std::map<std::string, ResourceIndex> arrays;
    for (const WatchedView& watched : watched_) {
        const auto [entry, is_new] = arrays.try_emplace(watched.key, copy.storages.size());
        if (is_new)
            copy.storages.push_back({.name = texture_name(watched.key),
                                     .shape = watched.shape,
                                     .shown_as = watched.shape.format,
                                     .before = all_texels(*textures_->at(watched.key).texture)});
        for (const bool is_surface : {false, true}) {
            for (const Parameter* parameter : is_surface ? watched.surfaces : watched.textures) {
                LaunchCopy::Object& object = copy.objects.emplace_back(
                    LaunchCopy::Object{texture_name(watched.key),
                                       is_surface ? ResourceKind::surface : ResourceKind::texture,
                                       0,
                                       {.target = entry->second, .sampler = watched.sampler},
                                       is_surface ? 1 : watched.shape.levels});
                std::memcpy(&object.handle, &launch.arguments[parameter->slot][parameter->offset],
                            sizeof(u64));
            }
        }
    }
    for (const PointerTarget& pointer : pointers_) {
        const bool is_table = pointer.key.empty();
        LaunchCopy::Storage& memory = copy.storages.emplace_back(LaunchCopy::Storage{
            is_table ? pointer.parameter->name : texture_name(pointer.key), pointer.address});
        device_.read(pointer.address, memory.before = std::vector<u8>(pointer.bytes));
        if (is_table && state.contains(memory.name))
            std::copy_n(state.at(memory.name).begin(),
                        std::min<u64>(pointer.bytes, state.at(memory.name).size()),
                        memory.before.begin());
        if (is_table) continue;
        memory.shape = pointer.shape.level(0);
        memory.shown_as = pointer.shape.format;
        memory.texel = pointer.shape.format->layout;
        memory.texel.channels = static_cast<u8>(pointer.texel_bytes / memory.texel.channel_bytes);
        memory.pitch = pointer.texel_bytes * pointer.shape.size.width;
    }
    return copy;
}

void Launcher::copy_results(LaunchCopy& copy) {
    stage_inputs();
    for (LaunchCopy::Storage& storage : copy.storages) {
        for (const auto& [key, held] : *textures_) {
            if (texture_name(key) != storage.name || !may_write(key)) continue;
            if (storage.address == 0) storage.after = all_texels(*held.texture);
            if (storage.address != 0) device_.read(storage.address, storage.after = storage.before);
        }
    }
}

}  // namespace texscope
