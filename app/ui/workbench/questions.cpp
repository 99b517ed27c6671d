#include "ui/workbench/questions.h"

#include "pipeline/workspace/consent.h"
#include "ui/widgets/modal.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

constexpr std::size_t most_code_shown = 100'000;

/// These return whether the dialog stays.
bool draw_missing_files(WorkbenchModel& model) {
    wrapped(
        "The rest of the workspace is open. Find one file, and texscope looks for the others near "
        "it.",
        color::muted);
    ImGui::Dummy({0, px(4)});
    std::optional<std::string> sought;
    for (const std::string& path : model.settings.missing_files) {
        const std::filesystem::path missing = path;
        if (toggle_button("Find…###" + path, true)) sought = path;
        describe("missing." + missing.filename().string(), printable(path));
        ImGui::SameLine(0, px(10));
        strong(printable(missing.filename().string()));
        ImGui::SameLine();
        text(fitted(printable("was in " + missing.parent_path().string()),
                    ImGui::GetContentRegionAvail().x),
             color::muted);
    }
    ImGui::Dummy({0, px(4)});
    const bool goes_on = ImGui::Button("Go on without");
    describe("missing.without", "Zeros stand in for a picture. Saving keeps the old paths.");
    if (sought) model.ask_for_missing_file(*sought);
    return !sought && !goes_on;
}

bool draw_consent(WorkbenchModel& model, const PassStatus& pass) {
    wrapped(
        "The CPU device has no sandbox on this machine, so this kernel can do all that you can. It "
        "is compiled from these files.");
    if (begin_plain_child("code", {0, std::min(px(280), ImGui::GetIO().DisplaySize.y / 2.5F)},
                          ImGuiWindowFlags_HorizontalScrollbar)) {
        mono(code_listing(*pass.program));
        ImGui::Separator();
        mono(printable(pass.compilation->source_text.substr(0, most_code_shown)), color::muted);
    }
    ImGui::EndChild();
    const bool runs = toggle_button("Run it", true);
    describe("consent.yes", "You are not asked again while all of these files stay as they are");
    ImGui::SameLine();
    const bool declines = ImGui::Button("Do not run it");
    describe("consent.no", "Its settings, input and source stay open");
    if (!runs) return !declines;
    // If the consent cannot be saved, it still holds until the window closes.
    if (!model.attempt([&] { give_consent(*pass.program); })) {
        for (Pass& one : model.settings.passes)
            one.kernel.is_foreign =
                one.kernel.is_foreign && one.kernel != pass.program->request.kernel;
    }
    model.send(command::Recompile{});
    if (!model.view.running) model.step();
    return false;
}

}  // namespace

void Questions::draw(WorkbenchModel& model) {
    if (model.is_asking_for_files()) {
        const char* const title = model.settings.missing_files.size() == 1
                                      ? "A file is no longer there"
                                      : "Some files are no longer there";
        if (!modal("missing", title, 620, [&] { return draw_missing_files(model); }))
            model.stop_asking_for_files();
    } else if (const PassStatus* const pass = awaiting_consent(model.snapshot->passes);
               pass != nullptr && pass->program != answered_) {
        if (!modal("consent", "Run this kernel?", 680, [&] { return draw_consent(model, *pass); }))
            answered_ = pass->program;
    }
}

}  // namespace texscope::ui
