// The in-memory record of what a traced program did; docs/captures.md describes the disk format.
// All text comes from the traced program and is untrusted; all indices are valid.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>

#include "core/finding.h"
#include "model/launch.h"
#include "model/site.h"
#include "trace/capture/operation.h"
#include "trace/capture/resource.h"

namespace texscope::trace {

/// A place in the traced program. Without debug information, only the module is known.
struct Place {
    SourceLine line;
    std::string function;
    std::string gl_function;        // the GL function that the line calls, if any
    bool gives_gl_storage = false;  // gl_function allocates storage, like glTexImage2D
    std::string module;             // the module's file name, such as "libfoo.so"
    std::string copy;  // the file's copy in the capture, see sources.h; empty if there is none
};

/// A file of which the capture holds only the device code, and a few lines around each call.
struct PartialSource {
    std::string file;    // the original path
    std::string digest;  // the SHA-256 of all its text
    std::map<int, std::string> lines_around_calls;
};
/// Keyed by Place::copy. A file that is not listed was copied whole.
using SourceFiles = std::map<std::string, PartialSource>;

struct KernelParameter {
    std::string type;           // from the symbol, so without typedefs; empty for extern "C"
    std::string declared_type;  // this and `name` come from the source, if it was found
    std::string name;
};

struct Kernel {
    std::string symbol;
    std::string name;  // demangled, with namespaces and template arguments but no parameters
    std::vector<KernelParameter> parameters;
    Place place;
};

/// An argument whose value equals an object's handle. Handles are small numbers, so the match may
/// be a coincidence: see arguments.h.
struct HandleMatch {
    u32 argument;
    ResourceIndex object;
};

/// A `__constant__` or `__device__` variable at the start of a launch.
struct RecordedVariable {
    std::string symbol;
    /// A small one has its bytes, and a large one the hash of a file. It may have neither.
    std::string bytes;
    std::string hash;
    /// A texture or surface reference, whose bytes are the handle of the object that stood for it.
    bool is_reference = false;
};

/// `references` holds the pointer arguments. For a graph launch, the kernel is named "graph".
struct RecordedLaunch : Launch {
    u64 number = 0;  // from 1, as --launches counts
    bool is_graph = false;
    bool is_cooperative = false;
    /// It did not run itself: it was captured into a graph, or is a graph whose nodes follow as
    /// calls.
    bool is_deferred = false;
    /// In Capture::checked_code, if it ran with checks.
    std::optional<u32> code;
    std::vector<RecordedVariable> variables;
    std::vector<HandleMatch> handles;
};

struct CopyEnd {
    std::optional<ResourceIndex> resource;  // nothing for host memory
    int level = 0;
    u64 x_bytes = 0;
    u64 pitch = 0;
};

/// A copy, or a fill, which has no source.
struct Copy {
    CopyEnd to;
    CopyEnd from;
    u64 row_bytes = 0;
    u64 rows = 1;
    u64 slices = 1;
};

/// The calling thread's GL context.
struct GlContextInfo {
    bool current = false;
    std::string vendor;
    std::string renderer;
    std::optional<std::vector<int>> devices;  // the CUDA devices that GL runs on
    int device = -1;                          // the CUDA device that the call targeted
};

struct StaleRegistration {
    ResourceIndex registration;
    GlObject now;
};

/// Kept apart from the Call, as few calls have any.
struct CallDetails {
    std::string error;  // the result's name
    std::string driver_log;
    /// GL's error message, if this entry is a failed GL call rather than a CUDA call.
    std::string gl_error;
    bool is_gl_invalid_operation = false;
    /// Why the call's GPU work, or its effect on texels, was not observed.
    std::string unobserved;
    /// The sticky error that the call's GPU work caused, and that error's name.
    int fault = 0;
    std::string fault_name;
    /// The launch of the graph that this call is a node of.
    std::optional<CallIndex> node_of;
    std::optional<GlContextInfo> gl;
    std::optional<RecordedResource> refused;
    std::vector<StaleRegistration> stale;
    std::optional<ImportMapping> mapping;
    /// The imported semaphores that the call waits for, and that it signals.
    std::vector<ResourceIndex> waits;
    std::vector<ResourceIndex> signals;
    /// It waits for a value that nothing has been told to signal yet.
    bool waits_ahead = false;
    /// Since the last Vulkan call, a query has told the host that CUDA's work has ended.
    bool follows_poll = false;
};

struct Call {
    /// For display only; rules use `operation`.
    std::string name;
    Operation operation = Operation::other;
    CallKind kind = CallKind::other;
    int result = 0;
    u32 process = 0;  // in Capture::processes
    u32 thread = 0;   // from 1, in order of appearance
    double start_seconds = 0;
    double seconds = 0;
    std::optional<u32> place;  // in Capture::places
    /// Lines of "name=value", in the order of the call's parameters.
    std::string arguments;
    /// The driver calls that did a runtime call's work, separated by spaces.
    std::string driver_calls;
    /// The resources that the call created, referred to or destroyed.
    std::vector<ResourceIndex> resources;
    /// The arrays and memory whose texels it changed.
    std::vector<ResourceIndex> changed;
    /// Whether snapshots were taken around it, so that `changed` is complete.
    bool observed = false;
    /// Whether its kernels ran to their end with checks in them.
    bool checked = false;
    std::unique_ptr<RecordedLaunch> launch;
    std::unique_ptr<Copy> copy;
    std::unique_ptr<CallDetails> optional_details;

    bool launches_kernel() const { return launch && !launch->is_graph; }
    const CallDetails& details() const {
        static const CallDetails none;
        return optional_details ? *optional_details : none;
    }
};

/// A kernel as it was checked.
struct CheckedCode {
    u32 kernel = 0;
    std::string ptx;  // the hash of its module's PTX; empty if the capture has none
    bool has_lines = false;

    /// Only those that a hit refers to, and for each its hits::Seen over all launches.
    std::vector<Site> sites;
    std::vector<u32> seen;
};

/// The ids of storage and views in it are indices of resources, or hits::none.
struct RecordedHit : Hit {
    CallIndex call = 0;
    u32 code = 0;

    LaunchShape shape;
    /// Only a mistake's first launches have these.
    std::vector<MarkedRun> texels;
};

struct UncheckedKernel {
    u32 kernel = 0;
    CallIndex call = 0;
    std::string why;
    std::string remedy;
    bool is_partly_checked = false;
};

struct TracedDevice {
    int index = 0;
    std::string name;
    int architecture = 0;
};

struct Process {
    i64 id = 0;
    std::string program;
    int driver_version = 0;
    std::vector<TracedDevice> devices;
};

struct Ending {
    int status = 0;
    int signal = 0;  // if one ended the program
};

/// Reading only appends to a Capture, so indices stay valid, but C++ references into it do not.
struct Capture {
    std::filesystem::path folder;
    std::vector<std::string> command;
    std::string date;
    bool calls_only = false;
    bool checks_kernels = false;
    /// The first call after which there was no room for snapshots.
    std::optional<CallIndex> budget_reached;
    /// The hashes of the snapshots whose files were deleted to stay within the budget.
    std::set<std::string> thinned;
    /// Nothing while the program runs, or if the tracer itself was killed.
    std::optional<Ending> ending;
    /// Limits that the recording met, and damage that reading found.
    std::vector<std::string> notes;
    /// Why a process could not be traced at all.
    std::string failure;
    std::string gl_renderer;

    std::vector<Process> processes;
    std::vector<Call> calls;
    std::vector<RecordedResource> resources;
    std::vector<Kernel> kernels;
    std::vector<Place> places;
    SourceFiles sources;
    /// By the original path: the copies of the files that checked kernels have lines in.
    std::map<std::string, std::string> kernel_files;
    std::vector<CheckedCode> checked_code;
    std::vector<RecordedHit> hits;
    std::vector<UncheckedKernel> unchecked;
    u64 launches = 0;
    u64 snapshots = 0;
    u32 threads = 0;
};

}  // namespace texscope::trace
