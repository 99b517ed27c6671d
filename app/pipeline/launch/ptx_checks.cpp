#include "pipeline/launch/ptx_checks.h"

namespace texscope {

PtxChecks::PtxChecks(Device& device, instrument::LoadedKernel kernel)
    : device_(device),
      backend_(device.check_backend()),
      session_(backend_, written_),
      records_(backend_, std::move(kernel)),
      history_(device.make_buffer(sizeof(HistoryRecord))),
      sites_(records_.code().sites.begin(), records_.code().sites.end()) {}

void PtxChecks::provide(Picture& picture, bool may_be_written, bool is_result) {
    const auto resize = [&](instrument::Allocation& memory, u64 bytes) {
        if (memory.bytes() == bytes) return backend_.fill(memory.address(), 0, bytes);
        memory = {};
        if (!memory.grow(backend_, bytes))
            throw SystemError(
                "the device has no room for the checks' records; --no-check needs none");
    };
    const u64 texels = instrument::round_up(picture.size.area(), 32);
    resize(picture.marks, may_be_written ? texels : 0);
    resize(picture.written, is_result ? instrument::bitmap_bytes(texels * picture.texel_bytes) : 0);
    resize(picture.coverage, is_result ? sizeof(Coverage) : 0);
    if (is_result) backend_.write_value(picture.coverage.address(), Coverage());
}

void PtxChecks::prepare(const std::vector<WatchedView>& watched,
                        const std::vector<PointerTarget>& pointers, double limit_seconds) {
    watched_ = &watched;
    pointers_ = &pointers;
    limit_seconds_ = limit_seconds;
    has_dropped_rules_ = false;
    records_.reset();
    scans_.clear();
    pictures_.resize(watched.size() + pointers.size());
    auto picture = pictures_.begin();
    for (const WatchedView& view : watched) {
        picture->size = view.shape.stacked();
        picture->texel_bytes = view.shape.format->texel_bytes();
        provide(*picture++, view.may_be_written, view.is_result);
    }
    for (const PointerTarget& pointer : pointers) {
        picture->size = pointer.shape.stacked();
        picture->texel_bytes = static_cast<u32>(pointer.texel_bytes);
        provide(*picture++, pointer.may_be_written, pointer.is_result);
    }
}

instrument::Storage PtxChecks::storage_of(std::size_t index, const std::string& key,
                                          const std::optional<Watch>& watch,
                                          instrument::LaunchRequest& request) {
    const Picture& picture = pictures_[index];
    instrument::Storage storage{static_cast<u32>(index), 0, 0,
                                picture.size.area() * picture.texel_bytes};
    storage.coverage = picture.written.address();
    storage.marks = picture.marks.address();
    storage.texel_bytes = picture.texel_bytes;
    if (!request.is_trial && storage.marks != 0)
        request.cleared.push_back({storage.marks, storage.marks + picture.marks.bytes()});
    // If a kernel has both a pointer and a surface on the texture, it is the one that it may write.
    storage.is_watched = watch && watch->texture == key && storage.marks != 0;
    if (storage.is_watched)
        request.watched_offset =
            (u64{1} * watch->texel.y * picture.size.width + watch->texel.x) * picture.texel_bytes;
    return storage;
}

void PtxChecks::before_launch(const LaunchShape& shape, std::span<const std::string> arguments,
                              const HeldTextures& textures, const std::optional<Watch>& watch,
                              bool is_trial) {
    instrument::LaunchRequest request{shape, {arguments.begin(), arguments.end()}};
    request.unknown_ranges = [&] { return device_.memory_ranges(); };
    request.time_limit_seconds = limit_seconds_;
    request.stops_faults = true;
    request.is_trial = is_trial;
    if (is_trial) run_scans();
    request.scans = std::exchange(scans_, {});
    for (instrument::CoverageScan& scan : request.scans) scan.marks = 0;
    // A kept approval is a loss if its site now takes another handle. So that is risked only where
    // a GPU starts about all threads at once, and none could wait for a new one anyway.
    request.keeps_approvals =
        !device_.info().target.is_cpu() && shape.grid.volume() * shape.block.volume() <= 1 << 19;
    request.history = history_->address();
    if (watch) backend_.fill(request.history, 0, offsetof(HistoryRecord, writer_threads));
    if (watch && watch->traced_thread != no_thread) request.traced_thread = watch->traced_thread;
    const auto is_unsigned = [](const Format* format) {
        return format != nullptr && !format->layout.is_signed_integer();
    };
    for (u32 i = 0; i < watched_->size(); ++i) {
        const WatchedView& view = (*watched_)[i];
        for (int level = 0; view.first_entry == i && level < view.shape.levels; ++level) {
            request.storages.push_back(level == 0
                                           ? storage_of(i, view.key, watch, request)
                                           : instrument::Storage{i, static_cast<u32>(level), 0,
                                                                 view.shape.level(level).bytes()});
            request.storages.back().holds_unsigned = is_unsigned(view.shape.format);
        }
        Texture& texture = *textures.at(view.key).texture;
        instrument::ViewRecord record = instrument::view_record(
            view_resource(ResourceKind::texture, {}, view.shape, view.sampler).view,
            array_resource(view.key, view.shape));
        record.id = i;
        for (const bool is_surface : {false, true}) {
            if ((is_surface ? view.surfaces : view.textures).empty()) continue;
            record.levels = is_surface ? 1 : view.shape.levels;
            record.handle = is_surface ? texture.surface_handle(view.view)
                                       : texture.texture_handle(view.sampler, view.view);
            request.views.push_back({record, is_surface, static_cast<u32>(view.first_entry)});
        }
    }
    for (std::size_t index = watched_->size(); const PointerTarget& pointer : *pointers_) {
        instrument::Storage& storage =
            request.storages.emplace_back(storage_of(index++, pointer.key, watch, request));
        storage.address = pointer.address;
        storage.bytes = pointer.bytes;
        storage.holds_unsigned = is_unsigned(pointer.shape.format);
    }
    const instrument::DroppedRules dropped = session_.prepare(records_, request);
    has_dropped_rules_ = has_dropped_rules_ || !dropped.races.empty() || dropped.shared_memory;
}

void PtxChecks::after_launch() {
    for (const Picture& picture : pictures_) {
        if (picture.coverage.address() == 0) continue;
        scans_.push_back({picture.written.address(), picture.coverage.address(),
                          picture.marks.address(), picture.size.width, picture.size.height,
                          picture.texel_bytes});
    }
}

void PtxChecks::run_scans() {
    for (const instrument::CoverageScan& scan : std::exchange(scans_, {})) backend_.run_scan(scan);
}

u64 PtxChecks::marks_of(std::size_t storage) {
    run_scans();
    return pictures_[storage].marks.address();
}

std::unique_ptr<HistoryRecord> PtxChecks::read_history() {
    auto history = std::make_unique<HistoryRecord>();
    device_.read(history_->address(), bytes_of(*history));
    return history;
}

Coverage PtxChecks::read_coverage(std::size_t storage) {
    run_scans();
    // What an unknown instruction writes is not seen.
    const u64 address =
        records_.code().traits.has_unknown_writes ? 0 : pictures_[storage].coverage.address();
    return address != 0 ? backend_.read_value<Coverage>(address) : Coverage();
}

}  // namespace texscope
