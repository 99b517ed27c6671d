// The sidebar's Pass and Resources sections.
#include <fmt/format.h>

#include "core/image/patterns.h"
#include "core/json.h"
#include "core/limits.h"
#include "ui/widgets/format_picker.h"
#include "ui/workbench/panels.h"

namespace texscope::ui {
namespace {

void texture_picker(const Settings& settings, const std::string& name, std::string& chosen,
                    std::string_view tooltip) {
    combo(name, chosen, tooltip, [&] {
        for (const std::string& texture : settings.texture_names()) {
            if (option({texture}, texture == chosen)) chosen = texture;
        }
    });
}

void draw_swap(WorkbenchModel& model) {
    std::vector<std::string>& swap = model.settings.pass().swap;
    const std::vector<std::string> names = model.settings.texture_names();
    const auto label = [](const std::vector<std::string>& pair) {
        return fmt::format("{} and {}", pair[0], pair[1]);
    };
    form_row("Then swap");
    combo("pass.swap", swap.empty() ? "nothing" : label(swap),
          "Two textures that exchange their names after each launch, for ping-pong", [&] {
              if (option({"nothing"}, swap.empty())) swap.clear();
              for (std::size_t i = 0; i < names.size(); ++i) {
                  for (std::size_t k = i + 1; k < names.size(); ++k) {
                      const TextureSummary* const first = model.snapshot->texture(names[i]);
                      const TextureSummary* const second = model.snapshot->texture(names[k]);
                      const std::vector pair{names[i], names[k]};
                      if (first != nullptr && second != nullptr && first->shape == second->shape &&
                          option({label(pair)}, pair == swap))
                          swap = pair;
                  }
              }
          });
}

bool pass_button(const std::string& name, const std::string& label, bool is_possible,
                 std::string_view tooltip, float width) {
    ImGui::BeginDisabled(!is_possible);
    const bool pressed = ImGui::Button(label.c_str(), {width, 0});
    ImGui::EndDisabled();
    describe(name, tooltip);
    return pressed;
}

void draw_pass_buttons(WorkbenchModel& model) {
    const std::size_t index = model.settings.selected_pass;
    const std::size_t count = model.settings.passes.size();
    form_row("");
    const float width = (ImGui::GetContentRegionAvail().x + px(2)) / 4 - px(2);
    if (pass_button("pass.earlier", icon::previous, index > 0,
                    "Run this pass earlier. You can also drag it in the list.", width))
        model.move_pass(index, index - 1);
    ImGui::SameLine(0, px(2));
    if (pass_button("pass.later", icon::next, index + 1 < count, "Run this pass later", width))
        model.move_pass(index, index + 1);
    ImGui::SameLine(0, px(2));
    if (pass_button("add_pass", icon::add, true, "Add a pass after this one", width))
        model.add_pass();
    ImGui::SameLine(0, px(2));
    if (pass_button("pass.remove", icon::remove, count > 1, "Remove this pass", width))
        model.remove_pass();
}

void draw_resource_size(WorkbenchModel& model, NamedResource& resource, const Shape& shape) {
    form_row("Size");
    const std::string chosen =
        resource.size ? size_text(shape)
                      : (resource.divisor > 1 ? fmt::format("1/{}", resource.divisor) : "");
    const auto typed =
        text_field("resource.size", chosen,
                   "WxH, WxHxD, or 1/2 for half of the input's. Clear it for the default.",
                   size_text(shape) + " (automatic)");
    if (!typed) return;
    model.attempt([&] {
        Settings parsed;
        apply_settings_json(
            parsed,
            dump_json({{"resources",
                        {{resource.name,
                          {{"size", trim(*typed).empty() ? Json() : Json(trim(*typed))}}}}}}));
        resource.size = parsed.resources[0].size;
        resource.divisor = parsed.resources[0].divisor;
        resource.kind.depth = parsed.resources[0].kind.depth;
    });
}

void ask_for_resource_file(WorkbenchModel& model, const std::string& name) {
    const auto take = [&model, name](const std::string& path, const std::optional<RawLayout>& raw) {
        const auto resource =
            std::ranges::find(model.settings.resources, name, &NamedResource::name);
        if (resource != model.settings.resources.end())
            *resource = {name, {std::filesystem::absolute(path), raw}};
    };
    model.shell.ask_for_file({"Open a file for " + name, false, {}, true, take});
}

/// Returns the name that it is to have; an empty one removes it.
std::string edit_resource(WorkbenchModel& model, NamedResource& resource, const Shape& shape) {
    form_row("Name");
    const std::optional<std::string> typed =
        text_field("resource.name", resource.name, "What passes and --save call it");
    form_row("Start from");
    combo("resource.input", std::filesystem::path(resource.input.name).filename().string(),
          "What it holds after a reset", [&] {
              for (const std::string_view pattern : Names<Pattern>::names) {
                  if (option({std::string(pattern)}, pattern == resource.input.name))
                      resource.input = {std::string(pattern)};
              }
              if (option({"file…"}, false)) ask_for_resource_file(model, resource.name);
          });
    form_row("Format");
    format_picker("resource.format", resource.format, shape.format, "Its file's, or the input's",
                  [&](const Format* format) { resource.format = format; });
    draw_resource_size(model, resource, shape);
    kind_picker("resource.kind", resource.kind.geometry, shape.geometry);
    form_row("");
    const bool removes = flat_button(fmt::format("{}  Remove", icon::remove));
    describe("resource.remove", "Passes that read or write it get the input or the output");
    if (removes) return {};
    return typed && !trim(*typed).empty() ? std::string(trim(*typed)) : resource.name;
}

}  // namespace

void draw_pass_section(WorkbenchModel& model) {
    if (!section("Pass")) return;
    Settings& settings = model.settings;
    Pass& pass = settings.pass();
    form_row("Name");
    if (const auto typed = text_field(
            "pass.name", pass.name, "What the list, the findings and --pass call it", pass.title()))
        pass.name = trim(*typed);
    form_row("Reads");
    texture_picker(settings, "pass.reads", pass.reads,
                   "What its input is bound to. Bindings can add others.");
    form_row("Writes");
    texture_picker(settings, "pass.writes", pass.writes,
                   "What its output is bound to, and what the grid covers");
    draw_swap(model);
    form_row("Repeat");
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(88));
    ImGui::DragInt("##repeat", &pass.repeat, 0.1F, 1, limits::steps_per_frame,
                   pass.repeat == 1 ? "once" : "%d times", ImGuiSliderFlags_AlwaysClamp);
    describe("pass.repeat", "Launches in each step. Drag, or double-click to type.");
    ImGui::SameLine(0, px(8));
    ImGui::Checkbox("enabled", &pass.enabled);
    describe("pass.enabled", "A pass that is disabled launches nothing and swaps nothing");
    draw_pass_buttons(model);
}

void draw_resources_section(WorkbenchModel& model) {
    if (!section("Resources", false)) return;
    Settings& settings = model.settings;
    for (std::size_t i = 0; i < settings.resources.size(); ++i) {
        const std::string name = settings.resources[i].name;
        const TextureSummary* const texture = model.snapshot->texture(name);
        const bool is_open = model.open_resource == name;
        if (flat_button(fmt::format("{}  {}", is_open ? icon::opened : icon::closed, name),
                        color::text))
            model.open_resource = is_open ? "" : name;
        describe("resource." + name);
        if (texture == nullptr) continue;
        const std::string summary =
            fitted(to_string(texture->shape),
                   ImGui::GetContentRegionAvail().x - ImGui::GetItemRectSize().x - px(12));
        align_right(text_width(summary));
        text(summary, color::faint);
        if (!is_open) continue;
        const std::string renamed = edit_resource(model, settings.resources[i], texture->shape);
        if (model.attempt([&] { rename_resource(settings, name, renamed); }))
            model.open_resource = renamed;
    }
    if (flat_button(fmt::format("{}  Add a resource", icon::add))) {
        model.add_resource();
        model.open_resource = settings.resources.back().name;
    }
    describe("add_resource", "A further texture, which any pass can read and write");
}

}  // namespace texscope::ui
