#include "pipeline/launch/records.h"

#include <fmt/format.h>

#include "pipeline/plan/plan_setup.h"

namespace texscope {
namespace {

using Kind = Parameter::Kind;

u64 address_of(const std::unique_ptr<Buffer>& buffer) { return buffer ? buffer->address() : 0; }

/// Whether the calls that name `handles` could be given this parameter. A name that is no
/// parameter's, as in a helper function, could be any.
bool could_be_given(const Parameter& parameter, const std::set<std::string>& handles,
                    const Signature& signature) {
    return std::any_of(handles.begin(), handles.end(), [&](const std::string& handle) {
        const auto is_named = [&](const Parameter& other) { return other.name == handle; };
        return is_named(parameter) ||
               std::none_of(signature.parameters.begin(), signature.parameters.end(), is_named);
    });
}

/// Rows are scanned four stamps at a time.
u32 own_pitch(Size size) { return divide_up(size.width, 4) * 4; }

FastPath fast_path_for(const WatchedView& watched, u64 own_writes) {
    const TexelLayout layout = watched.shape.format->layout;
    const Size size = watched.shape.size;
    const bool normalized = watched.sampler.normalized;
    FastPath known{0, pack_type(fetch_type_of(layout, watched.sampler.read_mode)),
                   seen_off_corner | (normalized ? 0U : seen_beyond_unit),
                   normalized ? far_coordinate(size.width) : HUGE_VALF,
                   normalized ? far_coordinate(size.height) : HUGE_VALF};
    for (const Numeric numeric : {Numeric::floating, Numeric::uint, Numeric::sint}) {
        for (const int channels : {1, 2, 4}) {
            const TexelLayout type{numeric, static_cast<u8>(channels),
                                   static_cast<u8>(layout.bytes() / channels)};
            if (type.channel_bytes > 0 && type.channel_bytes <= 8 && suits_storage(type, layout))
                known.surface_types |= type_bit(type);
        }
    }
    if (layout.numeric == Numeric::floating) {
        const bool halves = layout.channel_bytes == 2;
        known.exponents = halves ? 0x7c007c00U : 0x7f800000U;
        known.exponent_ones = halves ? 0x04000400U : 0x00800000U;
        known.carries = halves ? 0x80008000U : 0x80000000U;
    }
    known.own_writes = own_writes;
    known.own_pitch = own_pitch(size);
    return known;
}

/// These checks do not tell the axes apart.
u32 seen_from(u32 seen) {
    return ((seen & seen_off_corner) != 0 ? 7 * hits::seen_off_corner : 0U) |
           ((seen & seen_beyond_unit) != 0 ? hits::seen_beyond_unit : 0U) |
           ((seen & seen_off_half_grid) != 0 ? hits::seen_off_half_grid : 0U);
}

/// Also gives the site the type that the hit has recorded.
Hit hit_from(Check check, const Hits& recorded, const WatchedView* texture, Site& site) {
    using Common = hits::Check;
    constexpr Common counterparts[] = {Common::surface_misaligned,
                                       Common::surface_outside,
                                       Common::surface_type,
                                       Common::surface_dimension,
                                       Common::conflict,
                                       Common::same_value,
                                       Common::hazard,
                                       Common::fetch_type,
                                       Common::fetch_dimension,
                                       Common::corner,
                                       Common::far_coordinate,
                                       Common::unit_coordinate,
                                       Common::made_non_finite,
                                       Common::kept_non_finite,
                                       Common::assertion};
    const Occurrence& first = recorded.first;
    Hit hit{counterparts[static_cast<int>(check)], 0, recorded.count, 0, {first.thread}};
    if (texture == nullptr) return hit;
    const TexelLayout layout = texture->shape.format->layout;
    hit.first.storage = hit.first.view = first.texture;
    hit.first.offset = (i64{first.y} * texture->shape.size.width + first.x) * layout.bytes();
    if (check >= Check::conflict && check <= Check::hazard) {
        hit.first.other_thread = first.detail[0];
        hit.first.other_site = first.detail[1];
    } else if (check >= Check::made_non_finite) {
        std::ranges::copy(std::array{first.detail[0], first.detail[1], u32{layout.channel_bytes}},
                          hit.first.detail);
    } else {
        std::copy_n(first.detail + 1, 2, hit.first.detail);
        if (first.detail[0] == 0) return hit;
        site.type = unpack_type(first.detail[0]);
        site.is_type_exact = true;
        site.bytes = site.type->bytes();
    }
    return hit;
}

}  // namespace

std::vector<WatchedView> watched_views(const Setup& setup, const Plan& plan,
                                       const Signature& signature) {
    const Launch& launch = setup.launches[0];
    const bool has_room = launch.references.size() <= max_watched_textures;
    std::vector<WatchedView> watched;
    for (std::size_t i = 0; i < plan.bindings.size(); ++i) {
        const Parameter& parameter = signature.parameters[i];
        if (parameter.kind != Kind::texture && parameter.kind != Kind::surface) continue;
        const Resource& object = setup.resources[reference_of(launch, parameter)->resource];
        const Resource& array = setup.storage_of(object);
        const bool is_surface = object.kind == ResourceKind::surface;
        const auto is_on_array = [&](const WatchedView& other) { return other.key == array.name; };
        auto entry = std::find_if(watched.begin(), watched.end(), [&](const WatchedView& other) {
            const bool is_free = (is_surface ? other.surfaces : other.textures).empty();
            return is_on_array(other) &&
                   (is_free || (!has_room && (is_surface || other.sampler == object.view.sampler)));
        });
        if (entry == watched.end()) {
            WatchedView added{array.name, shape_of(array.array), object.view.sampler};
            added.view =
                static_cast<int>(std::count_if(watched.begin(), watched.end(), is_on_array));
            added.first_entry =
                std::find_if(watched.begin(), watched.end(), is_on_array) - watched.begin();
            entry = watched.insert(watched.end(), std::move(added));
        }
        (is_surface ? entry->surfaces : entry->textures).push_back(&parameter);
        if (!is_surface) entry->sampler = object.view.sampler;
        if (!is_surface) entry->has_own_sampler = plan.bindings[i].has_own_sampler;

        WatchedView& first = watched[entry->first_entry];
        const Role role = plan.bindings[i].role;
        const bool is_result = is_surface && (role == Role::output || role == Role::scratch);
        first.is_result = first.is_result || is_result;
        first.may_be_read = first.may_be_read || !is_surface ||
                            could_be_given(parameter, signature.usage.read_handles, signature);
        first.may_be_written =
            first.may_be_written || is_result || role == Role::inout ||
            (is_surface && could_be_given(parameter, signature.usage.written_handles, signature));
    }
    if (watched.size() > max_watched_textures) {
        throw UsageError(fmt::format("the kernel is bound to {} textures, and the limit is {}",
                                     watched.size(), max_watched_textures));
    }
    return watched;
}

Records::Records(Device& device, const Program& program)
    : device_(device),
      checked_(program.request.checked && !program.checked),
      prints_(std::any_of(program.sites.begin(), program.sites.end(),
                          [](const CallSite& site) { return site.function == "printf"; })),
      orders_threads_(program.signature.usage.barriers || program.signature.usage.warp_operations) {
    provide(sites_, program.sites.size() * sizeof(SiteRecord));
    provide(printed_, prints_ ? sizeof(PrintfRecord) : 0);
    provide(history_, program.request.checked ? sizeof(HistoryRecord) : 0);
    for (const CallSite& call : program.sites) {
        Site& site = source_sites_.emplace_back(Site{call.function});
        site.where = call.where;
        if (call.function.starts_with("tex"))
            site.kind = call.function.ends_with("gather") ? AccessKind::gather : AccessKind::fetch;
        if (call.function.starts_with("surf"))
            site.kind = call.function.ends_with("read") ? AccessKind::read : AccessKind::write;
    }
}

void Records::provide(std::unique_ptr<Buffer>& buffer, std::size_t bytes) {
    if (buffer && buffer->size() == bytes) return device_.fill(buffer->address(), 0, bytes);
    buffer.reset();
    if (bytes > 0) buffer = device_.make_buffer(bytes);
}

void Records::prepare(std::vector<WatchedView> watched, const LaunchShape& launch) {
    watched_ = std::move(watched);
    launches_ = 0;
    launch_ = launch;
    if (sites_) device_.fill(sites_->address(), 0, sites_->size());
    texels_.resize(watched_.size());
    if (!checked_) return;
    provide(block_epochs_, launch.grid.volume() * sizeof(u32));
    provide(tainted_, (launch.grid.volume() * launch.block.volume() / 32 + 1) * sizeof(u32));
    for (std::size_t i = 0; i < watched_.size(); ++i) {
        const std::size_t texels = watched_[i].may_be_written ? watched_[i].shape.size.area() : 0;
        const Size size = watched_[i].shape.size;
        const bool takes_own =
            watched_[i].is_result && !watched_[i].may_be_read && !orders_threads_;
        provide(texels_[i].own_writes,
                takes_own ? std::size_t{1} * own_pitch(size) * size.height * sizeof(u32) : 0);
        provide(texels_[i].has_writers, sizeof(u32));
        provide(texels_[i].writers, texels * sizeof(u64));
        provide(texels_[i].readers, watched_[i].may_be_read ? texels * sizeof(u64) : 0);
        provide(texels_[i].marks, (texels + 3) / 4 * 4);
        provide(texels_[i].coverage, sizeof(Coverage));
        Coverage empty;
        device_.write(texels_[i].coverage->address(), bytes_of(empty));
    }
}

LaunchState Records::before_launch(const HeldTextures& textures, const std::optional<Watch>& watch,
                                   bool is_trial) {
    LaunchState state{address_of(sites_),
                      address_of(printed_),
                      address_of(history_),
                      address_of(block_epochs_),
                      address_of(tainted_),
                      launches_,
                      is_trial ? 1U : 0U,
                      watch ? watch->traced_thread : no_thread,
                      -1,
                      -1,
                      -1,
                      static_cast<int>(watched_.size())};
    const auto clear = [&](const std::unique_ptr<Buffer>& buffer) {
        if (buffer && !is_trial) device_.fill(buffer->address(), 0, buffer->size());
    };
    clear(tainted_);
    if (watch && history_)
        device_.fill(history_->address(), 0, offsetof(HistoryRecord, writer_threads));
    for (int i = 0; i < state.texture_count; ++i) {
        const WatchedView& watched = watched_[i];
        Texture& texture = *textures.at(watched.key).texture;
        const TexelLayout layout = watched.shape.format->layout;
        const TexelRecords& texels = texels_[watched.first_entry];
        // No real handle is all ones, so a lookup cannot match one that was not made.
        state.textures[i] = {
            watched.textures.empty() ? ~u64{0}
                                     : texture.texture_handle(watched.sampler, watched.view),
            watched.surfaces.empty() ? ~u64{0} : texture.surface_handle(watched.view),
            static_cast<int>(watched.first_entry),
            watched.shape.size.width,
            watched.shape.size.height,
            layout,
            watched.sampler,
            pack_type(fetch_type_of(layout, watched.sampler.read_mode)),
            address_of(texels.writers),
            address_of(texels.readers),
            address_of(texels.marks),
            address_of(texels.has_writers)};
        // When reads are recorded too, no access can take the fast path.
        if (!texels.readers)
            state.textures[i].fast_path =
                fast_path_for(watched, is_trial ? 0 : address_of(texels.own_writes));
        if (watched.view > 0) continue;
        clear(texels.readers);
        clear(texels.marks);
        if (!watch || watch->texture != watched.key) continue;
        state.watched_texture = i;
        state.watched_x = watch->texel.x;
        state.watched_y = watch->texel.y;
    }
    return state;
}

void Records::after_launch(const LaunchState& state) {
    ++launches_;
    for (std::size_t i = 0; i < watched_.size(); ++i) {
        const TexelRecords& texels = texels_[i];
        if (!texels.writers) continue;
        if (watched_[i].is_result) {
            device_.scan_coverage(
                {state.textures[i], static_cast<int>(i), texels.coverage->address(), state.sites,
                 launch_.grid.x, launch_.block.x, launch_.block.y,
                 static_cast<u32>(sites_ ? sites_->size() / sizeof(SiteRecord) : 0)});
        } else {
            device_.fill(texels.writers->address(), 0, texels.writers->size());
        }
    }
}

std::vector<Hit> Records::read_hits() {
    std::vector<SiteRecord> records(source_sites_.size());
    if (sites_) device_.read(sites_->address(), bytes_of(records));
    std::vector<Hit> hits;
    for (u32 site = 0; site < records.size(); ++site) {
        const auto hits_of = [&](Check check) -> const Hits& {
            return records[site].hits[static_cast<int>(check)];
        };
        for (int number = 0; number < static_cast<int>(Check::count); ++number) {
            const auto check = static_cast<Check>(number);
            const auto texture = static_cast<std::size_t>(hits_of(check).first.texture);
            // A faulty kernel can overwrite these records, so their indices are checked.
            if (hits_of(check).count == 0 ||
                (check != Check::assertion && texture >= watched_.size()) ||
                (check == Check::same_value && hits_of(Check::conflict).count > 0))
                continue;
            Hit& hit = hits.emplace_back(hit_from(
                check, hits_of(check), check == Check::assertion ? nullptr : &watched_[texture],
                source_sites_[site]));
            hit.site = site;
            hit.seen = seen_from(records[site].seen);
        }
    }
    return hits;
}

Coverage Records::read_coverage(std::size_t texture) {
    Coverage coverage;
    if (texels_[texture].coverage)
        device_.read(texels_[texture].coverage->address(), bytes_of(coverage));
    return coverage;
}

std::unique_ptr<HistoryRecord> Records::read_history() {
    auto history = std::make_unique<HistoryRecord>();
    device_.read(history_->address(), bytes_of(*history));
    return history;
}

std::pair<std::vector<PrintfCall>, u64> Records::take_printed() {
    u64 count = 0;
    if (prints_) device_.read(printed_->address(), bytes_of(count));
    if (count == 0) return {};
    std::vector<PrintfCall> calls(std::min<u64>(count, printf_capacity));
    device_.read(printed_->address() + offsetof(PrintfRecord, calls), bytes_of(calls));
    device_.fill(printed_->address(), 0, sizeof count);
    return {calls, count - calls.size()};
}

u64 Records::marks_of(const std::string& key) const {
    for (std::size_t i = 0; i < watched_.size(); ++i) {
        if (watched_[i].key == key) return address_of(texels_[i].marks);
    }
    return 0;
}

}  // namespace texscope
