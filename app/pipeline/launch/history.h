// Who wrote a texel in the last step, and what that thread read.
#pragma once

#include "pipeline/inspect/probe.h"
#include "pipeline/launch/check_findings.h"

namespace texscope {

struct HistoryAccess {
    AccessKind kind;
    CallSite site;
    std::string texture;  // its key
    std::string parameter;
    const Format* format;
    /// As the call had them: for a surface, bytes and rows. For a pointer, the texel.
    Coordinates at;
    TexelLayout type;
    Words value;
    /// For a surface, the texels that it covers.
    std::vector<Tap> taps;
    /// For a pointer: the index, in units of the access.
    u64 index = 0;

    bool writes() const { return kind == AccessKind::write || kind >= AccessKind::store; }
    bool is_fetch() const { return kind <= AccessKind::gather; }
};

struct TexelWriter {
    ThreadPlace thread;
    SourceLine where;
};

struct TexelHistory {
    Point texel;  // in Shape::stacked
    /// Why there is no history, if there is none.
    std::string unavailable;
    std::vector<TexelWriter> writers;  // the lowest thread first; empty if none wrote it
    u32 write_count = 0;
    std::vector<HistoryAccess> accesses;  // of the first writer, in order
    u32 access_count = 0;
    /// Whether the launch changed what it read, so that the taps show values from after it.
    bool taps_are_newer = false;
};

/// no_thread if nothing wrote the texel.
u32 lowest_writer(const HistoryRecord& record);
TexelHistory read_history(const CheckContext& context, const HistoryRecord& record, Point texel,
                          const HeldTextures& textures);

/// `tex2D<float>(in, 1.5, 2.5)`, or `in[37]`.
std::string call_text(const HistoryAccess& access);

}  // namespace texscope
