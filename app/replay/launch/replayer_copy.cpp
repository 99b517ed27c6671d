// A recorded launch as a LaunchCopy.
#include <fmt/format.h>

#include "replay/launch/replayer.h"
#include "replay/replay.h"
#include "trace/capture/describe.h"
#include "trace/capture/reader.h"
#include "trace/capture/sources.h"

namespace texscope {

void RecordedState::copy_into(LaunchCopy& copy) {
    const trace::Call& call = capture_.calls[call_];
    copy.shape = request_.shape;
    copy.arguments = request_.arguments;
    copy.notes.insert(copy.notes.end(), gaps_.begin(), gaps_.end());
    for (const auto& [symbol, bytes] : variables_) copy.variables[demangled(symbol)] = bytes;
    for (const ResourceIndex index : std::vector(reached_)) {
        const Copy& held = copies_.at(index);
        LaunchCopy::Storage& storage = copy.storages.emplace_back(LaunchCopy::Storage{
            .name = trace::resource_name(capture_, index), .before = read(index)});
        if (std::ranges::count(call.changed, index) > 0 && is_at_hand(index, true))
            storage.after = recorded(index, true);
        if (held.array) storage.shape = held.array->shape();
        if (held.memory) storage.address = held.memory->address();
    }
    for (LaunchCopy::Object& object : copy.objects = described_)
        object.view.target = std::ranges::find(reached_, *object.view.target) - reached_.begin();
}

void Replayer::describe_code(trace::CallIndex call, LaunchCopy& copy) const {
    const trace::RecordedLaunch& launch = *capture_.calls[call].launch;
    copy.kernel = capture_.kernels[launch.kernel].name;
    copy.symbol = capture_.kernels[launch.kernel].symbol;
    copy.request = request_;
    Replay replay = plan_replay(capture_, call, {});
    KernelChoice& kernel = copy.request.kernel;
    if (kernel.entry.empty()) kernel.entry = replay.arguments.entry();
    if (!kernel.source.empty()) return;
    if (launch.code && !capture_.checked_code[*launch.code].ptx.empty())
        copy.ptx = trace::read_ptx_file(capture_.folder, capture_.checked_code[*launch.code].ptx);
    replay.pictures.clear();
    replay.losses.clear();
    write_replay_files(replay);
    copy.notes = replay.losses;
    if (!replay.has_source) return;
    kernel.source = replay.source_folder / replay.source_copy;
    copy.original_files[kernel.source] = capture_.kernels[launch.kernel].place.line.file;
    for (const auto& [file, its_copy] : capture_.kernel_files) {
        copy.original_files[replay.source_folder / its_copy] = file;
        copy.sources[file] = trace::read_source(capture_, its_copy).text;
    }
}

LaunchCopy Replayer::copy_launch(trace::CallIndex call, std::optional<ResourceIndex> target,
                                 const trace::LayoutCorrections& corrections,
                                 const std::stop_token& stop) {
    if (const std::string why = why_not_recorded(capture_.calls[call]); !why.empty())
        throw UsageError(fmt::format("call {} cannot be debugged: {}", call + 1, why));
    catch_up(call, stop);
    state_.prepare(call, true);
    LaunchCopy copy{.limit_seconds = limit_seconds_};
    describe_code(call, copy);
    state_.copy_into(copy);
    for (std::size_t i = 0; i < copy.storages.size(); ++i) {
        LaunchCopy::Storage& storage = copy.storages[i];
        const ResourceIndex index = state_.reached()[i];
        const bool is_largest_result =
            storage.after.size() > (copy.target ? copy.storages[*copy.target].after.size() : 0);
        if (target ? *target == index : is_largest_result) copy.target = i;
        const trace::PictureLayout layout =
            trace::layout_of(capture_, index, 0, call, corrections).value();
        storage.shown_as = layout.shape().format;
        if (storage.address == 0) continue;
        storage.shape = {storage.shown_as, layout.size,
                         layout.slices > 1 ? Geometry::volume : Geometry::plane,
                         static_cast<int>(layout.slices)};
        storage.texel = layout.texel;
        storage.offset = layout.offset;
        storage.pitch = layout.pitch;
    }
    return copy;
}

}  // namespace texscope
