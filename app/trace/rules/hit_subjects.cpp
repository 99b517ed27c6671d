#include "trace/rules/hit_subjects.h"

#include <fmt/format.h>

#include "trace/capture/describe.h"
#include "trace/texels/layout_guess.h"

namespace texscope::trace {
namespace {

void describe_rows(TexelLayout texel, Extent size, u64 pitch, HitSubject& subject) {
    subject.format = PictureLayout{texel}.shape().format;
    subject.size = size;
    subject.texel_bytes = texel.bytes();
    subject.row_bytes = size.width * texel.bytes();
    subject.pitch = pitch != 0 ? pitch : subject.row_bytes;
}

void describe_storage(const Capture& capture, const RecordedHit& hit, HitSubject& subject) {
    const ResourceIndex index = hit.first.storage;
    const RecordedResource& storage = capture.resources[index];
    subject.name = resource_name(capture, index);
    const View* const view =
        hit.first.view != hits::none ? &capture.resources[hit.first.view].view : nullptr;
    if (storage.kind == ResourceKind::array) {
        if (!storage.array.texel) return;
        describe_rows(texel_as_used(capture, index, *storage.array.texel),
                      storage.array.size_at(static_cast<int>(hit.first.level)), 0, subject);
        subject.geometry = geometry_of(storage.array);
        subject.levels = storage.array.levels;
        return;
    }
    subject.bytes = storage.memory.bytes;
    if (view != nullptr && view->memory) {
        describe_rows(view->memory->texel, view->memory->size, view->memory->pitch, subject);
        subject.geometry =
            view->memory->size.height == 0 ? Geometry::linear_memory : Geometry::plane;
        subject.first_byte = view->memory->offset;
        return;
    }
    const PictureLayout layout = guess_layout(capture, index, hit.call).layout;
    describe_rows(layout.texel,
                  {static_cast<u64>(layout.size.width), static_cast<u64>(layout.size.height),
                   layout.slices > 1 ? layout.slices : 0},
                  layout.pitch, subject);
    subject.first_byte = layout.offset;
    if (storage.memory.pitch == 0) return;
    subject.pitch = storage.memory.pitch;
    subject.row_bytes = storage.memory.row_bytes;
}

std::string fate_of(const Checker& checker, const RecordedHit& hit) {
    const Capture& capture = checker.capture;
    const RecordedResource* const object =
        hit.first.view != hits::none ? &capture.resources[hit.first.view] : nullptr;
    const auto at_end_of = [&](const RecordedResource& resource) {
        return resource.ended ? " at " + checker.call_text(*resource.ended) : "";
    };
    if (hit.check == hits::Check::destroyed_object)
        return "which was destroyed" + (object != nullptr ? at_end_of(*object) : "");
    const u32 index =
        object != nullptr ? object->view.target.value_or(hits::none) : hit.first.storage;
    if (index == hits::none) return "which is gone";
    const RecordedResource& texels = capture.resources[index];
    if (hit.check == hits::Check::freed_memory) return "which was freed" + at_end_of(texels);
    if (hit.check == hits::Check::freed_texels)
        return fmt::format("whose {} was freed{}", resource_name(capture, index),
                           at_end_of(texels));
    const MappedSpan* const span =
        texels.parent ? checker.span_before(*texels.parent, hit.call) : nullptr;
    return span != nullptr && span->unmap
               ? fmt::format("{} was unmapped at {}", resource_name(capture, *texels.parent),
                             checker.call_text(*span->unmap))
               : "it is not mapped";
}

}  // namespace

HitSubject subject_of(const Checker& checker, const RecordedHit& hit) {
    const Capture& capture = checker.capture;
    const CheckedCode& code = capture.checked_code[hit.code];
    const Site& site = code.sites[hit.site];
    HitSubject subject{site.variable.empty() ? "memory" : "'" + site.variable + "'"};
    if (site.argument) subject.argument_name = checker.argument_name(code.kernel, *site.argument);
    if (hit.first.storage != hits::none) describe_storage(capture, hit, subject);
    if (hit.first.view != hits::none) {
        subject.view_name = resource_name(capture, hit.first.view);
        subject.sampler = capture.resources[hit.first.view].view.sampler;
    }
    if (hit.check == hits::Check::stray_into_other && hit.first.detail[2] != hits::none)
        subject.other_name = resource_name(capture, hit.first.detail[2]);
    subject.fate = fate_of(checker, hit);
    return subject;
}

}  // namespace texscope::trace
