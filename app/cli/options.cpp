#include "cli/options.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "build_config.h"
#include "cli/option_values.h"
#include "cli/scene.h"
#include "cli/trace_options.h"
#include "compile/builtins.h"
#include "core/image/patterns.h"
#include "platform/files.h"
#include "trace/recording/program_build.h"

namespace texscope {
namespace {

CLI::Option* add_text(CLI::App& app, const std::string& name, const std::string& value_name,
                      const std::string& help,
                      const std::function<void(const std::string&)>& take) {
    return app
        .add_option(
            name,
            [take](const CLI::results_t& values) {
                for (const std::string& value : values) take(value);
                return true;
            },
            help)
        ->type_name(value_name)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

template <class Text>
CLI::Option* add_into(CLI::App& app, const std::string& name, const std::string& value_name,
                      const std::string& help, Text& into) {
    return add_text(app, name, value_name, help, [&into](const std::string& value) {
        if constexpr (std::is_same_v<Text, std::vector<std::string>>) {
            into.push_back(value);
        } else {
            into = value;
        }
    });
}

void add_setting(CLI::App& app, SceneOptions& scene, const std::string& group,
                 const std::string& name, const std::string& value_name, const std::string& help) {
    add_text(app, "--" + name, value_name, help, [&scene, name](const std::string& value) {
        scene.settings[name] = value;
    })->group(group);
}

void add_switch(CLI::App& app, SceneOptions& scene, const std::string& group,
                const std::string& flag, const std::string& key, bool value,
                const std::string& help) {
    app.add_flag_callback(
           flag, [&scene, key, value] { scene.settings[key] = value ? "true" : "false"; }, help)
        ->group(group);
}

void add_texture_options(CLI::App& app, SceneOptions& scene, Options& options) {
    add_into(app, "FILE", "", "An image, a kernel or a workspace; for the window also a capture",
             scene.file);
    app.add_flag("--json", options.json, "Print one JSON object, and all else on standard error");
    add_setting(app, scene, "Device", "device", "auto|cpu|cuda:N",
                "auto prefers the GPU that GL runs on");
    add_setting(app, scene, "Device", "transport", "auto|interop|staged",
                "How a GPU's texels reach GL");
    add_setting(app, scene, "Texture", "input", "FILE|PATTERN",
                fmt::format("An image, or {}", fmt::join(Names<Pattern>::names, ", ")));
    add_setting(app, scene, "Texture", "size", "WxH[xD]", "A file keeps its own size without this");
    add_setting(app, scene, "Texture", "kind", "K",
                "1d, 2d, 3d, 1d-layered, layered, cubemap, cubemap-layered or linear; by default "
                "from the file or the size");
    add_setting(app, scene, "Texture", "levels", "N|all",
                "Mipmap levels; those that a file lacks are made by averaging");
    add_into(app, "--array", "NAME", "Which array of an .npz file", scene.array)->group("Texture");
    add_setting(app, scene, "Texture", "format", "F",
                "r, rg or rgba + 8, 16, 8_snorm, 16_snorm, 16f, 32f, 8ui, 16ui, 32ui, 8i, 16i, "
                "32i; srgb8_alpha8");
    add_into(app, "--pitch", "BYTES", "From row to row in a raw dump", scene.pitch)
        ->group("Texture");
    add_into(app, "--offset", "BYTES", "Before the first row of a raw dump", scene.offset)
        ->group("Texture");
    add_setting(app, scene, "Sampler", "read-mode", "element|normalized",
                "By default from the format and the kernel's fetch type");
    add_setting(app, scene, "Sampler", "filter", "point|linear", "Default point");
    add_setting(app, scene, "Sampler", "address", "M[,M[,M]]",
                "wrap, clamp, mirror or border, for x, y and z; default clamp");
    add_switch(app, scene, "Sampler", "--normalized", "normalized", true,
               "Coordinates run from 0 to 1");
    add_switch(app, scene, "Sampler", "--no-normalized", "normalized", false,
               "Coordinates count texels, whatever a built-in prefers");
    add_setting(app, scene, "Sampler", "border", "R,G,B,A",
                "The colour outside in border mode; default 0");
    add_setting(app, scene, "Sampler", "mip-filter", "point|linear",
                "Between mipmap levels; default point");
    add_setting(app, scene, "Sampler", "level-bias", "B",
                "Added to the level of detail; default 0");
    add_setting(app, scene, "Sampler", "level-range", "MIN,MAX",
                "Clamps the level of detail; by default all levels");
    add_setting(app, scene, "Sampler", "anisotropy", "N",
                "Most samples that a fetch with gradients takes, 0 to 16; default 1");
    add_switch(app, scene, "Sampler", "--exact-trilinear", "exact_trilinear", true,
               "With anisotropy, blend levels all the way between them");
    add_switch(app, scene, "Sampler", "--seamless", "seamless", true,
               "Filter across a cubemap's edges");
    add_into(app, "--allow", "ID", "Silence one rule", scene.allowed)->group("Checks");
}

void add_kernel_options(CLI::App& app, SceneOptions& scene) {
    std::vector<std::string_view> builtins;
    for (const Builtin& builtin : all_builtins()) builtins.push_back(builtin.name);
    add_into(app, "--kernel", "NAME|FILE[:ENTRY]",
             fmt::format("A .cu file, or {}", fmt::join(builtins, ", ")), scene.kernel)
        ->group("Kernel");
    add_into(
        app, "--pass", "N|NAME",
        "Of a workspace's passes: stop after this one, and apply the kernel's options to it alone",
        scene.pass)
        ->group("Kernel");
    add_into(app, "-I", "FOLDER", "Look for headers there", scene.include_folders)->group("Kernel");
    add_into(app, "-D", "NAME[=VALUE]", "Define a macro", scene.defines)->group("Kernel");
    add_into(app, "-U", "NAME",
             "Treat a macro as undefined, even if a missing header could define it",
             scene.undefines)
        ->group("Kernel");
    add_into(app, "--set", "NAME=VALUE[,...]|@FILE", "A parameter or __constant__ variable",
             scene.values)
        ->group("Kernel");
    add_into(app, "--bind", "NAME=ROLE|FILE",
             "input, output, inout, scratch, a resource or a file; for a number width, "
             "pitch-bytes, time, ...",
             scene.bindings)
        ->group("Kernel");
    add_setting(app, scene, "Kernel", "block", "XxY[xZ]", "Default 16x16");
    add_setting(app, scene, "Kernel", "grid", "XxY[xZ]",
                "By default enough blocks to cover the output");
    add_setting(app, scene, "Kernel", "shared", "BYTES", "Dynamic shared memory");
    add_setting(app, scene, "Texture", "output-format", "F", "By default as the input");
    add_setting(app, scene, "Texture", "output-size", "WxH[xD]", "By default as the input");
    add_setting(app, scene, "Texture", "output-kind", "K",
                "By default as the input, or 2d if the kernel makes a picture");
    add_setting(app, scene, "Texture", "output-start", "FILE",
                "What the output holds before the first step; zeros by default");
    add_switch(app, scene, "Checks", "--no-check", "checks", false, "Run the kernel as it is");
    add_setting(app, scene, "Checks", "timeout", "SECONDS",
                "The limit for one launch; 5 in the window, 30 in run");
}

void add_step_options(CLI::App& app, SceneOptions& scene, TypedOptions& typed) {
    add_into(app, "--steps", "N", "Steps to run; 0 leaves the input as loaded", typed.steps)
        ->group("Results");
    add_setting(app, scene, "Results", "reference", "FILE", "A picture to compare the output with");
}

void add_window_options(CLI::App& app, SceneOptions& scene, TypedOptions& typed, Options& options) {
    add_into(app, "--screenshot", "FILE",
             "Draw the whole window after the steps, with or without a display", options.screenshot)
        ->group("Window");
    add_into(app, "--window-size", "WxH", "In pixels", typed.window_size)->group("Window");
    add_into(app, "--scale", "FACTOR", "Of text and controls; by default the display's",
             typed.scale)
        ->group("Window");
    add_into(app, "--view", "JSON", "Display settings, as under \"view\" in a workspace",
             scene.view)
        ->group("Window");
    add_into(app, "--state-file", "FILE",
             "Keep the window's state there as JSON, for scripts that drive it", options.state_file)
        ->group("Window");
}

void add_debug_options(CLI::App& app, TypedOptions& typed) {
    add_into(app, "--debug", "X,Y[,Z]",
             "Step through the thread that wrote this texel; given twice, compare two",
             typed.debugged)
        ->group("Debugging");
    add_into(app, "--watch", "LINE:NAME=FILE",
             "Save a variable, as that line leaves it in every thread, as a picture; NAME@3 is its "
             "third round",
             typed.watches)
        ->group("Debugging");
}

void add_capture_options(CLI::App& app, Options& options) {
    app.add_flag("--json", options.json, "Print one JSON object, and all else on standard error");
    app.add_flag("--calls", options.lists_calls, "List every call too");
    add_text(app, "--allow", "ID", "Silence one rule", [&options](const std::string& id) {
        options.workspace.settings.allowed.insert(rule_with_id(id));
    });
}

void add_trace_options(CLI::App& app, Options& options) {
    trace::RecordingOptions& recording = options.recording;
    const auto add = [&](const char* name, const char* value_name, const char* help, auto* set) {
        add_text(app, name, value_name, help, [&recording, set](const std::string& value) {
            set(recording, value);
        })->group("Snapshots and checks");
    };
    add_into(app, "-o,--output", "DIR", "A new or empty folder; by default PROGRAM.capture",
             recording.folder);
    add_text(
        app, "--device", "auto|cpu|cuda", "Where its kernels run; auto is the GPU if there is one",
        [&options](const std::string& name) { options.traced_on = traced_device_named(name); });
    app.add_flag("--live", options.live, "Open the window, which follows the program");
    app.add_flag("--no-check", recording.no_check,
                 "Run the kernels as they are, with no checks in them");
    app.add_flag_callback(
        "--no-sources", [&recording] { recording.sources = trace::SourceCopies::none; },
        "Copy no source and no PTX into the capture");
    app.add_flag_callback(
           "--all-sources", [&recording] { recording.sources = trace::SourceCopies::all; },
           "Copy whole source files, not only the kernels and the lines around calls")
        ->excludes("--no-sources");
    add("--launches", "A-B", "Only around these launches, counted from 1", set_launch_range);
    add_into(app, "--kernel", "PATTERN", "Only around kernels of this name; * and ? match",
             recording.kernel_patterns)
        ->group("Snapshots and checks");
    app.add_flag("--calls-only", recording.calls_only, "Neither, and no waiting for kernels")
        ->group("Snapshots and checks");
    add("--budget", "SIZE", "On disk; default 1G", set_budget);
    add("--wait", "SECONDS", "For a kernel to end, before the program goes on; default 2",
        set_wait);
    app.add_option("PROGRAM", recording.command,
                   "And its arguments, after --; or FILE.cu ... [NVCC FLAGS] [-- ARG...]")
        ->type_name("");
    app.positionals_at_end();
    app.footer(
        "Examples:\n  texscope trace -- ./my_program --its-option\n"
        "  texscope trace --device cpu main.cu more.cu -lglfw -lGL -- --its-option\n"
        "  texscope trace --live --launches 100-110 --kernel 'blur*' -- python3 filter.py\n\n"
        "Build the program with -g -lineinfo to have lines and parameter names, and for the "
        "CPU\nwith -cudart shared.\n"
        "Exit status: the program's, or 1 if that was 0 and there is a finding of severity error.");
}

/// Where the program is given as a source, moves all words but `trace`'s own options to `build`.
/// Returns what is left to parse.
std::vector<char*> take_build_words(const CLI::App& trace, std::span<char*> words,
                                    std::vector<std::string>& build) {
    std::vector<char*> own(words.begin(), words.begin() + 2);
    for (std::size_t at = 2; at < words.size(); ++at) {
        const std::string word = words[at];
        const std::string name = word.substr(0, word.find('='));
        const CLI::Option* const option =
            word.starts_with('-') ? trace.get_option_no_throw(name) : nullptr;
        if (option == nullptr && build.empty() && !trace::is_source_file(word))
            return {words.begin(), words.end()};
        option != nullptr ? own.push_back(words[at]) : build.push_back(word);
        if (option != nullptr && option->get_items_expected_min() > 0 && name == word &&
            at + 1 < words.size())
            own.push_back(words[++at]);
    }
    return own;
}

void add_replay_options(CLI::App& app, SceneOptions& scene, TypedOptions& typed, Options& options) {
    add_into(app, "CAPTURE", "", "A folder that trace has made", options.capture)->required();
    add_into(app, "--call", "N", "Only this launch; by default each", typed.call);
    add_setting(app, scene, "Options", "device", "auto|cpu|cuda:N",
                "auto is a GPU if there is one");
    add_setting(app, scene, "Options", "timeout", "SECONDS",
                "The limit for one launch; default 30");
    add_switch(app, scene, "Options", "--no-check", "checks", false, "Run the kernels as they are");
    add_into(app, "--allow", "ID", "Silence one rule", scene.allowed);
    app.add_flag("--json", options.json, "Print one JSON object, and all else on standard error");
    app.add_flag("--trust", options.trusts,
                 "Run its kernels even where the CPU device has no sandbox");
    add_into(app, "--output", "FILE", "Save the largest thing that the launch writes",
             options.output)
        ->needs("--call");
    add_into(app, "--kernel", "FILE[:ENTRY]",
             "Run this in place of the recorded code, to try a fix", scene.kernel)
        ->needs("--call");
    add_into(app, "-I", "FOLDER", "Look for headers there", scene.include_folders);
    add_into(app, "-D", "NAME[=VALUE]", "Define a macro, where a kernel is built from source",
             scene.defines);
    add_into(app, "-U", "NAME", "Treat a macro as undefined", scene.undefines);
    app.footer(
        "Examples:\n  texscope replay my_program.capture\n"
        "  texscope replay my_program.capture --call 12 --kernel mended.cu --output mended.png\n\n"
        "Exit status: 0 done, 1 a result differs from the recording or there is a finding of "
        "severity error, 2 nothing ran.");
}

void add_doctor_options(CLI::App& app, Options& options) {
    app.add_flag("--json", options.json, "Print the facts and verdicts as one JSON object");
    add_into(app, "--facts", "FILE", "Judge a saved --json report instead of this machine",
             options.doctor_facts);
    app.add_flag("--relaunch", options.relaunch,
                 "On hybrid graphics, open the window on the NVIDIA GPU");
    app.footer(
        "Example:\n  texscope doctor --json > report.json\n\nExit status: 0 interop works, 1 it "
        "does not.");
}

void add_lesson_options(CLI::App& app, SceneOptions& scene, TypedOptions& typed, Options& options) {
    LessonOptions& lesson = options.lesson;
    add_into(app, "NAME", "", "A lesson, or the path of a folder that holds one", lesson.name);
    add_into(app, "--part", "N", "Of a lesson with several", typed.part);
    app.add_flag("--fixed", lesson.fixed, "Show the fixed version first");
    app.add_flag("--print", lesson.prints,
                 "Run both versions and print the lesson, without a window");
    app.add_flag("--json", options.json, "Print one JSON object, and all else on standard error");
    app.add_flag("--recorded", lesson.recorded, "Play the programs' recordings even with a GPU");
    add_into(app, "--keep", "DIR", "With --print, keep the captures of the programs there",
             lesson.keep);
    add_setting(app, scene, "Device", "device", "auto|cpu|cuda:N", "Where kernels run");
    app.footer(
        "Examples:\n  texscope lesson\n  texscope lesson half-texel\n  texscope lesson wrong-gpu "
        "--print");
}

/// The error message for an argument that `app` does not accept. For an unknown option, it lists
/// the valid ones.
std::string mistyped_text(const CLI::App& app, const std::string& word) {
    std::vector<std::string> names;
    for (const CLI::Option* option : app.get_options()) {
        if (option->nonpositional()) names.push_back(option->get_name());
    }
    const std::string command =
        app.get_parent() != nullptr ? "texscope " + app.get_name() : "texscope";
    if (!word.starts_with('-'))
        return fmt::format("'{}' is one word too many; see {} --help", word, command);
    return fmt::format("{} has no option {}; it has {}", command, word.substr(0, word.find('=')),
                       fmt::join(names, ", "));
}

/// Rejects a mistyped command: a first argument that is not an option, a file or a known command.
void require_known_command(const CLI::App& window, const std::string& word) {
    std::vector<std::string> names;
    for (const CLI::App* command : window.get_subcommands({})) names.push_back(command->get_name());
    std::error_code ignored;
    if (word.starts_with('-') || word.find_first_of("./") != std::string::npos ||
        std::count(names.begin(), names.end(), word) > 0 || std::filesystem::exists(word, ignored))
        return;
    throw UsageError(fmt::format("'{}' is neither a file nor a command; the commands are {}", word,
                                 fmt::join(names, ", ")));
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv, Log& log) {
    Options options;
    SceneOptions scene;
    TypedOptions typed;
    CLI::App window(
        "A visual debugger for CUDA textures, surfaces and OpenGL interop. Without a command it "
        "opens the window.",
        "texscope");
    window.get_formatter()->column_width(36);
    window.set_version_flag("--version", "texscope " TEXSCOPE_VERSION);
    CLI::App& run = *window.add_subcommand(
        "run", "Run a kernel without a window, and report what it did wrong");
    CLI::App& sample =
        *window.add_subcommand("sample", "Say what a fetch returns at some coordinates, and why");
    CLI::App& trace = *window.add_subcommand(
        "trace", "Run a CUDA program, check its kernels, and record its calls and textures");
    CLI::App& report = *window.add_subcommand("report", "Print the findings of a capture");
    CLI::App& replay = *window.add_subcommand(
        "replay", "Run a capture's launches again, and compare them with the recording");
    CLI::App& doctor =
        *window.add_subcommand("doctor", "Say whether CUDA and interop work here, and if not, why");
    CLI::App& lesson = *window.add_subcommand("lesson", "List the lessons, or open one");
    CLI::App& exporter = *window.add_subcommand(
        "export", "Write a kernel or a workspace as a standalone CUDA program");
    window.require_subcommand(0, 1);
    for (CLI::App* app : {&trace, &report}) add_capture_options(*app, options);
    add_trace_options(trace, options);
    for (CLI::App* app : {&run, &trace, &report, &replay})
        add_into(*app, "--sarif", "FILE", "Save the findings as SARIF, for CI", options.sarif);
    add_into(report, "CAPTURE", "", "A folder that trace has made", options.capture)->required();
    report.footer(
        "Example:\n  texscope report my_program.capture --calls\n\n"
        "Exit status: 0 done, 1 a finding of severity error, 2 not a capture.");
    add_into(exporter, "DIR", "", "Where the project goes; no file there is overwritten",
             options.export_folder)
        ->required();
    add_into(exporter, "--api", "runtime|driver",
             "runtime (the default) or driver, with OpenGL; or d3d11, the runtime with Direct3D 11",
             options.export_api);
    exporter.add_flag("--no-window", options.exports_no_window,
                      "A program that only saves its result, and needs nothing but CUDA");
    add_switch(exporter, scene, "Kernel", "--swap", "swap_each_step", true,
               "Each step reads what the last one wrote, as in run");
    exporter.footer(
        "Example:\n  texscope export blur-demo --kernel blur --format rgba16f --api driver");
    add_replay_options(replay, scene, typed, options);
    for (CLI::App* app : {&window, &run, &replay}) add_debug_options(*app, typed);
    for (const char* name : {"--debug", "--watch"}) replay.get_option(name)->needs("--call");
    add_doctor_options(doctor, options);
    add_lesson_options(lesson, scene, typed, options);
    for (CLI::App* app : {&window, &run, &sample, &exporter})
        add_texture_options(*app, scene, options);
    for (CLI::App* app : {&window, &run, &exporter}) add_kernel_options(*app, scene);
    for (CLI::App* app : {&window, &run}) add_step_options(*app, scene, typed);
    for (CLI::App* app : {&window, &run, &lesson}) add_window_options(*app, scene, typed, options);
    for (CLI::App* app : {&window, &run})
        app->add_flag(
               "--trust", options.trusts,
               "Run a workspace's kernel without asking, even where the CPU device has no sandbox")
            ->group("Kernel");
    add_into(window, "--call", "N", "The call of a capture to show first", typed.call)
        ->group("Window");
    add_into(window, "--time-frames", "N",
             "Draw N frames, even if paused, print their times as JSON, and quit", typed.frames)
        ->group("Window");
    add_into(run, "--output", "FILE",
             "Save the last texture written, as .png, .exr, .npy, .dds or .raw", options.output)
        ->group("Results");
    add_into(run, "--save", "NAME=FILE", "Save a resource or a further output", typed.saves)
        ->group("Results");
    add_into(run, "--history", "X,Y[,Z]",
             "Which thread wrote this texel in the last step, and what it read", typed.history)
        ->group("Results");
    add_into(run, "--compare", "cpu", "Run the last step on the CPU too, and say where they differ",
             typed.compare)
        ->group("Results");
    add_into(sample, "--at", "X,Y[,Z]",
             "Coordinates and any layer, as the fetch gets them; may be repeated", typed.at)
        ->required();
    add_into(sample, "--level", "L", "The level of detail, as tex2DLod gets it", typed.level);
    add_into(sample, "--dpdx", "X[,Y[,Z]]", "The gradient along x, as tex2DGrad gets it",
             typed.dpdx);
    add_into(sample, "--dpdy", "X[,Y[,Z]]", "The gradient along y", typed.dpdy);
    add_into(sample, "--sampler", "NAME", "Use the workspace's own sampler for this parameter",
             options.sampler_of);
    add_into(sample, "--gather", "r|g|b|a", "Gather this channel, as tex2Dgather does",
             typed.gather);
    window.footer(
        "Examples:\n  texscope photo.jpg\n  texscope blur.cu --input photo.jpg --set radius=3\n  "
        "texscope run --help");
    run.footer(
        "Examples:\n  texscope run --kernel blur.cu --input photo.png --output blurred.png\n"
        "  texscope run --kernel life --steps 100 --output life.npy --json\n\n"
        "Exit status: 0 done, 1 a finding of severity error, 2 could not start.");
    sample.footer("Example:\n  texscope sample --input photo.png --filter linear --at=10.25,4.5");
    // Arguments after `--` belong to the traced program, so they are not parsed.
    const bool traces = argc > 1 && argv[1] == std::string_view("trace");
    char** const end = traces ? std::find(argv, argv + argc, std::string_view("--")) : argv + argc;
    if (argc > 1) require_known_command(window, argv[1]);
    const std::vector<char*> own = traces ? take_build_words(trace, {argv, end}, options.build)
                                          : std::vector<char*>(argv, end);
    try {
        window.parse(static_cast<int>(own.size()), own.data());
    } catch (const CLI::ParseError& error) {
        const CLI::App& used =
            window.get_subcommands().empty() ? window : *window.get_subcommands()[0];
        if (const std::vector<std::string> extra = window.remaining(true);
            error.get_exit_code() != 0 && !extra.empty())
            throw UsageError(mistyped_text(used, extra[0]));
        if (error.get_exit_code() != 0)
            throw UsageError(fmt::format("{}; see texscope {}--help", error.what(),
                                         &used == &window ? "" : used.get_name() + " "));
        window.exit(error);
        return std::nullopt;
    }
    if (trace) {
        std::vector<std::string>& command = options.recording.command;
        command.insert(command.end(), end + (command.empty() && end != argv + argc ? 1 : 0),
                       argv + argc);
        if (command.empty() && options.build.empty())
            throw UsageError(
                "trace needs a program or its source: texscope trace -- PROGRAM [ARG...], or "
                "texscope trace FILE.cu");
        if (options.build.empty() && trace::is_source_file(command[0]) && !find_program(command[0]))
            throw UsageError(
                fmt::format("{0} is a source; to build it, put it before the --: texscope trace "
                            "{0} -- [ARG...]",
                            command[0]));
    }
    if (!options.sarif.empty()) require_writable(options.sarif);
    if (trace || report) {
        options.verb = trace ? Options::Verb::trace : Options::Verb::report;
        return options;
    }
    if (doctor) options.verb = Options::Verb::doctor;
    if (doctor) return options;
    if (lesson) options.verb = Options::Verb::lesson;
    if (lesson) interpret_lesson(typed, options);
    if (exporter) options.verb = Options::Verb::export_project;
    if (run) options.verb = Options::Verb::run;
    if (sample) options.verb = Options::Verb::sample;
    if (replay) options.verb = Options::Verb::replay;
    interpret(typed, options);
    replay ? build_replay_settings(scene, options) : build_scene(scene, options, log);
    return options;
}

}  // namespace texscope
