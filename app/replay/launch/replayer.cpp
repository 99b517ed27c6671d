#include "replay/launch/replayer.h"

#include <fmt/format.h>

#include <cstring>

#include "check/setup_rules.h"
#include "core/sampler/texture_array.h"
#include "device/printf_text.h"
#include "pipeline/launch/check_findings.h"
#include "pipeline/workspace/consent.h"
#include "trace/capture/describe.h"
#include "trace/rules/rules.h"
#include "trace/texels/layout_guess.h"
#include "trace/texels/moments.h"

namespace texscope {
namespace {

/// Rows of `row_bytes`, `height` of them to a slice.
ReplayDifference difference_of(std::span<const u8> made, std::span<const u8> recorded,
                               TexelLayout texel, u64 row_bytes, u64 height) {
    ReplayDifference difference;
    const std::size_t bytes = texel.bytes();
    difference.all_texels = (made.size() + bytes - 1) / bytes;
    for (std::size_t at = 0; at < made.size(); at += bytes) {
        if (std::memcmp(&made[at], &recorded[at], std::min(bytes, made.size() - at)) == 0) continue;
        if (difference.texels++ == 0)
            difference.first = {static_cast<int>(at % row_bytes / bytes),
                                static_cast<int>(at / row_bytes % height),
                                static_cast<int>(at / row_bytes / height)};
        for (int c = 0; c < texel.channels && at + bytes <= made.size(); ++c) {
            const auto value = [&](const u8* start) {
                if (texel.channel_bytes < 8)
                    return channel_value(texel, load_texel(texel, start).word[c]);
                double wide = 0;
                std::memcpy(&wide, start + sizeof wide * c, sizeof wide);
                return wide;
            };
            difference.largest =
                std::fmax(difference.largest, std::abs(value(&made[at]) - value(&recorded[at])));
        }
    }
    return difference;
}

}  // namespace

Replayer::Replayer(trace::Capture capture, Device& device, CompileRequest request,
                   double limit_seconds, Log& log)
    : capture_(std::move(capture)),
      device_(device),
      request_(std::move(request)),
      limit_seconds_(limit_seconds),
      log_(log),
      state_(capture_, device),
      session_(device.check_backend(), written_) {
    request_.target = device.info().target;
    request_.maps_handles = true;
}

std::string Replayer::why_not_recorded(const trace::Call& call) {
    if (call.launch->is_graph)
        return call.launch->is_deferred ? "it is a graph, whose nodes are the calls after it"
                                        : "the nodes of this graph were not recorded";
    if (call.launch->is_cooperative)
        return "it is a cooperative launch, whose blocks must all run at once";
    if (call.result != 0) return "CUDA refused it with " + call.details().error;
    if (const std::optional<Finding> refusal = check_launch_shape(call.launch->shape))
        return refusal->message;
    if (call.observed || call.details().fault != 0) return {};
    return call.details().unobserved.empty() ? "no snapshots were taken around it"
                                             : call.details().unobserved;
}

const RecordedCode& Replayer::code_for(trace::CallIndex call, const std::string& hash,
                                       bool as_recorded) {
    const std::tuple key(capture_.calls[call].launch->kernel, hash, as_recorded);
    if (const auto known = codes_.find(key); known != codes_.end()) return known->second;
    CompileRequest request = request_;
    if (as_recorded) request.kernel.source = request.kernel.entry = {};
    RecordedCode code = hash.empty() ? code_from_source(capture_, call, request)
                                     : code_from_ptx(capture_, call, hash, request);
    if (code.program && needs_consent(*code.program))
        throw UsageError(
            "this capture's kernel could do all that you can, as the CPU device has no sandbox on "
            "this machine. It is made from:\n" +
            code_listing(*code.program) + "To run it, add --trust");
    findings_.insert(findings_.end(), code.compile_errors.begin(), code.compile_errors.end());
    return codes_[key] = std::move(code);
}

instrument::CheckResults Replayer::run(const std::shared_ptr<const Program>& program,
                                       trace::CallIndex call) {
    const Symbol* const table = program->variable(ptx::handle_table_name);
    state_.prepare(call, table != nullptr);
    // Loaded anew, so that a launch gives the same whether or not others were replayed before it.
    const std::unique_ptr<Module> module = device_.load(program);
    if (table != nullptr)
        module->write_variable(*table,
                               {reinterpret_cast<const u8*>(state_.handles().data()), table->size});
    for (const auto& [name, value] : state_.variables()) {
        const auto symbol = std::ranges::find(program->symbols, name, &Symbol::name);
        if (symbol != program->symbols.end() && symbol->size == value.size())
            module->write_variable(*symbol, value);
    }
    CallRecords calls(device_, *program);
    calls.reset();
    if (const Symbol* const variable = program->variable("texscope_launch_state");
        variable != nullptr && !program->sites.empty()) {
        LaunchState state = calls.state_for(0, false);
        module->write_variable(*variable, bytes_of(state));
    }
    instrument::LaunchRequest request = state_.request();
    request.time_limit_seconds = limit_seconds_;
    request.stops_faults = true;
    std::optional<instrument::KernelRecords> records;
    if (std::optional<instrument::LoadedKernel> checked = module->checked_kernel()) {
        records.emplace(device_.check_backend(), std::move(*checked));
        session_.prepare(*records, request);
    }
    module->launch(request.shape, request.arguments, limit_seconds_);
    LaunchSummary summary = device_.wait();
    calls.take_printed(summary);
    log_printed(std::move(summary), log_);
    for (const Hit& hit : calls.read_failed_asserts())
        throw KernelFault(KernelFault::Kind::crashed, "an assert failed",
                          calls.sites()[hit.site].where);
    if (!records) return {};
    instrument::CheckResults results = session_.collect(*records, true);
    const std::vector<Site> sites(records->code().sites.begin(), records->code().sites.end());
    throw_if_stopped(sites, results.hits);
    return results;
}

void Replayer::compare(ReplayResult& result) {
    const trace::Call& call = capture_.calls[result.call];
    const std::vector<ResourceIndex> reached = state_.reached();
    for (const ResourceIndex index : reached) {
        const trace::RecordedResource& resource = capture_.resources[index];
        // The recorder reads only the memory that an argument or an object leads to.
        const bool was_read =
            resource.kind == ResourceKind::array || !resource.objects.empty() ||
            std::ranges::count(call.changed, index) > 0 || state_.is_behind_variable(index) ||
            std::ranges::count(call.launch->references, index, &Reference::resource) > 0;
        if (!was_read || !trace::moment_of(capture_, index, 0, result.call).after) continue;
        const std::vector<u8> made = state_.read(index);
        if (!state_.is_at_hand(index, true)) {
            compare_by_hash(index, made, result);
            continue;
        }
        const std::vector<u8> recorded = state_.recorded(index, true);
        result.is_equal = result.is_equal.value_or(true) && made == recorded;
        if (made == recorded) {
            state_.confirm(index);
            continue;
        }
        for (int level = 0; level < resource.array.levels; ++level) {
            const trace::PictureLayout layout =
                trace::layout_of(capture_, index, level, result.call, {}).value();
            const bool is_array = resource.kind == ResourceKind::array;
            const std::size_t start = is_array ? shape_of(resource.array).level_offset(level) : 0;
            const std::size_t bytes =
                is_array ? shape_of(resource.array).level(level).bytes() : made.size();
            ReplayDifference difference = difference_of(
                std::span(made).subspan(start, bytes), std::span(recorded).subspan(start, bytes),
                layout.texel, layout.pitch, layout.size.height);
            difference.resource = index;
            difference.first.level = level;
            if (difference.texels > 0) result.differences.push_back(difference);
        }
    }
    for (const ResourceIndex index : call.changed) {
        if (std::ranges::count(reached, index) > 0) continue;
        result.is_equal = false;
        result.notes.push_back(
            fmt::format("the recorded launch changed {}, which nothing in the capture leads to",
                        trace::resource_name(capture_, index)));
    }
    if (!result.is_equal)
        result.reason = "it ran, and reaches nothing of which the capture has a snapshot";
}

void Replayer::explain_difference(const Program& program, ReplayResult& result) const {
    std::vector<std::string>& notes = result.notes;
    notes.insert(notes.end(), state_.gaps().begin(), state_.gaps().end());
    if (const std::vector<std::string> names =
            unknown_variables(program, *capture_.calls[result.call].launch);
        !names.empty())
        notes.push_back(
            fmt::format("the capture has no value for {}, which started as declared, so "
                        "findings are left out",
                        fmt::join(names, ", ")));
    if (result.origin == RecordedCode::Origin::given_source) return;
    if (result.origin == RecordedCode::Origin::recorded_source)
        notes.emplace_back(
            "the capture has no PTX for it, so it was built from its source, without the program's "
            "own compiler flags");
    for (const trace::RecordedHit& hit : capture_.hits) {
        if (hit.call != result.call || hit.is_mild) continue;
        notes.emplace_back(
            "the recorded launch had a mistake, and may have raced or read what is not in the "
            "capture");
        break;
    }
    if (device_.info().target.is_cpu() && notes.empty())
        notes.emplace_back(
            "fast math functions, and floats that are added by atomics, can differ in their last "
            "bits between devices");
}

void Replayer::keep_hits(const Program& program, trace::CallIndex call,
                         const instrument::CheckResults& results) {
    if (!program.checked) return;
    const Launch& launch = *capture_.calls[call].launch;
    const auto [entry, is_new] = checked_numbers_.try_emplace(&program, checked_code_.size());
    const std::vector<instrument::KernelSite>& sites = program.checked->sites;
    if (is_new)
        checked_code_.push_back({launch.kernel,
                                 {},
                                 program.checked->traits.has_lines,
                                 {sites.begin(), sites.end()},
                                 std::vector<u32>(sites.size())});
    for (std::size_t site = 0; site < results.seen.size(); ++site)
        checked_code_[entry->second].seen[site] |= results.seen[site];
    for (Hit hit : results.hits) {
        // Variables have ids of their own.
        const auto as_resource = [&](u32& id) {
            id = id < capture_.resources.size() ? id : hits::none;
        };
        as_resource(hit.first.storage);
        if (hit.check == hits::Check::stray_into_other) as_resource(hit.first.detail[2]);
        hits_.push_back({hit, call, entry->second, launch.shape});
    }
}

ReplayResult Replayer::replay_with(const RecordedCode& code, trace::CallIndex call) {
    ReplayResult result{call, {}, code.why_not, false, code.origin, {}, code.notes};
    if (!code.program) return result;
    try {
        const instrument::CheckResults results = run(code.program, call);
        result.has_run = true;
        last_call_ = call;
        if (const trace::Call& recorded = capture_.calls[call]; recorded.observed) {
            compare(result);
        } else {
            result.reason = "it ran, and the recorded launch has no result, as it ended with " +
                            recorded.details().fault_name;
        }
        if (result.is_equal == false) explain_difference(*code.program, result);
        if (result.is_equal == true ||
            unknown_variables(*code.program, *capture_.calls[call].launch).empty())
            keep_hits(*code.program, call, results);
    } catch (const KernelFault& fault) {
        Finding& finding = findings_.emplace_back(
            fault_finding(fault, code.program->crash_place(), limit_seconds_));
        finding.call = call;
        result.reason = finding.message;
    } catch (const Error& error) {
        result.reason = error.what();
    }
    return result;
}

ReplayResult Replayer::replay(trace::CallIndex call, const std::stop_token& stop) {
    catch_up(call, stop);
    ReplayResult result = replay_alone(call, request_.kernel.source.empty());
    if (result.is_equal != true) unequal_.insert(call);
    return result;
}

ReplayResult Replayer::replay_alone(trace::CallIndex call, bool as_recorded) {
    if (std::string why = why_not_recorded(capture_.calls[call]); !why.empty())
        return {call, {}, std::move(why)};
    const std::optional<u32> code = capture_.calls[call].launch->code;
    return replay_with(
        code_for(call, as_recorded && code ? capture_.checked_code[*code].ptx : "", as_recorded),
        call);
}

Image Replayer::output() {
    std::optional<ResourceIndex> chosen;
    std::vector<u8> texels;
    const std::vector<ResourceIndex> reached = state_.reached();
    for (const ResourceIndex index : reached) {
        std::vector<u8> made = state_.read(index);
        const bool is_written =
            std::ranges::count(capture_.calls[last_call_].changed, index) > 0 ||
            (state_.is_at_hand(index, false) && made != state_.recorded(index, false));
        if (!is_written || made.size() <= texels.size()) continue;
        chosen = index;
        texels = std::move(made);
    }
    if (!chosen) throw UsageError("--output: the launch changes nothing");
    if (const trace::RecordedResource& resource = capture_.resources[*chosen];
        resource.kind == ResourceKind::array) {
        ArrayInfo array = resource.array;
        array.texel = trace::texel_as_used(capture_, *chosen, *array.texel);
        Image image(shape_of(array));
        std::ranges::copy(texels, image.bytes().begin());
        // A surface is on one level, and most kinds of file hold only the first.
        const auto written = std::ranges::find_if(
            resource.snapshots,
            [&](const trace::TexelSnapshot& one) { return one.call == last_call_ && one.after; });
        if (written == resource.snapshots.end() || image.shape().levels == 1) return image;
        Image level(image.shape().level(written->level));
        std::copy_n(&texels[image.shape().level_offset(written->level)], level.bytes().size(),
                    level.bytes().begin());
        return level;
    }
    const trace::PictureLayout layout = trace::guess_layout(capture_, *chosen, last_call_).layout;
    Image image({layout.shape().format, layout.size,
                 layout.slices > 1 ? Geometry::volume : Geometry::plane,
                 static_cast<int>(layout.slices)});
    for (u64 slice = 0; slice < layout.slices; ++slice) {
        const Image picture = trace::cut_picture(
            {reinterpret_cast<const char*>(texels.data()), texels.size()}, layout, slice);
        std::ranges::copy(picture.bytes(), &image.bytes()[slice * picture.bytes().size()]);
    }
    return image;
}

std::vector<Finding> Replayer::take_findings(const std::set<Rule>& allowed) && {
    capture_.checked_code = std::move(checked_code_);
    capture_.hits = std::move(hits_);
    capture_.unchecked.clear();
    FindingList all;
    all.add(findings_);
    all.add(trace::check_captured_kernels(capture_));
    return std::move(all).ranked(allowed);
}

}  // namespace texscope
