#include "replay/launch/recorded_state.h"

#include <fmt/format.h>

#include <cstring>

#include "core/image/npy_header.h"
#include "core/limits.h"
#include "core/sampler/sampler_rules.h"
#include "trace/capture/content_hash.h"
#include "trace/capture/describe.h"
#include "trace/capture/reader.h"
#include "trace/texels/moments.h"

namespace texscope {
namespace {

Sampler sampler_in_effect(Sampler sampler, TexelLayout texel) {
    const Format& format = format_with(texel.numeric, texel.channels, texel.channel_bytes);
    sampler.read_mode = read_mode_in_effect(format, sampler.read_mode);
    if (texel.numeric == Numeric::unorm || texel.numeric == Numeric::snorm)
        sampler.read_mode = ReadMode::normalized;
    return sampler;
}

bool is_texture_format(const std::optional<TexelLayout>& texel) {
    return texel && std::ranges::any_of(all_formats(), [&](const Format& format) {
               return pack_type(format.layout) == pack_type(*texel);
           });
}

bool fits_in(const MemoryView& view, u64 bytes) {
    constexpr u64 most = u64{1} << 31;
    if (std::max({view.size.width, view.size.height, view.pitch}) >= most || view.size.width == 0 ||
        view.offset > bytes)
        return false;
    return (std::max<u64>(view.size.height, 1) - 1) * view.pitch +
               view.size.width * view.texel.bytes() <=
           bytes - view.offset;
}

}  // namespace

bool RecordedState::exists(ResourceIndex resource) const {
    const trace::RecordedResource& recorded = capture_.resources[resource];
    return recorded.is_alive_at(call_) &&
           capture_.calls[recorded.created].process == capture_.calls[call_].process;
}

RecordedState::Copy& RecordedState::reach(ResourceIndex resource) {
    if (std::ranges::count(reached_, resource) == 0) reached_.push_back(resource);
    if (const auto kept = copies_.find(resource); kept != copies_.end()) return kept->second;
    const trace::RecordedResource& recorded = capture_.resources[resource];
    const std::string name = trace::resource_name(capture_, resource);
    const Extent size = recorded.array.size;
    Copy copy;
    if (recorded.kind == ResourceKind::memory) {
        if (recorded.memory.bytes > limits::texture_bytes)
            throw UsageError(
                fmt::format("{} is over the limit of {} MiB", name, limits::texture_bytes >> 20));
        copy.memory = device_.make_buffer(std::max<u64>(recorded.memory.bytes, 1));
    } else if (!is_texture_format(recorded.array.texel)) {
        throw UsageError(
            fmt::format("{} has the format {}, which is not read", name, recorded.array.format));
    } else if (std::max({size.width, size.height, size.depth}) > limits::texture_side) {
        throw UsageError(
            fmt::format("{} has a side of over {} texels", name, limits::texture_side));
    } else {
        require_within_limits(shape_of(recorded.array));
        copy.array = device_.make_texture(shape_of(recorded.array));
    }
    return copies_[resource] = std::move(copy);
}

bool RecordedState::move_pointers(std::span<u8> bytes) {
    if (memory_by_address_.empty()) return false;
    const auto end_of = [&](const auto& entry) {
        return entry.first + capture_.resources[entry.second].memory.bytes;
    };
    const u64 lowest = std::max<u64>(memory_by_address_.begin()->first, 1);
    const u64 highest = end_of(*memory_by_address_.rbegin());
    bool found = false;
    for (std::size_t at = 0; at + sizeof(u64) <= bytes.size(); at += sizeof(u64)) {
        u64 word = 0;
        std::memcpy(&word, &bytes[at], sizeof word);
        if (word < lowest || word > highest) continue;
        const auto& entry = *std::prev(memory_by_address_.upper_bound(word));
        // A pointer just past the end belongs to it too.
        if (word > end_of(entry)) continue;
        word += reach(entry.second).memory->address() - entry.first;
        std::memcpy(&bytes[at], &word, sizeof word);
        found = true;
    }
    return found;
}

std::string RecordedState::hashes_of(ResourceIndex resource, bool after) const {
    std::string hashes;
    for (int level = 0; level < capture_.resources[resource].array.levels; ++level) {
        const auto snapshot = trace::snapshot_at(capture_, resource, level, call_, after);
        hashes += snapshot ? snapshot->hash : "-";
    }
    return hashes;
}

std::vector<u8> RecordedState::recorded(ResourceIndex resource, bool after) {
    Copy& copy = copies_.at(resource);
    const u64 bytes =
        copy.array ? copy.array->shape().bytes() : capture_.resources[resource].memory.bytes;
    std::vector<u8> all(bytes);
    for (int level = 0; level < capture_.resources[resource].array.levels; ++level) {
        const auto snapshot = trace::snapshot_at(capture_, resource, level, call_, after);
        if (!snapshot) continue;
        if (trace::is_thinned_out(capture_, snapshot->hash))
            throw FileError(fmt::format(
                "{} was thinned out at call {}, and replaying does not give its texels back",
                trace::resource_name(capture_, resource), snapshot->call + 1));
        const std::string_view texels = files_.texels(snapshot->hash);
        if (texels.size() != (copy.array ? copy.array->shape().level(level).bytes() : bytes))
            throw FileError(
                fmt::format("a snapshot of {} has the wrong size; was all of the folder copied?",
                            trace::resource_name(capture_, resource)));
        std::ranges::copy(texels,
                          all.data() + (copy.array ? copy.array->shape().level_offset(level) : 0));
    }
    copy.has_pointers = copy.memory && move_pointers(all);
    return all;
}

void RecordedState::fill(ResourceIndex resource) {
    const trace::Moment moment = trace::moment_of(capture_, resource, 0, call_);
    const std::string name = trace::resource_name(capture_, resource);
    if (!moment.before)
        gaps_.push_back(
            fmt::format("{} has no snapshot from before the launch, and starts as zeros", name));
    if (moment.missed)
        gaps_.push_back(fmt::format("{} may have changed at call {}, which was not observed", name,
                                    *moment.missed + 1));
    Copy& copy = copies_.at(resource);
    const bool is_there = std::exchange(copy.holds, std::nullopt) == hashes_of(resource, false);
    if (is_there && (!copy.has_pointers || !is_at_hand(resource, false))) return;
    const std::vector<u8> bytes = recorded(resource, false);
    if (copy.memory) return device_.write(copy.memory->address(), bytes);
    Image image(copy.array->shape());
    std::ranges::copy(bytes, image.bytes().begin());
    copy.array->upload(image);
}

void RecordedState::add_object(ResourceIndex resource) {
    const trace::RecordedResource& object = capture_.resources[resource];
    const bool is_surface = object.kind == ResourceKind::surface;
    instrument::ObjectView seen{{}, is_surface};
    const auto describe = [&](instrument::Life life) {
        seen.record.handle = object.handle;
        seen.record.id = resource;
        seen.record.life = life;
        request_.views.push_back(seen);
    };
    if (!object.is_alive_at(call_)) return describe(instrument::Life::destroyed);
    const std::string name = trace::resource_name(capture_, resource);
    if (!object.view.target || !capture_.resources[*object.view.target].has_texels())
        throw UsageError(name + " is on memory that no recorded call allocated");
    if (!exists(*object.view.target)) return describe(instrument::Life::freed);
    const trace::RecordedResource& target = capture_.resources[*object.view.target];
    View view = object.view;
    if (view.resource_view && !can_be_made(*view.resource_view, target.array))
        throw UsageError(name +
                         " has a resource view that is block-compressed, or takes some layers of "
                         "several levels");
    const Copy& copy = reach(*view.target);
    const std::optional<TexelLayout> texel = texel_seen_by(view, &target);
    if (!is_texture_format(texel) || view.level >= target.array.levels ||
        view.memory.has_value() != (copy.memory != nullptr) ||
        (view.memory && (is_surface || !fits_in(*view.memory, target.memory.bytes))))
        throw UsageError(
            fmt::format("{} does not fit {}", name, trace::resource_name(capture_, *view.target)));
    view.sampler = sampler_in_effect(view.sampler, *texel);
    const int levels = is_surface ? 1
                                  : (view.resource_view ? target.array.levels
                                                        : levels_seen_by(view, target.array));
    objects_.push_back(copy.memory ? device_.make_memory_texture(
                                         copy.memory->address() + view.memory->offset, view)
                                   : copy.array->make_object(object.kind, view, levels));
    ptx::HandleEntry& entry =
        handles_[(is_surface ? ptx::handle_places : 0) + object.handle % ptx::handle_places];
    if (entry.given != 0 && entry.given != object.handle)
        throw UsageError(fmt::format(
            "too many objects are alive; replay has room for {} of each kind", ptx::handle_places));
    entry = {object.handle, objects_.back()->handle()};
    described_.push_back({name, object.kind, object.handle, view, levels});
    // As in a trace, only the handle of a resource view is checked.
    if (view.resource_view) return describe(instrument::Life::alive);
    seen = {instrument::view_record(view, target), is_surface, *view.target,
            static_cast<u32>(view.level)};
    seen.record.levels = levels;
    describe(instrument::Life::alive);
}

void RecordedState::describe_storage(ResourceIndex resource) {
    const Copy& copy = copies_.at(resource);
    if (const MemoryInfo& memory = capture_.resources[resource].memory; copy.memory)
        return request_.storages.push_back(
            {resource, 0, copy.memory->address(), memory.bytes, memory.pitch, memory.row_bytes});
    const Shape& shape = copy.array->shape();
    for (int level = 0; level < shape.levels; ++level)
        request_.storages.push_back({resource, static_cast<u32>(level), 0,
                                     shape.level(level).bytes(), 0, 0, instrument::Life::alive,
                                     !shape.format->layout.is_signed_integer()});
}

void RecordedState::prepare(trace::CallIndex call, bool uses_objects) {
    call_ = call;
    objects_.clear();
    described_.clear();
    reached_.clear();
    gaps_.clear();
    memory_by_address_.clear();
    handles_.assign(2 * ptx::handle_places, {});
    std::erase_if(copies_, [&](const auto& entry) { return !exists(entry.first); });
    variables_.clear();
    const trace::RecordedLaunch& launch = *capture_.calls[call].launch;
    request_ = {launch.shape, launch.arguments};
    request_.unknown_ranges = [this] { return device_.memory_ranges(); };

    std::vector<ResourceIndex> objects;
    for (ResourceIndex index = 0; index < capture_.resources.size(); ++index) {
        const trace::RecordedResource& resource = capture_.resources[index];
        if (resource.kind == ResourceKind::memory && exists(index))
            memory_by_address_[resource.handle] = index;
        if (resource.is_view() && uses_objects && resource.created <= call &&
            capture_.calls[resource.created].process == capture_.calls[call].process)
            objects.push_back(index);
    }
    // Of views with one handle the last counts.
    std::stable_partition(objects.begin(), objects.end(),
                          [&](ResourceIndex object) { return !exists(object); });
    for (const trace::RecordedVariable& variable : launch.variables) {
        const std::string value = trace::read_variable(capture_.folder, variable);
        move_pointers(variables_[variable.symbol] = {value.begin(), value.end()});
    }
    behind_variables_ = reached_.size();
    for (std::string& argument : request_.arguments)
        move_pointers({reinterpret_cast<u8*>(argument.data()), argument.size()});
    for (const ResourceIndex object : objects) add_object(object);
    // Filling one can reach more, through the pointers in it.
    for (std::size_t filled = 0; filled < reached_.size();) fill(reached_[filled++]);
    for (const ResourceIndex resource : reached_) describe_storage(resource);
}

std::vector<u8> RecordedState::read(ResourceIndex resource) {
    const Copy& copy = copies_.at(resource);
    std::vector<u8> bytes(copy.array ? copy.array->shape().bytes()
                                     : capture_.resources[resource].memory.bytes);
    copy.array ? copy.array->read_all(bytes.data()) : device_.read(copy.memory->address(), bytes);
    return bytes;
}

bool RecordedState::is_at_hand(ResourceIndex resource, bool after) const {
    for (int level = 0;
         !capture_.thinned.empty() && level < capture_.resources[resource].array.levels; ++level) {
        const auto snapshot = trace::snapshot_at(capture_, resource, level, call_, after);
        if (snapshot && trace::is_thinned_out(capture_, snapshot->hash)) return false;
    }
    return true;
}

std::vector<std::string> RecordedState::as_files(ResourceIndex resource,
                                                 std::span<const u8> texels) const {
    const std::string_view bytes(reinterpret_cast<const char*>(texels.data()), texels.size());
    const Copy& copy = copies_.at(resource);
    if (copy.memory) return {npy_header({Numeric::uint, 1, 1}, {bytes.size()}).append(bytes)};
    const ArrayInfo& array = capture_.resources[resource].array;
    std::vector<std::string> files;
    for (int level = 0; level < array.levels; ++level) {
        const Shape shape = copy.array->shape().level(level);
        std::vector<u64> axes{static_cast<u64>(shape.size.height),
                              static_cast<u64>(shape.size.width), array.texel->channels};
        if (array.size.depth > 0) axes.insert(axes.begin(), shape.depth);
        files.push_back(
            npy_header(*array.texel, axes)
                .append(bytes.substr(copy.array->shape().level_offset(level), shape.bytes())));
    }
    return files;
}

bool RecordedState::has_recorded_hashes(ResourceIndex resource, std::span<const u8> texels) const {
    for (int level = 0; const std::string& file : as_files(resource, texels)) {
        const trace::Moment moment = trace::moment_of(capture_, resource, level++, call_);
        if (moment.after && moment.after->hash != trace::hash_of(file)) return false;
    }
    return true;
}

bool RecordedState::holds(ResourceIndex resource, const std::string& hash) const {
    const auto copy = copies_.find(resource);
    return copy != copies_.end() && contains(copy->second.holds.value_or(""), hash);
}

void RecordedState::confirm(ResourceIndex resource) {
    copies_.at(resource).holds = hashes_of(resource, true);
}

}  // namespace texscope
