#include "ui/program/program_offer.h"

#include <fmt/format.h>

#include <iomanip>
#include <sstream>
#include <utility>

#include "compile/parse/tokens.h"
#include "core/error.h"
#include "platform/files.h"
#include "trace/recording/control.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace fs = std::filesystem;
namespace {

constexpr std::chrono::hours longest_run(24);

bool defines_main(std::string_view source) {
    const std::vector<Token> tokens = tokenize(source).tokens;
    for (std::size_t at = 1; at < tokens.size(); ++at) {
        if (tokens[at] == "main" && tokens[at - 1] == "int" && text_at(tokens, at + 1) == "(")
            return true;
    }
    return false;
}

std::string likely_flags(const KernelChoice& kernel, std::string_view source) {
    constexpr std::pair<std::string_view, std::string_view> libraries[] = {
        {"glfw3.h", "-lglfw"}, {"glut.h", "-lglut"}, {"glew.h", "-lGLEW"},
        {"<EGL/", "-lEGL"},    {"<GL", "-lGL"},      {"nvrtc.h", "-lnvrtc"}};
    std::ostringstream flags;
    for (const auto& folder : kernel.include_folders) flags << std::quoted("-I" + folder) << ' ';
    for (const auto& define : kernel.defines) flags << std::quoted("-D" + define) << ' ';
    for (const auto& [header, flag] : libraries) {
        if (contains(source, header)) flags << flag << ' ';
    }
    return std::string(trim(flags.str()));
}

void append_words(std::vector<std::string>& command, const std::string& typed) {
    std::istringstream words(typed);
    for (std::string word; words >> std::quoted(word);) command.push_back(word);
}

}  // namespace

void ProgramOffer::follow(const KernelChoice& kernel, const std::string& device) {
    device_ = lower_case(device).substr(0, device.find(':'));
    if (is_running() || std::exchange(source_, kernel.source) == kernel.source) return;
    file_.clear();
    failure_.clear();
    try {
        if (source_.ends_with(".cu") && !is_in_cache(source_)) {
            const std::string text = read_text_file(source_);
            if (defines_main(text)) file_ = fs::absolute(source_);
            flags_ = likely_flags(kernel, text);
        }
    } catch (const FileError&) {
        file_.clear();  // the workbench says why
    }
    show();
}

void ProgramOffer::start() {
    const auto now = std::chrono::system_clock::now().time_since_epoch().count();
    capture_ = fs::absolute(cache_folder()) / fmt::format("run-{}", now) /
               (file_.stem().string() + ".capture");
    std::vector<std::string> command{own_executable().parent_path() / "texscope",
                                     "trace",
                                     "--device",
                                     device_,
                                     "-o",
                                     capture_,
                                     file_};
    append_words(command, flags_);
    command.emplace_back("--");
    append_words(command, arguments_);
    failure_.clear();
    stop_ = {};
    run_ = std::async(std::launch::async,
                      [command, folder = file_.parent_path(), stop = stop_.get_token()] {
                          try {
                              return run_program(command, longest_run, {}, folder, stop);
                          } catch (const Cancelled&) {
                              return ProgramResult{true};
                          } catch (const Error& error) {
                              return ProgramResult{.errors = error.what()};
                          }
                      });
}

std::optional<fs::path> ProgramOffer::take_capture() {
    if (!is_running()) return std::nullopt;
    const bool has_ended = run_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    std::error_code missing;
    const bool has_started = !capture_.empty() &&
                             fs::file_size(capture_ / trace::event_log_name, missing) > 0 &&
                             !missing;
    if (has_ended) {
        const ProgramResult result = run_.get();
        is_shown_ = !has_started && !capture_.empty();
        if (is_shown_) failure_ = trim(result.errors);
    }
    return has_started ? std::optional(std::exchange(capture_, {})) : std::nullopt;
}

void ProgramOffer::draw_form() {
    wrapped("Run it, and the workbench starts from its real samplers, launch and data.",
            color::muted);
    form_row("Build with");
    ImGui::InputTextWithHint("##flags", "more.cu -lglfw", &flags_);
    describe("program.flags", "More sources and flags for nvcc, from the file's folder");
    form_row("Arguments");
    ImGui::InputText("##arguments", &arguments_);
    describe("program.arguments", "The program's. Put one that has a space in double quotes.");
    if (!failure_.empty()) {
        if (begin_plain_child("failure", {0, px(110)}, ImGuiWindowFlags_HorizontalScrollbar))
            mono(printable(failure_), color::error);
        ImGui::EndChild();
        describe("program.failure");
    }
    if (toggle_button(fmt::format("{}  Run the program", icon::play), true)) start();
    describe("program.run", "Builds the file as it is saved. A program can do all that you can.");
    ImGui::SameLine();
    if (ImGui::Button("Only its kernel")) is_shown_ = false;
    describe("program.decline", "File > Run the program offers it again");
}

void ProgramOffer::draw(bool is_in_workbench) {
    if (!is_running() && !(is_shown_ && is_in_workbench)) return;
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    ImGui::SetNextWindowPos(screen - ImVec2(px(16), px(40)), ImGuiCond_Always, {1, 1});
    ImGui::SetNextWindowSize({px(failure_.empty() ? 370 : 620), 0});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(14), px(12)});
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, px(6));
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 1);
    ImGui::PushStyleColor(ImGuiCol_WindowBg, color::bar);
    ImGui::PushStyleColor(ImGuiCol_Border, color::accent);
    ImGui::Begin("##program", nullptr,
                 ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                     ImGuiWindowFlags_NoSavedSettings | ImGuiWindowFlags_NoFocusOnAppearing);
    const std::string name = fitted(printable(file_.filename().string()), px(190));
    if (is_running()) {
        ImGui::AlignTextToFramePadding();
        strong(fmt::format("{} {}…", capture_.empty() ? "Running" : "Building", name));
        align_right(button_width("Stop"));
        if (ImGui::Button("Stop")) stop_.request_stop();
        describe("program.stop");
    } else {
        strong(name + " is a whole program");
        draw_form();
    }
    ImGui::End();
    ImGui::PopStyleColor(2);
    ImGui::PopStyleVar(3);
}

}  // namespace texscope::ui
