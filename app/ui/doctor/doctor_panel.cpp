#include "ui/doctor/doctor_panel.h"

#include <fmt/format.h>

#include <algorithm>

#include "ui/widgets/modal.h"
#include "ui/widgets/widgets.h"

namespace texscope::ui {
namespace {

using doctor::Status;

struct Look {
    const char* symbol;
    ImU32 color;
};

Look look_of(Status status) {
    switch (status) {
        case Status::passed: return {icon::good, color::good};
        case Status::warning: return {icon::warning, color::warning};
        case Status::failed: return {icon::error, color::error};
        case Status::running: return {icon::dot, color::accent};
        default: return {icon::dot, color::control_hot};
    }
}

/// What follows lines up to the right of the symbol, until EndGroup.
void begin_beside(const Look& look) {
    const float left = ImGui::GetCursorPosX();
    text(look.symbol, look.color);
    ImGui::SameLine();
    ImGui::SetCursorPosX(left + px(22));
    ImGui::BeginGroup();
}

void draw_stage(const doctor::StageResult& result, bool probing) {
    const bool skipped = result.status == Status::skipped;
    begin_beside(look_of(result.status));
    const float left = ImGui::GetCursorPosX();
    text(doctor::title_of(result.stage), skipped ? color::faint : color::text);
    ImGui::SameLine();
    ImGui::SetCursorPosX(left + px(150));
    if (result.status == Status::running) {
        text("probing...", color::accent);
    } else if (skipped) {
        text(probing || !result.detail.empty() ? result.detail : "needs an earlier stage",
             color::faint);
    } else {
        wrapped(result.detail, result.status == Status::failed ? color::error : color::muted);
    }
    ImGui::EndGroup();
    describe(fmt::format("doctor.stage.{}", name_of(result.stage)));
    ImGui::Dummy({0, px(1)});
}

void draw_verdict(const doctor::Verdict& verdict) {
    begin_beside({icon_of(verdict.severity), color_of(verdict.severity)});
    {
        const FontScope font(fonts().strong);
        wrapped(verdict.message);
    }
    for (const std::string& evidence : verdict.evidence) wrapped(evidence, color::muted);
    text(icon::wrench, color::accent);
    ImGui::SameLine();
    wrapped(verdict.fix);
    ImGui::EndGroup();
    describe("doctor.verdict." + verdict.id);
    ImGui::Dummy({0, px(8)});
}

void draw_verdicts(const doctor::Diagnosis& diagnosis, bool probing) {
    for (const doctor::Verdict& verdict : diagnosis.verdicts) draw_verdict(verdict);
    if (probing) {
        empty_state(icon::search, "Probing", "Each driver is tried in a process of its own.");
    } else if (diagnosis.interop_works && diagnosis.verdicts.empty()) {
        empty_state(icon::good, "Nothing to fix",
                    "If interop fails in your program, run it under texscope trace.");
    }
}

void column(const char* id, ImVec2 size, const std::function<void()>& contents) {
    ImGui::PushStyleColor(ImGuiCol_ChildBg, color::backdrop);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(12), px(10)});
    ImGui::BeginChild(id, size, true);
    ImGui::PopStyleVar();
    ImGui::PopStyleColor();
    contents();
    ImGui::EndChild();
}

}  // namespace

void DoctorPanel::open() {
    open_ = true;
    if (!thread_.joinable()) start();
}

void DoctorPanel::start() {
    copied_ = false;
    shown_ = {};
    shown_.probing = true;
    shown_.diagnosis.stages = doctor::stage_results({});
    thread_ = std::jthread([this](const std::stop_token& stop) { examine(stop); });
}

void DoctorPanel::examine(const std::stop_token& stop) {
    Examination result;
    try {
        const doctor::Facts facts = doctor::gather_facts(stop, [this](const doctor::Probe& probe) {
            Examination so_far;
            so_far.probing = true;
            so_far.diagnosis.stages = doctor::stage_results(probe);
            publish(std::move(so_far));
        });
        result.diagnosis = doctor::diagnose(facts);
        result.report = doctor::text_report(facts, result.diagnosis);
    } catch (const std::exception& error) {
        result.report = result.diagnosis.summary = fmt::format("Cannot probe: {}", error.what());
    }
    publish(std::move(result));
}

void DoctorPanel::publish(Examination examination) {
    const std::scoped_lock lock(mutex_);
    news_ = std::move(examination);
}

void DoctorPanel::draw() {
    if (!open_) return;
    {
        const std::scoped_lock lock(mutex_);
        if (news_) shown_ = std::move(*news_);
        news_.reset();
    }
    open_ = modal("doctor", "Doctor", 1040, [this] { return draw_contents(); });
}

bool DoctorPanel::draw_contents() {
    const doctor::Diagnosis& diagnosis = shown_.diagnosis;
    const Status ending = diagnosis.interop_works ? Status::passed : Status::failed;
    const Look look = look_of(shown_.probing ? Status::running : ending);
    begin_beside(look);
    wrapped(shown_.probing ? "Probing CUDA and OpenGL..." : diagnosis.summary, look.color);
    ImGui::EndGroup();
    ImGui::Dummy({0, px(2)});

    const float height = std::clamp(ImGui::GetIO().DisplaySize.y - px(170), px(80), px(380));
    column("stages", {ImGui::GetContentRegionAvail().x * 0.54F, height}, [&] {
        for (const doctor::StageResult& result : diagnosis.stages)
            draw_stage(result, shown_.probing);
    });
    ImGui::SameLine();
    column("verdicts", {0, height}, [&] { draw_verdicts(diagnosis, shown_.probing); });
    ImGui::Dummy({0, px(4)});
    return draw_buttons();
}

bool DoctorPanel::draw_buttons() {
    ImGui::BeginDisabled(shown_.probing);
    if (ImGui::Button(copied_ ? "Copied###copy" : "Copy report###copy", {px(110), 0})) {
        ImGui::SetClipboardText(shown_.report.c_str());
        copied_ = true;
    }
    describe("doctor.copy", "As text for a bug report, without your user name or home folder");
    ImGui::SameLine();
    if (ImGui::Button("Probe again", {px(110), 0})) start();
    describe("doctor.again", "Run every stage again, in new processes");
    ImGui::EndDisabled();
    if (shown_.diagnosis.offers_relaunch) {
        ImGui::SameLine();
        if (toggle_button("Relaunch on the NVIDIA GPU", true)) relaunch_ = true;
        describe("doctor.relaunch", fmt::format("Start texscope again with {}",
                                                fmt::join(doctor::offload_variables, " ")));
    }
    align_right(px(80));
    const bool closed = ImGui::Button("Close", {px(80), 0});
    describe("dialog.close");
    return !closed && !relaunch_;
}

}  // namespace texscope::ui
