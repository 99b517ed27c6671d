// The sidebar's Parameters and Bindings sections.
#include <fmt/format.h>

#include <cmath>

#include "ui/workbench/panels.h"

namespace texscope::ui {
namespace {

using Kind = Parameter::Kind;

std::string numbers_text(const Parameter& parameter, const std::vector<double>& numbers) {
    std::vector<std::string> texts;
    for (const double number : numbers) {
        const bool single =
            parameter.element->numeric == Numeric::floating && parameter.element->channel_bytes < 8;
        texts.push_back(single ? fmt::format("{}", static_cast<float>(number))
                               : fmt::format("{}", number));
    }
    return fmt::format("{}", fmt::join(texts, ","));
}

/// While a slider moves, the settings are ahead of the engine's plan.
std::vector<double> current_numbers(const WorkbenchModel& model, const Parameter& parameter,
                                    const Binding& binding) {
    const auto set = model.settings.pass().values.find(parameter.name);
    if (set == model.settings.pass().values.end()) return binding.numbers;
    std::vector<double> numbers;
    for (const std::string_view word : split(set->second, ',')) {
        if (const std::optional<double> number = parse_number(word)) numbers.push_back(*number);
    }
    return numbers.size() == binding.numbers.size() ? numbers : binding.numbers;
}

/// A bar along the bottom of each of the last item's sliders.
void draw_levels(const std::vector<double>& numbers, const Annotation::Range& range) {
    const float gap = ImGui::GetStyle().ItemInnerSpacing.x;
    const float pitch = (ImGui::GetItemRectSize().x + gap) / static_cast<float>(numbers.size());
    ImVec2 corner{ImGui::GetItemRectMin().x + px(2), ImGui::GetItemRectMax().y};
    for (const double number : numbers) {
        const auto share = static_cast<float>(
            std::fmin(std::fmax((number - range.low) / (range.high - range.low), 0), 1));
        ImGui::GetWindowDrawList()->AddRectFilled(
            corner - ImVec2(0, px(2)), corner + ImVec2(px(2) + share * (pitch - gap - px(6)), 0),
            color::accent, px(1));
        corner.x += pitch;
    }
}

bool edit_numbers(const Parameter& parameter, std::vector<double>& numbers) {
    const std::string id = "##" + parameter.name;
    if (parameter.is_bool) {
        bool on = numbers[0] != 0;
        const bool changed = ImGui::Checkbox(id.c_str(), &on);
        numbers[0] = on ? 1 : 0;
        return changed;
    }
    const TexelLayout element = *parameter.element;
    const bool whole = element.numeric != Numeric::floating;
    const char* const format = whole ? "%.0f" : "%.4g";
    const auto count = static_cast<int>(numbers.size());
    const auto& range = parameter.annotation.range;
    const float speed =
        whole ? 0.1F : static_cast<float>(std::max(std::abs(numbers[0]), 0.5) / 200);
    const bool changed =
        range ? ImGui::SliderScalarN(id.c_str(), ImGuiDataType_Double, numbers.data(), count,
                                     &range->low, &range->high, format)
              : ImGui::DragScalarN(id.c_str(), ImGuiDataType_Double, numbers.data(), count, speed,
                                   nullptr, nullptr, format);
    if (range) draw_levels(numbers, *range);
    const double span = std::exp2(8 * element.channel_bytes);
    const double lowest = element.numeric == Numeric::sint ? -span / 2 : 0;
    for (double& number : numbers)
        number = whole ? std::clamp(std::round(number), lowest, lowest + span - 1) + 0.0 : number;
    return changed;
}

void draw_value(WorkbenchModel& model, const Parameter& parameter, const Binding& binding) {
    form_row(parameter.name);
    std::map<std::string, std::string>& values = model.settings.pass().values;
    const std::string& description = parameter.annotation.description;
    const std::string tooltip = fmt::format(
        "{}{} {}{}{}", parameter.is_constant_variable ? "__constant__ " : "", parameter.type_name,
        parameter.name, description.empty() ? "" : "\n", description);
    std::vector<double> numbers = current_numbers(model, parameter, binding);
    if (parameter.count == 1 && binding.role == Role::value) {
        if (edit_numbers(parameter, numbers))
            values[parameter.name] = numbers_text(parameter, numbers);
        describe("parameter." + parameter.name, tooltip + "\nCtrl-click to type a value.");
        return;
    }
    const std::string shown =
        values.contains(parameter.name) ? values[parameter.name] : numbers_text(parameter, numbers);
    if (const auto typed = text_field("parameter." + parameter.name, shown,
                                      tooltip + "\nNumbers separated by commas, or @FILE.")) {
        values.erase(parameter.name);
        if (!trim(*typed).empty()) values[parameter.name] = trim(*typed);
    }
}

void draw_binding(WorkbenchModel& model, const Parameter& parameter, const Binding& binding) {
    form_row(parameter.name);
    Settings& settings = model.settings;
    const auto bind = [&settings, name = parameter.name](std::string_view to) {
        settings.pass().values.erase(name);
        settings.pass().bindings[name] = to;
    };
    const bool is_named = binding.role == Role::input || binding.role == Role::output ||
                          binding.role == Role::resource;
    std::string bound = is_named ? binding.texture : std::string(name_of(binding.role));
    if (binding.role == Role::file) bound = std::filesystem::path(binding.file).filename();
    combo("binding." + parameter.name,
          bound + (binding.guessed && binding.role != Role::value ? "  (guess)" : ""),
          fmt::format("What {} {} gets", parameter.type_name, parameter.name), [&] {
              for (const std::string& name : parameter.kind != Kind::value
                                                 ? settings.texture_names()
                                                 : std::vector<std::string>()) {
                  if (option({name}, is_named && name == binding.texture)) bind(name);
              }
              for (const Role role : roles_for(parameter)) {
                  if (role == Role::input || role == Role::output) continue;
                  if (option({std::string(name_of(role))}, role == binding.role))
                      bind(name_of(role));
              }
              if (parameter.kind == Kind::pointer && parameter.element &&
                  option({"table", "Numbers that you type under Parameters"},
                         binding.role == Role::table)) {
                  settings.pass().values[parameter.name] = "0";
              }
              if (parameter.kind != Kind::value &&
                  option({"file…", "A further input"}, binding.role == Role::file)) {
                  model.shell.ask_for_file(
                      {.title = "Open a picture for " + parameter.name,
                       .on_choice = [bind](const std::string& path, const auto& /*raw*/) {
                           bind(path);
                       }});
              }
          });
}

void draw_sampler_choice(WorkbenchModel& model, const Parameter& parameter,
                         const Binding& binding) {
    std::map<std::string, SamplerChoice>& own = model.settings.pass().own_samplers;
    bool has_own = own.contains(parameter.name);
    form_row("");
    if (ImGui::Checkbox(("own sampler##" + parameter.name).c_str(), &has_own)) {
        own.erase(parameter.name);
        const TextureSummary* const texture = model.snapshot->texture(binding.texture);
        if (has_own && texture != nullptr)
            own[parameter.name].fields =
                sampler_for(*texture->shape.format, model.settings.sampler.fields,
                            model.pass_status()->program->signature.usage, parameter.name);
    }
    describe("has_own_sampler." + parameter.name,
             "A cudaTextureDesc for this parameter alone, in place of the one under Sampler");
    if (own.contains(parameter.name))
        draw_own_sampler("own_sampler." + parameter.name, own[parameter.name].fields);
}

}  // namespace

void draw_parameter_sections(WorkbenchModel& model) {
    // Until the engine has caught up, its plan is another pass's.
    const PassStatus* const status = model.pass_status();
    if (status == nullptr) return;
    const std::vector<Binding>& bindings = status->plan.bindings;
    if (section("Parameters")) {
        bool any = false;
        for (std::size_t i = 0; i < bindings.size(); ++i) {
            if (bindings[i].numbers.empty()) continue;
            draw_value(model, status->program->signature.parameters[i], bindings[i]);
            any = true;
        }
        if (!any)
            text(status->program ? "This kernel has none." : "They appear once it compiles.",
                 color::faint);
    }
    if (!section("Bindings", false)) return;
    for (std::size_t i = 0; i < bindings.size(); ++i) {
        const Parameter& parameter = status->program->signature.parameters[i];
        if (bindings[i].role != Role::none) draw_binding(model, parameter, bindings[i]);
        if (parameter.kind == Kind::texture) draw_sampler_choice(model, parameter, bindings[i]);
    }
}

}  // namespace texscope::ui
