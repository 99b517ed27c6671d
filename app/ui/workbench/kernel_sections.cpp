// The sidebar's Kernel, Launch and Checks sections.
#include <fmt/format.h>

#include "compile/builtins.h"
#include "ui/workbench/panels.h"

namespace texscope::ui {
namespace {

void list_field(const char* label, const std::string& name, std::vector<std::string>& items,
                std::string_view tooltip, const std::string& hint) {
    form_row(label);
    const auto typed = text_field(name, fmt::format("{}", fmt::join(items, "; ")), tooltip, hint);
    if (!typed) return;
    items.clear();
    for (const std::string_view item : split(*typed, ';')) {
        if (!trim(item).empty()) items.emplace_back(trim(item));
    }
}

void draw_entry(WorkbenchModel& model, const Compilation& compilation) {
    std::string& entry = model.settings.pass().kernel.entry;
    const std::string running =
        entry.empty() && compilation.program ? compilation.program->signature.entry : entry;
    const std::size_t angle = std::min(running.find('<'), running.size());
    const std::string name = running.substr(0, angle);
    const auto found = std::find_if(
        compilation.kernels.begin(), compilation.kernels.end(), [&](const KernelEntry& kernel) {
            return name.empty() || kernel.name.ends_with(name) || name.ends_with(kernel.name);
        });
    form_row("Entry");
    combo(
        "entry", found != compilation.kernels.end() ? found->name : name,
        "The __global__ function to launch", [&] {
            for (const KernelEntry& kernel : compilation.kernels) {
                if (option({kernel.name}, found != compilation.kernels.end() && &kernel == &*found))
                    entry = kernel.name;
            }
        });
    if (found == compilation.kernels.end() || found->template_parameters.empty()) return;
    form_row("Template");
    const std::string arguments =
        angle < running.size() ? running.substr(angle + 1, running.size() - angle - 2) : "";
    if (const auto typed =
            text_field("template", arguments, "Arguments for <" + found->template_parameters + ">",
                       found->template_parameters)) {
        entry = trim(*typed).empty() ? found->name : fmt::format("{}<{}>", found->name, *typed);
    }
}

}  // namespace

void draw_kernel_section(WorkbenchModel& model) {
    if (!section("Kernel")) return;
    const std::string source = model.settings.pass().kernel.source;
    form_row("Source");
    combo("kernel", std::filesystem::path(source).filename().string(),
          "A built-in kernel, with settings that suit it, or a .cu file of yours", [&] {
              for (const Builtin& builtin : all_builtins()) {
                  if (option({builtin.name, builtin.summary}, builtin.name == source))
                      model.choose_kernel(builtin.name);
              }
              ImGui::Separator();
              if (option({"Open a .cu file…"}, false)) model.ask_to_open();
          });
    const std::shared_ptr<const Compilation>& compilation = model.snapshot->compilation;
    if (find_builtin(source) == nullptr && compilation && !compilation->kernels.empty())
        draw_entry(model, *compilation);
    if (model.settings.has_pass_list()) return;
    form_row("");
    if (flat_button(fmt::format("{}  Add a pass", icon::add))) model.add_pass();
    describe("add_pass", "Run another kernel after this one");
}

void draw_launch_section(WorkbenchModel& model) {
    if (!section("Launch", false)) return;
    Settings& settings = model.settings;
    const LaunchShape& launch = model.snapshot->plan.launch;
    const auto size_field = [&](const char* label, const std::string& key,
                                const std::optional<Dim3>& chosen, Dim3 in_effect,
                                std::string_view tooltip) {
        form_row(label);
        if (const auto typed = text_field(key, chosen ? to_string(*chosen) : "", tooltip,
                                          to_string(in_effect) + " (automatic)"))
            model.set(key, *typed);
    };
    size_field("Block", "block", settings.pass().block, launch.block,
               "blockDim, as XxY or XxYxZ. Clear it for the default.");
    size_field("Grid", "grid", settings.pass().grid, launch.grid,
               "gridDim, as XxY or XxYxZ. Clear it to cover the output.");
    form_row("Shared");
    if (const auto typed =
            text_field("shared", std::to_string(settings.pass().shared_bytes),
                       "Bytes of dynamic shared memory, the third number in <<<...>>>"))
        model.set("shared", *typed);
    list_field("Includes", "include_folders", settings.pass().kernel.include_folders,
               "Folders to look for headers in, as -I; separate them with semicolons",
               "folder; folder");
    list_field("Defines", "defines", settings.pass().kernel.defines,
               "Macros, as -D; separate them with semicolons", "NAME=VALUE; NAME");
    list_field("Undefined", "undefines", settings.pass().kernel.undefines,
               "Macros to treat as undefined, even if a missing header could define them, as -U",
               "NAME; NAME");
}

void draw_checks_section(WorkbenchModel& model) {
    if (!section("Checks", false)) return;
    Settings& settings = model.settings;
    ImGui::Checkbox("Check the kernel", &settings.checks);
    describe("checks",
             "Name mistakes at their line, and record texel history. The results are the same.");
    ImGui::Checkbox("Pause on the first error", &settings.pause_on_error);
    describe("pause_on_error", "Stop after the frame in which a check first finds an error");
    form_row("Time limit");
    if (const auto typed = text_field("timeout", fmt::format("{} s", settings.timeout_seconds),
                                      "Seconds after which one launch is stopped"))
        model.set("timeout", typed->substr(0, typed->rfind('s')));
    for (const Rule rule : std::set(settings.allowed)) {
        if (flat_button(fmt::format("{}  {}", icon::reset, rule_info(rule).id)))
            settings.allowed.erase(rule);
        describe(fmt::format("allowed.{}", rule_info(rule).id),
                 "This rule is silenced. Click to report it again.");
    }
}

}  // namespace texscope::ui
