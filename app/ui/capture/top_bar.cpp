// What was recorded, and where.
#include <fmt/format.h>

#include <algorithm>

#include "doctor/facts.h"
#include "trace/capture/describe.h"
#include "ui/capture/panels.h"
#include "ui/lesson/lesson_session.h"
#include "ui/shell/menus.h"

namespace texscope::ui {
namespace {

/// The names of the GPUs, and a tooltip with all that is known of them.
std::pair<std::string, std::string> gpus_of(const trace::Capture& capture) {
    std::vector<std::string> names;
    std::string details = "The program ran on:";
    for (const trace::Process& process : capture.processes) {
        for (const trace::TracedDevice& device : process.devices) {
            const std::string name = device.name.substr(device.name.starts_with("NVIDIA ") ? 7 : 0);
            if (std::count(names.begin(), names.end(), name) > 0) continue;
            names.push_back(name);
            details +=
                fmt::format("\n{}, sm_{}, with a driver for CUDA {}", device.name,
                            device.architecture, doctor::cuda_version_text(process.driver_version));
        }
    }
    return {fmt::to_string(fmt::join(names, ", ")), printable(details)};
}

/// Renderers go on after their name: "NVIDIA H200/PCIe/SSE2", "llvmpipe (LLVM 15.0.6, 256 bits)".
std::string_view short_renderer(std::string_view renderer) {
    if (renderer.starts_with("NVIDIA ")) renderer.remove_prefix(7);
    return trim(renderer.substr(0, renderer.find_first_of("/(")));
}

void draw_machine_and_ending(const CaptureModel& model, float room) {
    const trace::Capture& capture = model.capture();
    const bool is_running = model.recording.is_live() || model.recording.is_loading();
    const bool is_bad = capture.ending && (capture.ending->status | capture.ending->signal) != 0;
    const auto [gpus, gpu_details] = gpus_of(capture);
    struct Part {
        const char* name;
        std::string words;
        ImU32 shade;
        std::string tooltip;
    };
    std::vector<Part> parts;
    if (!is_running) {
        parts.push_back({"ending", trace::ending_text(capture),
                         is_bad ? color::error : (capture.ending ? color::good : color::warning),
                         "How the program ended: " + trace::ending_text(capture)});
    }
    if (!gpus.empty())
        parts.push_back(
            {"gpu", fmt::format("{}  {}", icon::chip, gpus), color::muted, gpu_details});
    if (!capture.gl_renderer.empty()) {
        parts.push_back({"gl_renderer", fmt::format("GL: {}", short_renderer(capture.gl_renderer)),
                         color::muted, "The program's GL renderer: " + capture.gl_renderer});
    }
    const FontScope font(fonts().strong);
    float width = 0;
    for (std::size_t left_over = parts.size(); Part & part : parts) {
        part.words =
            one_line(part.words, (room - width) / static_cast<float>(left_over--) * 1.1F - px(20));
        width += text_width(part.words) + px(18);
    }
    for (const Part& part : parts) {
        &part == parts.data() ? align_right(width - px(4)) : ImGui::SameLine(0, px(4));
        badge(part.words, part.shade);
        describe(part.name, part.tooltip);
    }
}

}  // namespace

bool is_for_reading(const CaptureModel& model) {
    return model.shell.lesson() != nullptr && model.shell.lesson()->part().needs_windows;
}

void draw_capture_top_bar(CaptureModel& model) {
    const trace::Capture& capture = model.capture();
    draw_menus(model, {});
    ImGui::SameLine(0, px(8));
    if (flat_button(fmt::format("{}  Workbench", icon::wrench), color::accent))
        model.shell.switch_mode();
    describe("to_workbench",
             "Go to where kernels are edited and run. The capture stays open. (F2)");

    if (is_for_reading(model)) return;
    ImGui::SameLine(0, px(10));
    badge(fmt::format("{}  Recording", icon::capture), color::recording);
    describe("recording", fmt::format("A recording of a program, made {}. Nothing runs here.\n{}",
                                      capture.date, capture.folder.string()));
    if (model.recording.is_live()) {
        ImGui::SameLine(0, px(4));
        badge(fmt::format("{}  live", icon::dot), color::error);
        describe("live", "The program is still running, and its calls appear as it makes them");
    }
    ImGui::SameLine(0, px(10));
    const std::string command = fmt::to_string(fmt::join(capture.command, " "));
    const float room = ImGui::GetContentRegionAvail().x;
    ImGui::AlignTextToFramePadding();
    {
        const FontScope font(fonts().mono);
        text(one_line(command, std::max(room * 0.3F, room - px(480))));
    }
    describe("command", printable(command.substr(0, 2000)));
    draw_machine_and_ending(model, room - ImGui::GetItemRectSize().x - px(12));
}

}  // namespace texscope::ui
