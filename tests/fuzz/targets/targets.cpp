#include "fuzz/targets/targets.h"

#include <cstring>

#include "compile/front_end.h"
#include "device/cpu/flow/registers.h"
#include "io/dds.h"
#include "io/ktx2.h"
#include "io/npy.h"
#include "io/raw.h"
#include "pipeline/plan/plan.h"
#include "pipeline/workspace/workspace.h"
#include "platform/files.h"
#include "ptx/data_layout.h"
#include "ptx/extract.h"
#include "ptx/image.h"
#include "replay/replay.h"
#include "trace/capture/arguments.h"
#include "trace/capture/describe.h"
#include "trace/capture/interop_frames.h"
#include "trace/capture/reader.h"
#include "trace/rules/rules.h"
#include "trace/texels/layout_guess.h"
#include "trace/texels/marked_texels.h"
#include "trace/texels/moments.h"

namespace texscope {
namespace {

void require(bool holds, const char* what) {
    if (!holds) throw std::logic_error(what);
}

bool read_source(std::string_view input) {
    Compilation result;
    result.source_text = input;
    bool has_kernel = false;
    read_kernel({"# 1 \"warp.cu\"\n" + result.source_text}, result,
                [&](const EmitInput& kernel, const auto& /*program*/) {
                    for (const Compiler compiler : {Compiler::clang, Compiler::nvrtc})
                        emit_unit(kernel, compiler);
                    has_kernel = true;
                });
    require(has_kernel || has_error(result.findings), "a source was refused without a finding");
    return has_kernel;
}

void read_array(std::string_view input) {
    read_npy_numbers(input);
    const Image image = read_npy(input).image;
    const std::string texels(image.bytes().begin(), image.bytes().end());
    // Layers come back as slices.
    require(std::ranges::equal(read_npy(npy_header(image.shape()) + texels).image.bytes(),
                               image.bytes()),
            "a saved array came back changed");
}

/// The layout comes first, as five 32-bit words.
void read_dump(std::string_view input) {
    std::array<u32, 5> words{};
    input.remove_prefix(input.copy(reinterpret_cast<char*>(words.data()), sizeof words));
    const auto given = [](u32 word) {
        return word == 0 ? std::nullopt : std::optional<std::size_t>(word - 1);
    };
    const RawLayout layout{{&all_formats()[words[0] % all_formats().size()],
                            {static_cast<int>(words[1]), static_cast<int>(words[2])}},
                           given(words[3]),
                           given(words[4])};
    const Image image = read_raw(input, layout).image;
    require(std::memcmp(image.bytes().data(), &input[layout.offset.value_or(0)],
                        layout.shape.row_bytes()) == 0,
            "the first row is not the file's");
}

void read_workspace(std::string_view input) {
    Log log;
    const Settings settings = parse_workspace(std::string(input), "fuzz.texscope", log).settings;
    Settings again;
    apply_settings_json(again, settings_json(settings));
    require(settings_json(again) == settings_json(settings), "saved settings came back changed");
    make_plans(settings, {}, std::vector<const Signature*>(settings.passes.size()));
}

/// All that the report and the window ask about one call.
void describe_call(const trace::Capture& capture, trace::CallIndex call,
                   const std::vector<Finding>& findings) {
    trace::call_title(capture, call);
    trace::call_summary(capture, call);
    trace::place_text(capture, call);
    for (const ResourceIndex resource : trace::pictures_of(capture, call)) {
        trace::moment_of(capture, resource, 0, call);
        trace::textures_on(capture, resource, call);
        const auto layout = trace::layout_of(capture, resource, 0, call, {});
        if (!layout) continue;
        layout->shape();
        for (const Finding& finding : findings)
            trace::marked_texels(capture, finding, {call, resource, 0, 0, *layout});
    }
    if (!capture.calls[call].launch) return;
    trace::arguments_of(capture, call);
    if (why_no_replay(capture, call).empty()) plan_replay(capture, call, {});
}

void read_events(std::string_view input) {
    static const TemporaryFolder folder(std::filesystem::temp_directory_path());
    write_file_atomically(folder.path() / "events.jsonl", {input}, Durability::quick);
    const trace::Capture capture = trace::read_capture(folder.path());
    const std::vector<Finding> findings = trace::check_capture(capture);
    for (const Finding& finding : findings)
        require(finding.call < capture.calls.size(), "a finding names no call");
    if (!capture.calls.empty()) trace::opening_call(capture, findings);
    trace::count_damaged_snapshots(capture);
    for (ResourceIndex resource = 0; resource < capture.resources.size(); ++resource) {
        trace::resource_summary(capture, resource);
        trace::settings_of(capture, resource);
    }
    for (trace::CallIndex call = 0; call < capture.calls.size(); ++call)
        describe_call(capture, call, findings);
    for (const trace::CallIndex start : trace::interop_frame_starts(capture))
        trace::interop_frame(capture, start);
}

/// All that happens to PTX before LLVM sees it. Inline assembly can hold anything.
void prepare_kernel(const ptx::Module& module, const std::string& name) {
    const std::string checked =
        instrument::instrument_kernel(module, name,
                                      {.records_history = true, .declares_bodies = false})
            .ptx;
    const ptx::Module fused = instrument::with_explicit_fma(ptx::read_module(checked));
    ptx::lay_out_data(fused);
    for (const ptx::Function& function : fused.functions) {
        if (!function.is_defined) continue;
        cpu::FlowGraph graph = cpu::build_flow_graph(cpu::lower(fused, function));
        cpu::order_blocks(graph);
        cpu::plan_registers(graph, [](const cpu::Step& step) { return step.instruction.is("ld"); });
    }
}

void read_ptx(std::string_view input) {
    for (const ptx::PackedPtx& packed : ptx::find_ptx(input)) {
        const ptx::Module module = ptx::read_module(packed.unpack());
        ptx::write_module(module);
        for (const ptx::Function& function : module.functions)
            require(ptx::extract(module, {function.name}).function(function.name) != nullptr,
                    "a function was lost");
        for (const ptx::Function& function : module.functions) {
            if (function.is_kernel) prepare_kernel(module, function.name);
        }
    }
}

}  // namespace

bool run_fuzz_target(FuzzTarget target, std::string_view input) {
    try {
        switch (target) {
            case FuzzTarget::signature: return read_source(input);
            case FuzzTarget::npy: read_array(input); break;
            case FuzzTarget::raw: read_dump(input); break;
            case FuzzTarget::texture:
                input.starts_with("DDS") ? read_dds(input) : read_ktx2(input);
                break;
            case FuzzTarget::workspace: read_workspace(input); break;
            case FuzzTarget::capture: read_events(input); break;
            case FuzzTarget::ptx: read_ptx(input); break;
        }
        return true;
    } catch (const Error& error) {
        require(*error.what() != '\0', "a refusal gives no reason");
        return false;
    }
}

}  // namespace texscope
