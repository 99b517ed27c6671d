#include "pipeline/launch/launcher.h"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "core/image/measure.h"
#include "pipeline/launch/printf_text.h"
#include "pipeline/plan/values.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;

constexpr std::size_t table_slack_bytes = 64 << 10;  // reading past a short table gives zeros

bool holds_non_finite(Texture& texture) {
    if (!texture.shape().format->is_float()) return false;
    const Statistics statistics = texture.measure({0, 1});
    return std::any_of(
        statistics.channel, statistics.channel + 4,
        [](const ChannelStatistics& channel) { return channel.nans + channel.infinities > 0; });
}

}  // namespace

Launcher::Launcher(Device& device, std::shared_ptr<const Program> program)
    : device_(device),
      program_(std::move(program)),
      module_(device.load(program_)),
      records_(device, *program_) {
    for (const StorageSlot& slot : program_->signature.slots) slots_.push_back(slot.initial);
    slots_sent_ = slots_;
}

void Launcher::prepare(const Plan& plan, Resources& resources, double limit_seconds) {
    const Signature& signature = program_->signature;
    plan_ = plan;
    resources_ = &resources;
    limit_seconds_ = limit_seconds;
    bad_casts_.clear();
    tables_.clear();
    history_is_current_ = false;
    records_.prepare(watched_resources(plan, signature, resources), plan.launch);

    std::map<std::string, Staging> before = std::exchange(staging_, {});
    for (std::size_t i = 0; i < plan.bindings.size(); ++i) {
        const Parameter& parameter = signature.parameters[i];
        const Binding& binding = plan.bindings[i];
        if (parameter.kind != Kind::pointer) continue;
        if (binding.role == Role::table) {
            std::vector<u8> bytes(binding.numbers.size() * parameter.element->channel_bytes);
            pack_numbers(binding.numbers, *parameter.element, bytes.data());
            tables_[i] = device_.make_buffer(bytes.size() + table_slack_bytes);
            device_.write(tables_[i]->address(), bytes);
            continue;
        }
        if (!staging_.contains(binding.texture)) {
            const Shape& shape = resources.at(binding.texture).shape();
            const std::size_t texel_bytes = pointer_texel_bytes(&parameter, *shape.format);
            auto kept = before.extract(binding.texture);
            const bool reusable = kept && kept.mapped().memory.shape() == shape &&
                                  kept.mapped().memory.texel_bytes() == texel_bytes;
            staging_.emplace(binding.texture,
                             Staging{reusable ? std::move(kept.mapped().memory)
                                              : PlainMemory(device_, shape, texel_bytes)});
        }
        Staging& staging = staging_.at(binding.texture);
        const bool is_source = binding.role == Role::input || binding.role == Role::file;
        staging.is_written =
            staging.is_written ||
            (!parameter.is_const && (!is_source || signature.usage.assigned_pointers.contains(
                                                       std::string(parameter.own_name()))));
        staging.memory.mend_guards();
    }
}

bool Launcher::may_write(const std::string& key) const {
    const std::vector<WatchedResource>& watched = records_.watched();
    return (staging_.contains(key) && staging_.at(key).is_written) ||
           std::any_of(watched.begin(), watched.end(), [&](const WatchedResource& one) {
               return one.key == key && one.may_be_written;
           });
}

void Launcher::stage_inputs() {
    for (auto& [key, staging] : staging_) staging.memory.fill_from(*resources_->at(key).texture);
}

void Launcher::fill_slots(const Moment& moment) {
    const Signature& signature = program_->signature;
    for (std::size_t i = 0; i < plan_.bindings.size(); ++i) {
        const Parameter& parameter = signature.parameters[i];
        const Binding& binding = plan_.bindings[i];
        if (binding.role == Role::none) continue;
        u8* const out = &slots_[parameter.slot][parameter.offset];
        if (parameter.kind == Kind::value) {
            std::memset(out, 0, parameter.count * parameter.element->bytes());
            pack_numbers(numbers_for(plan_, signature, i, moment), *parameter.element, out);
            continue;
        }
        u64 word = 0;
        if (parameter.kind == Kind::pointer) {
            word = binding.role == Role::table ? tables_.at(i)->address()
                                               : staging_.at(binding.texture).memory.address();
        }
        for (const WatchedResource& watched : records_.watched()) {
            if (parameter.kind == Kind::pointer || watched.key != binding.texture) continue;
            Texture& texture = *resources_->at(watched.key).texture;
            word = parameter.kind == Kind::texture ? texture.texture_handle(watched.sampler)
                                                   : texture.surface_handle();
        }
        std::memcpy(out, &word, sizeof word);
    }
    for (std::size_t slot = signature.argument_count; slot < slots_.size(); ++slot) {
        if (slots_[slot] == slots_sent_[slot]) continue;
        module_->write_variable(*program_->variable(signature.slots[slot].variable), slots_[slot]);
        slots_sent_[slot] = slots_[slot];
    }
}

void Launcher::run(const Moment& moment, bool is_trial) {
    fill_slots(moment);
    LaunchState state = records_.before_launch(*resources_, watch_, is_trial);
    const Symbol* const variable = program_->variable("texscope_launch_state");
    if (variable != nullptr && (program_->request.checked || !program_->sites.empty())) {
        // The fast path looks at the first three, whether or not they are in use.
        const std::size_t textures = std::max(state.texture_count, 3);
        module_->write_variable(*variable,
                                bytes_of(state).first(offsetof(LaunchState, textures) +
                                                      textures * sizeof(WatchedTexture)));
    }
    module_->launch(plan_.launch, std::span(slots_).first(program_->signature.argument_count),
                    limit_seconds_);
    if (!is_trial) records_.after_launch(state);
    history_is_current_ = watch_.has_value();
}

void Launcher::launch_trial(const Moment& moment) {
    std::vector<std::pair<const Symbol*, std::vector<u8>>> saved;
    for (const Symbol* variable : program_->mutable_variables())
        saved.emplace_back(variable, module_->read_variable(*variable));
    run(moment, true);
    device_.wait();
    for (const auto& [variable, bytes] : saved) module_->write_variable(*variable, bytes);
}

/// A texel is unwritten if it keeps its bytes in two trial launches that start from different ones.
void Launcher::find_pointer_gaps(const Moment& moment) {
    const auto found = staging_.find(output_key);
    const bool in_place = plan_.works_in_place();
    if (found == staging_.end() || !found->second.is_written || in_place) return;
    Staging& staging = found->second;
    const Size size = staging.memory.shape().size;
    const std::size_t texel = staging.memory.texel_bytes();
    std::vector<u8> marks(size.area(), mark_unwritten);
    for (const u8 flipped_bits : {u8{0}, u8{0x35}}) {
        stage_inputs();
        std::vector<u8> before = staging.memory.read();
        for (u8& byte : before) byte ^= flipped_bits;
        staging.memory.write(before);
        launch_trial(moment);
        const std::vector<u8> after = staging.memory.read();
        for (std::size_t i = 0; i < marks.size(); ++i) {
            if (std::memcmp(&before[i * texel], &after[i * texel], texel) != 0) marks[i] = 0;
        }
        if (std::count(marks.begin(), marks.end(), mark_unwritten) == 0) return;
    }
    Coverage coverage;
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x)
            coverage.add(x, y, size.width, marks[std::size_t{1} * y * size.width + x] == 0);
    }
    staging.gaps = coverage_finding(context(), output_key, size, coverage, 1, true);
    staging.marks = device_.make_buffer(marks.size());
    device_.write(staging.marks->address(), marks);
}

void Launcher::launch(const Moment& moment) {
    const bool checked = program_->request.checked;
    if (checked && records_.launches() == 0) find_pointer_gaps(moment);
    if (checked && watch_ && !history_is_current_) {
        // Knowing the writer beforehand lets the real launch be traced, not a replay of it.
        stage_inputs();
        launch_trial(moment);
        watch_->traced_thread = lowest_writer(*records_.read_history());
    }
    stage_inputs();
    run(moment, false);
    for (auto& [key, staging] : staging_) {
        if (staging.is_written) staging.memory.copy_to(*resources_->at(key).texture);
    }
    last_moment_ = moment;
}

void Launcher::log_printed(Log& log) {
    auto [calls, dropped] = records_.take_printed();
    std::stable_sort(calls.begin(), calls.end(), [](const PrintfCall& a, const PrintfCall& b) {
        return std::tie(a.launch, a.thread) < std::tie(b.launch, b.thread);
    });
    // One thread's calls make one entry until a newline ends it.
    std::string text;
    for (std::size_t i = 0; i < calls.size(); ++i) {
        text += printf_text(calls[i]);
        const bool continues =
            !text.ends_with('\n') && i + 1 < calls.size() && calls[i + 1].thread == calls[i].thread;
        if (continues) continue;
        if (text.ends_with('\n')) text.pop_back();
        log.note("printf", std::exchange(text, {}));
    }
    if (dropped > 0)
        log.note("printf", fmt::format("({} not shown: the limit is {} a frame)",
                                       count_of(dropped, "more call"), printf_capacity));
}

std::vector<Finding> Launcher::collect(Log& log) {
    const LaunchSummary summary = device_.wait();
    kernel_seconds_ = summary.kernel_seconds;
    log_printed(log);
    std::vector<Finding> findings = site_findings(context(), records_.read_sites());
    for (const BadCast& cast : summary.bad_casts) {
        const auto known =
            std::find_if(bad_casts_.begin(), bad_casts_.end(),
                         [&](const BadCast& other) { return other.line == cast.line; });
        if (known == bad_casts_.end()) {
            bad_casts_.push_back(cast);
        } else {
            known->count += cast.count;
        }
    }
    for (const BadCast& cast : bad_casts_) findings.push_back(cast_finding(*program_, cast));
    if (!program_->request.checked) return findings;

    for (std::size_t i = 0; i < records_.watched().size(); ++i) {
        const WatchedResource& watched = records_.watched()[i];
        if (!watched.is_result) continue;
        if (auto gaps = coverage_finding(context(), watched.key, watched.shape.size,
                                         records_.read_coverage(i), records_.launches(), false))
            findings.push_back(*gaps);
    }
    for (auto& [key, staging] : staging_) {
        if (staging.gaps) findings.push_back(*staging.gaps);
        if (const auto overrun = staging.memory.find_overrun())
            findings.push_back(overrun_finding(context(), key, staging.memory, *overrun));
        // Reads through a pointer are not seen, so a NaN may have come in that way.
        for (Finding& finding : findings) {
            if (finding.rule != Rule::non_finite_value || finding.severity == Severity::note ||
                staging.is_written || !holds_non_finite(*resources_->at(key).texture))
                continue;
            finding.severity = Severity::note;
            finding.message = fmt::format("{}, which may be passed on from {}",
                                          finding.message.substr(0, finding.message.find(',')),
                                          texture_phrase(key));
        }
    }
    return findings;
}

void Launcher::watch(const std::optional<Watch>& wanted) {
    if (wanted && watch_ && wanted->texture == watch_->texture && wanted->texel == watch_->texel)
        return;
    watch_ = program_->request.checked ? wanted : std::nullopt;
    history_is_current_ = false;
}

TexelHistory Launcher::history(const std::string& key, Point texel) {
    if (!program_->request.checked) return {texel, "history needs checks to be on"};
    if (staging_.contains(key) && staging_.at(key).is_written)
        return {texel,
                "the kernel writes through a plain pointer, and such writes have no history"};
    watch(Watch{key, texel});
    const auto replay = [&] {
        stage_inputs();
        launch_trial(last_moment_);
    };
    if (!history_is_current_) replay();
    std::unique_ptr<HistoryRecord> record = records_.read_history();
    if (const u32 writer = lowest_writer(*record); writer != watch_->traced_thread) {
        watch_->traced_thread = writer;
        replay();
        record = records_.read_history();
    }
    return read_history(context(), *record, texel, *resources_);
}

Image Launcher::read_marks(const std::string& key, const Region& region) {
    u64 marks = records_.marks_of(key);
    if (const auto staged = staging_.find(key); staged != staging_.end() && staged->second.marks)
        marks = staged->second.marks->address();
    if (marks == 0 || region.empty()) return {};
    Image image({&format_named("r8ui"), region.taken()});
    device_.read_marks(marks, resources_->at(key).shape().size, region, image.bytes().data());
    return image;
}

}  // namespace texscope
