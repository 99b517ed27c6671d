#include "pipeline/launch/history.h"

#include <fmt/format.h>

namespace texscope {
namespace {

Tap whole_tap(TexelReader& texels, const TexelPlace& place) {
    return {place, {place.x, place.y}, 256, texels.stored_at(place), texels.shape().depth > 1};
}

std::vector<Tap> covered_texels(TexelReader& texels, const TracedAccess& traced) {
    const int texel_bytes = texels.shape().format->texel_bytes();
    const auto x = static_cast<int>(traced.x);
    std::vector<Tap> taps;
    for (TexelPlace at{x / texel_bytes, static_cast<int>(traced.y),
                       static_cast<int>(traced.z | traced.layer)};
         at.x * texel_bytes < x + unpack_type(traced.type).bytes(); ++at.x) {
        if (texels.shape().contains(at)) taps.push_back(whole_tap(texels, at));
    }
    return taps;
}

HistoryAccess pointer_access(const CheckContext& context, const TracedAccess& traced,
                             const PointerTarget& pointer, const HeldTextures& textures) {
    const Site& site = context.sites[traced.site];
    const Parameter* const own = parameter_at(context, site);
    const Format& format =
        pointer.shape.format != nullptr ? *pointer.shape.format : format_named("r32ui");
    const u64 offset = u64{traced.y} << 32 | traced.x;
    HistoryAccess access{traced.kind,
                         {site.where, site.function},
                         pointer.key,
                         (own != nullptr ? own : pointer.parameter)->name,
                         &format};
    const u32 channel_bytes =
        std::clamp<u32>(format.layout.channel_bytes, std::max(site.bytes / 4, 1U), site.bytes);
    const bool is_own_type = channel_bytes == format.layout.channel_bytes;
    const Numeric numeric =
        is_own_type ? fetch_type_of(format.layout, ReadMode::element).numeric : Numeric::uint;
    access.type = {numeric, static_cast<u8>(site.bytes / channel_bytes),
                   static_cast<u8>(channel_bytes)};
    access.value = load_texel(access.type, traced.value);
    access.index = offset / site.bytes;
    if (pointer.key.empty()) return access;
    const Size size = pointer.shape.size;
    const Point texel = point_at(static_cast<i64>(offset / pointer.texel_bytes), size.width);
    const TexelPlace place{texel.x, texel.y % size.height, texel.y / size.height};
    access.at = {static_cast<float>(place.x), static_cast<float>(place.y),
                 static_cast<float>(place.z)};
    TexelReader texels(*textures.at(pointer.key).texture);
    access.taps.push_back(whole_tap(texels, place));
    return access;
}

}  // namespace

u32 lowest_writer(const HistoryRecord& record) {
    const u32* const end =
        record.writer_threads + std::min<u32>(record.writer_count, history_writers);
    return record.writer_count == 0 ? no_thread : *std::min_element(record.writer_threads, end);
}

TexelHistory read_history(const CheckContext& context, const HistoryRecord& record, Point texel,
                          const HeldTextures& textures) {
    const std::span<const Site> sites = context.sites;
    TexelHistory history{texel, {}, {}, record.writer_count, {}, record.access_count};
    std::multimap<u32, u32> sites_by_thread;
    for (u32 i = 0; i < std::min<u32>(record.writer_count, history_writers); ++i)
        sites_by_thread.emplace(record.writer_threads[i], record.writer_sites[i]);
    for (const auto& [thread, site] : sites_by_thread) {
        if (site < sites.size())
            history.writers.push_back(
                {thread_place(thread, context.plan.launch), sites[site].where});
    }

    std::vector<TexelReader> readers;
    for (const WatchedView& watched : context.watched)
        readers.emplace_back(*textures.at(watched.key).texture);
    for (u32 i = 0; i < std::min<u32>(record.access_count, history_accesses); ++i) {
        const TracedAccess& traced = record.accesses[i];
        const TexelLayout type = unpack_type(traced.type);
        if (const std::size_t pointer = traced.texture - readers.size();
            traced.kind >= AccessKind::load) {
            if (traced.site >= sites.size() || pointer >= context.pointers.size()) continue;
            history.accesses.push_back(
                pointer_access(context, traced, context.pointers[pointer], textures));
            history.taps_are_newer =
                history.taps_are_newer ||
                (traced.kind == AccessKind::load && context.pointers[pointer].may_be_written);
            continue;
        }
        // A faulty kernel can overwrite these records, so their indices are checked.
        if (traced.site >= sites.size() ||
            static_cast<std::size_t>(traced.texture) >= readers.size() || type.bytes() > 16 ||
            type.bytes() == 0 || type.channels > 4)
            continue;
        const WatchedView& watched = context.watched[traced.texture];
        const bool is_fetch = traced.kind == AccessKind::fetch || traced.kind == AccessKind::gather;
        const std::vector<const Parameter*>& given = is_fetch ? watched.textures : watched.surfaces;
        if (given.empty()) continue;
        HistoryAccess access{traced.kind,
                             {sites[traced.site].where, sites[traced.site].function},
                             watched.key,
                             given[0]->name,
                             watched.shape.format,
                             {},
                             type};
        if (type.channel_bytes == 8)
            access.type = {Numeric::uint, static_cast<u8>(2 * type.channels), 4};
        access.value = load_texel(access.type, traced.value);
        if (is_fetch) {
            access.at = {bits_as<float>(traced.x), bits_as<float>(traced.y),
                         bits_as<float>(traced.z), static_cast<int>(traced.layer), traced.level};
            if (contains(access.site.function, "1Dfetch"))
                access.at = {.layer = static_cast<int>(traced.x)};
            if (!std::isnan(traced.level) || watched.shape.levels == 1)
                access.taps = taps_of(readers[traced.texture], watched.sampler, access.at,
                                      traced.kind == AccessKind::gather);
        } else {
            access.at = {static_cast<float>(traced.x), static_cast<float>(traced.y),
                         static_cast<float>(traced.z), static_cast<int>(traced.layer)};
            access.taps = covered_texels(readers[traced.texture], traced);
        }
        history.taps_are_newer = history.taps_are_newer || (traced.kind != AccessKind::write &&
                                                            watched.key == context.plan.writes);
        history.accesses.push_back(std::move(access));
    }
    return history;
}

std::string call_text(const HistoryAccess& access) {
    if (access.kind >= AccessKind::load)
        return fmt::format("{}[{}]", access.parameter, access.index);
    return fmt::format(
        "{}<{}>({}, {})", access.site.function,
        cuda_type_name(access.type.numeric, access.type.channels, access.type.channel_bytes),
        access.parameter, fetch_arguments_text(access.site.function, access.at));
}

}  // namespace texscope
