// Rules about copies that leave texels out.
#include <fmt/format.h>

#include <set>

#include "trace/capture/describe.h"
#include "trace/rules/checker.h"

namespace texscope::trace {
namespace {

/// The rows that a texture sees in an array, or in the memory behind a texture object.
struct Rows {
    TexelLayout texel;
    Extent size;
};

std::optional<Rows> rows_of(const Capture& capture, ResourceIndex index, int level) {
    const RecordedResource& resource = capture.resources[index];
    if (resource.array.texel) return Rows{*resource.array.texel, resource.array.size_at(level)};
    for (const ResourceIndex object : resource.objects) {
        if (const std::optional<MemoryView>& view = capture.resources[object].view.memory)
            return Rows{view->texel, view->size};
    }
    return std::nullopt;
}

void check_row_widths(Checker& checker) {
    const Capture& capture = checker.capture;
    // A resource that is also copied at a nonzero x offset is tiled, so narrow copies are intended.
    std::set<ResourceIndex> tiled;
    for (const Call& call : capture.calls) {
        for (const CopyEnd* end :
             {call.copy ? &call.copy->to : nullptr, call.copy ? &call.copy->from : nullptr}) {
            if (end != nullptr && end->resource && end->x_bytes > 0) tiled.insert(*end->resource);
        }
    }
    for (CallIndex index = 0; index < capture.calls.size(); ++index) {
        const Call& call = capture.calls[index];
        if (!call.copy || call.result != 0) continue;
        const Copy& copy = *call.copy;
        for (const CopyEnd& end : {copy.to, copy.from}) {
            if (!end.resource || tiled.contains(*end.resource)) continue;
            const std::optional<Rows> rows = rows_of(capture, *end.resource, end.level);
            if (!rows || rows->texel.bytes() == 1 || copy.row_bytes != rows->size.width ||
                copy.rows != std::max<u64>(rows->size.height, 1))
                continue;
            checker.raise(Rule::copy_partial_rows, index, end.resource, [&] {
                return Finding(
                    Rule::copy_partial_rows,
                    fmt::format("{} copies {} of each row of {}, whose rows have {} and {}",
                                call.name, count_of(copy.row_bytes, "byte"),
                                checker.described(*end.resource),
                                count_of(rows->size.width, "texel"),
                                count_of(rows->size.width * rows->texel.bytes(), "byte")),
                    fmt::format("a copy's width counts bytes: write width * {}",
                                rows->texel.bytes()));
            });
            break;
        }
    }
}

/// Reports a partly filled array. It is only a note, since that is normal for an atlas.
void check_filled(Checker& checker, const HandleUse& use) {
    const Capture& capture = checker.capture;
    const ResourceIndex index = *capture.resources[*use.object].view.target;
    const RecordedResource& array = capture.resources[index];
    if (!array.array.texel || array.parent || array.array.surface) return;
    const Extent size = array.array.size;
    const u64 texels = size.texels();
    u64 filled = 0;
    for (const CallIndex call : array.life) {
        const Copy* copy = capture.calls[call].copy.get();
        if (call > use.call) break;
        if (copy == nullptr || copy->to.resource != index || capture.calls[call].result != 0)
            continue;
        // A copy that wraps across rows may be split into pieces, of which only one is recorded.
        if (capture.calls[call].operation == Operation::copy_across_rows ||
            copy->row_bytes == size.width)
            return;
        filled += copy->row_bytes / array.array.texel->bytes() * copy->rows * copy->slices;
    }
    if (filled == 0 || filled >= texels) return;
    checker.raise(Rule::texels_unwritten, use.call, index, [&] {
        Finding finding(
            Rule::texels_unwritten,
            fmt::format("{} can fetch all of {}, and copies have filled only {} of its {}",
                        call_title(capture, use.call), checker.described(index),
                        with_commas(filled), count_of(texels, "texel")),
            "copy as many rows as the array has; the rest holds whatever was there");
        finding.severity = Severity::note;
        return finding;
    });
}

}  // namespace

void check_copies(Checker& checker) {
    check_row_widths(checker);
    std::set<ResourceIndex> fetched;
    for (const HandleUse& use : checker.handle_uses) {
        // A checked kernel tells whether it fetches texels that were not filled.
        if (!use.object || checker.capture.calls[use.call].checked) continue;
        const RecordedResource& object = checker.capture.resources[*use.object];
        if (object.kind == ResourceKind::texture && object.view.target &&
            fetched.insert(*object.view.target).second)
            check_filled(checker, use);
    }
}

}  // namespace texscope::trace
