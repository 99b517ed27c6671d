#include "pipeline/launch/launcher.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "pipeline/plan/plan_setup.h"
#include "pipeline/plan/values.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;

constexpr std::size_t table_slack_bytes = 64 << 10;  // reading past a short table gives zeros

}  // namespace

Launcher::Launcher(Device& device, std::shared_ptr<const Program> program)
    : device_(device),
      program_(std::move(program)),
      module_(device.load(program_)),
      calls_(device, *program_) {
    if (std::optional<instrument::LoadedKernel> checked = module_->checked_kernel())
        ptx_checks_.emplace(device, std::move(*checked));
    for (const StorageSlot& slot : program_->signature.slots)
        arguments_sent_.emplace_back(slot.initial.begin(), slot.initial.end());
    // Two blocks of one function can each have a static of one name.
    std::map<std::string, int> namesakes;
    for (const Symbol* variable : program_->mutable_variables())
        state_parts_.push_back(
            {fmt::format("{} {}", variable->readable, namesakes[variable->readable]++), variable,
             nullptr, variable->size});
}

void Launcher::prepare(const Setup& setup, const Plan& plan, HeldTextures& textures,
                       double limit_seconds) {
    const Signature& signature = program_->signature;
    setup_ = setup;
    plan_ = plan;
    textures_ = &textures;
    limit_seconds_ = limit_seconds;
    launches_ = 0;
    std::erase_if(state_parts_, [](const StatePart& part) { return part.table != nullptr; });
    tables_.clear();
    history_is_current_ = false;
    watched_ = watched_views(setup, plan, signature, textures);
    calls_.reset();

    std::map<std::string, Staging> before = std::exchange(staging_, {});
    for (std::size_t i = 0; i < plan.bindings.size(); ++i) {
        const Parameter& parameter = signature.parameters[i];
        const Binding& binding = plan.bindings[i];
        if (parameter.kind != Kind::pointer) continue;
        if (binding.role == Role::table) {
            const ResourceIndex index = reference_of(setup.launches[0], parameter)->resource;
            const Resource& table = setup.resources[index];
            std::vector<u8> bytes(table.memory.bytes);
            pack_numbers(binding.numbers, *table.memory.texel, bytes.data());
            const Buffer& buffer =
                *(tables_[index] = device_.make_buffer(bytes.size() + table_slack_bytes));
            device_.write(buffer.address(), bytes);
            if (!parameter.is_const)
                state_parts_.push_back({table.name, nullptr, &buffer, buffer.size()});
            continue;
        }
        if (!staging_.contains(binding.texture)) {
            const Shape& shape = textures.at(binding.texture).shape();
            const std::size_t texel_bytes = pointer_texel_bytes(&parameter, *shape.format);
            auto kept = before.extract(binding.texture);
            const bool reusable = kept && kept.mapped().memory.shape() == shape &&
                                  kept.mapped().memory.texel_bytes() == texel_bytes;
            staging_.emplace(binding.texture,
                             Staging{reusable ? std::move(kept.mapped().memory)
                                              : PlainMemory(device_, shape, texel_bytes)});
        }
        Staging& staging = staging_.at(binding.texture);
        const bool is_source = binding.role == Role::input || binding.role == Role::file ||
                               binding.role == Role::resource;
        staging.is_written =
            staging.is_written ||
            (!parameter.is_const && (!is_source || signature.usage.assigned_pointers.contains(
                                                       std::string(parameter.own_name()))));
        staging.memory.mend_guards();
    }
    list_pointers();
    if (ptx_checks_) ptx_checks_->prepare(watched_, pointers_, limit_seconds);
}

void Launcher::list_pointers() {
    pointers_.clear();
    for (std::size_t i = 0; i < plan_.bindings.size(); ++i) {
        const Parameter& parameter = program_->signature.parameters[i];
        const Binding& binding = plan_.bindings[i];
        if (parameter.kind != Kind::pointer) continue;
        if (binding.role == Role::table) {
            const ResourceIndex index = reference_of(setup_.launches[0], parameter)->resource;
            const Buffer& buffer = *tables_.at(index);
            // How long a table is meant to be is known only if it was given.
            const u64 bytes =
                binding.guessed ? buffer.size() : setup_.resources[index].memory.bytes;
            pointers_.push_back({{},
                                 &parameter,
                                 buffer.address(),
                                 bytes,
                                 {format_for_element(parameter.element)},
                                 1});
            continue;
        }
        if (std::any_of(pointers_.begin(), pointers_.end(),
                        [&](const PointerTarget& other) { return other.key == binding.texture; }))
            continue;
        const Staging& staging = staging_.at(binding.texture);
        const Shape& shape = staging.memory.shape();
        pointers_.push_back({binding.texture, &parameter, staging.memory.address(),
                             shape.stacked().area() * staging.memory.texel_bytes(), shape,
                             staging.memory.texel_bytes(), staging.is_written,
                             staging.is_written && binding.texture == plan_.writes &&
                                 plan_.reads != plan_.writes && !plan_.works_in_place()});
    }
}

bool Launcher::may_write(const std::string& key) const {
    return (staging_.contains(key) && staging_.at(key).is_written) ||
           std::any_of(watched_.begin(), watched_.end(), [&](const WatchedView& one) {
               return one.key == key && one.may_be_written;
           });
}

void Launcher::stage_inputs() {
    for (auto& [key, staging] : staging_) staging.memory.fill_from(*textures_->at(key).texture);
}

void Launcher::fill_arguments(const Moment& moment) {
    const Signature& signature = program_->signature;
    Launch& launch = setup_.launches[0];
    const auto put_word = [&](std::size_t argument, std::size_t at, u64 word) {
        std::memcpy(&launch.arguments[argument][at], &word, sizeof word);
    };
    for (std::size_t i = 0; i < plan_.bindings.size(); ++i) {
        const Parameter& parameter = signature.parameters[i];
        if (parameter.kind != Kind::value || plan_.bindings[i].role == Role::none) continue;
        u8* const out = reinterpret_cast<u8*>(&launch.arguments[parameter.slot][parameter.offset]);
        std::memset(out, 0, parameter.count * parameter.element->bytes());
        pack_numbers(numbers_for(plan_, signature, i, moment), *parameter.element, out);
    }
    for (const Reference& reference : launch.references) {
        const Resource& resource = setup_.resources[reference.resource];
        if (const auto table = tables_.find(reference.resource); table != tables_.end())
            put_word(reference.argument, reference.at, table->second->address());
        else if (resource.has_texels())
            put_word(reference.argument, reference.at, staging_.at(resource.name).memory.address());
    }
    for (const WatchedView& watched : watched_) {
        Texture& texture = *textures_->at(watched.key).texture;
        for (const Parameter* parameter : watched.textures)
            put_word(parameter->slot, parameter->offset,
                     texture.texture_handle(watched.sampler, watched.view));
        for (const Parameter* parameter : watched.surfaces)
            put_word(parameter->slot, parameter->offset, texture.surface_handle(watched.view));
    }
    for (std::size_t slot = signature.argument_count; slot < launch.arguments.size(); ++slot) {
        const std::string& bytes = launch.arguments[slot];
        if (bytes == arguments_sent_[slot]) continue;
        module_->write_variable(*program_->variable(signature.slots[slot].variable),
                                {reinterpret_cast<const u8*>(bytes.data()), bytes.size()});
        arguments_sent_[slot] = bytes;
    }
}

void Launcher::run(const Moment& moment, bool is_trial) {
    fill_arguments(moment);
    const Symbol* const variable = program_->variable("texscope_launch_state");
    if (variable != nullptr && !program_->sites.empty()) {
        LaunchState state = calls_.state_for(launches_, is_trial);
        module_->write_variable(*variable, bytes_of(state));
    }
    const Launch& launch = setup_.launches[0];
    const auto arguments = std::span(launch.arguments).first(program_->signature.argument_count);
    if (ptx_checks_)
        ptx_checks_->before_launch(launch.shape, arguments, *textures_, watch_, is_trial);
    module_->launch(launch.shape, arguments, limit_seconds_);
    if (module_->was_stopped()) read_hits();
    if (!is_trial) ++launches_;
    if (!is_trial && ptx_checks_) ptx_checks_->after_launch();
    history_is_current_ = watch_.has_value();
}

void Launcher::launch_trial(const Moment& moment) {
    std::vector<std::vector<u8>> saved;
    for (const StatePart& part : state_parts_) saved.push_back(read_part(part));
    run(moment, true);
    device_.wait();
    for (std::size_t i = 0; i < saved.size(); ++i) write_part(state_parts_[i], saved[i]);
}

void Launcher::launch(const Moment& moment) {
    note_first_state();
    if (watch_ && !history_is_current_) {
        // Finding the writing thread first lets the real launch record its history, with no replay.
        stage_inputs();
        launch_trial(moment);
        watch_->traced_thread = lowest_writer(*ptx_checks_->read_history());
    }
    stage_inputs();
    run(moment, false);
    for (auto& [key, staging] : staging_) {
        if (staging.is_written) staging.memory.copy_to(*textures_->at(key).texture);
    }
    last_moment_ = moment;
}

void Launcher::watch(const std::optional<Watch>& wanted) {
    if (wanted && watch_ && wanted->texture == watch_->texture && wanted->texel == watch_->texel)
        return;
    watch_ = program_->request.checked ? wanted : std::nullopt;
    history_is_current_ = false;
}

TexelHistory Launcher::history(const std::string& key, Point texel) {
    if (!program_->request.checked) return {texel, "history needs checks to be on"};

    watch(Watch{key, texel});
    const auto replay = [&] {
        stage_inputs();
        launch_trial(last_moment_);
    };
    if (!history_is_current_) replay();
    std::unique_ptr<HistoryRecord> record = ptx_checks_->read_history();
    if (const u32 writer = lowest_writer(*record); writer != watch_->traced_thread) {
        watch_->traced_thread = writer;
        replay();
        record = ptx_checks_->read_history();
    }
    return read_history(context(), *record, texel, *textures_);
}

Image Launcher::read_marks(const std::string& key, const Region& region) {
    u64 marks = 0;
    std::size_t storage = 0;
    const auto take_marks_if = [&](bool is_texture) {
        if (is_texture && marks == 0 && ptx_checks_) marks = ptx_checks_->marks_of(storage);
        ++storage;
    };
    for (const WatchedView& watched : watched_) take_marks_if(watched.key == key);
    for (const PointerTarget& pointer : pointers_) take_marks_if(pointer.key == key);
    if (marks == 0 || region.empty()) return {};
    Image image({&format_named("r8ui"), region.taken()});
    device_.read_marks(marks, textures_->at(key).shape().stacked(), region, image.bytes().data());
    return image;
}

}  // namespace texscope
