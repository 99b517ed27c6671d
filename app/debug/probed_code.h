// A kernel with probes in it, which tell the debugger where a thread is and what it holds.
#pragma once

#include "compile/compile.h"
#include "core/accesses.h"
#include "debug/symbols/debug_info.h"
#include "pipeline/launch/launch_copy.h"

namespace texscope::debug {

/// A place in the code that a thread reports when it gets there.
struct CodePoint {
    enum class Kind : u8 { line, enter, leave };

    Kind kind = Kind::line;
    bool is_loop_head = false;
    u32 scope = 0;
    /// Among ProbedCode::lines; `none` unless it is of the kind `line`.
    u32 line = none;
};

/// Some bytes of a variable, which a register gives.
struct Slot {
    u32 variable = 0, offset = 0, bytes = 0;
};

struct ImageSite {
    std::string function;
    AccessKind kind = AccessKind::fetch;
    Geometry geometry = Geometry::plane;
    /// Of the words that it gives or takes.
    TexelLayout type{};
};

struct ProbedCode {
    enum class Origin { source, recorded_debug_ptx, ptx_listing };

    Origin origin = Origin::source;
    DebugInfo info;
    std::vector<CodePoint> points;
    std::vector<SourceLine> lines;
    std::vector<Slot> slots;
    /// The symbols whose addresses are reported, and whether each is a function's own.
    std::vector<std::pair<std::string, bool>> regions;
    std::vector<ImageSite> sites;
    /// By their numbers in the module.
    std::map<int, std::string> files;
    /// The text of each file that has lines.
    std::map<std::string, std::string> sources;
    std::shared_ptr<const Program> program;
    std::vector<std::string> notes;

    u32 region_of(const Variable& variable) const;
};

/// Fills in the points, lines, slots, regions and sites, from `code.info`. With `fuses`, products
/// and sums become one instruction where an optimised build would make them so.
void add_probes(ptx::Module& module, bool fuses, ProbedCode& code);

/// From debug PTX, else from the source, else as a listing of the PTX. Throws Error.
ProbedCode build_probed_code(const LaunchCopy& launch, const std::stop_token& stop);

}  // namespace texscope::debug

template <>
struct texscope::Names<texscope::debug::ProbedCode::Origin> {
    static constexpr std::string_view what = "origin";
    static constexpr std::array<std::string_view, 3> names{"source", "debug-ptx", "ptx"};
};
