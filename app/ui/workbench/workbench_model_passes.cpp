// Editing the list of passes and its resources.
#include <fmt/format.h>

#include "core/limits.h"
#include "ui/workbench/workbench_model.h"

namespace texscope::ui {

void WorkbenchModel::select_pass(std::size_t index, bool stops) {
    share_edits(settings);
    settings.selected_pass = index;
    settings.stops_after_selected = stops;
}

void WorkbenchModel::follow_passes() {
    const Pass& last = settings.passes[settings.last_pass()];
    const std::array<std::string, 2> textures{
        settings.stops_after_selected ? last.reads : input_key, last.writes};
    if (std::exchange(followed_textures_, textures) == textures) return;
    view.textures = textures;
    view.fit = true;
    // Velocities and pressures have ranges of their own.
    view.shading.range.reset();
    if (last.writes != output_key) fit_range();
}

void WorkbenchModel::add_pass() {
    if (settings.passes.size() == limits::passes)
        return log.error("passes", fmt::format("there can be at most {}", limits::passes));
    // What a lone kernel's types have chosen is to last, whatever it is now made to read and write.
    if (const TextureSummary* const input = snapshot->texture(input_key);
        input != nullptr && settings.passes.size() == 1) {
        const Format* const output = snapshot->texture(output_key)->shape.format;
        settings.format = input->shape.format;
        settings.output_format = output != settings.format ? output : nullptr;
    }
    // The output would be read and written at once, so the earlier pass gets a texture of its own.
    if (settings.pass().writes == output_key && settings.resources.size() < limits::resources &&
        settings.pass().swap.empty()) {
        add_resource();
        NamedResource& between = settings.resources.back();
        if (const TextureSummary* const output = snapshot->texture(output_key);
            output != nullptr && output->shape != snapshot->texture(input_key)->shape) {
            between.format = output->shape.format;
            between.size = output->shape.size;
            if (!output->shape.is_flat())
                between.kind = {output->shape.geometry, output->shape.depth};
        }
        settings.pass().writes = between.name;
        for (auto& entry : settings.pass().bindings)
            entry.second = entry.second == output_key ? between.name : entry.second;
    }
    Pass added = with_kernel({}, "copy").pass();
    added.reads = settings.pass().writes;
    settings.passes.insert(settings.passes.begin() + static_cast<i64>(settings.selected_pass) + 1,
                           std::move(added));
    select_pass(settings.selected_pass + 1, true);
}

void WorkbenchModel::move_pass(std::size_t from, std::size_t to) {
    Pass moved = std::move(settings.passes[from]);
    settings.passes.erase(settings.passes.begin() + static_cast<i64>(from));
    settings.passes.insert(settings.passes.begin() + static_cast<i64>(to), std::move(moved));
    settings.selected_pass = to;
}

void WorkbenchModel::remove_pass() {
    preferences.shelve(settings);
    settings.passes.erase(settings.passes.begin() + static_cast<i64>(settings.selected_pass));
    settings.selected_pass -= settings.selected_pass > 0 ? 1 : 0;
    settings.stops_after_selected = settings.stops_after_selected && settings.passes.size() > 1;
}

void WorkbenchModel::add_resource() {
    if (settings.resources.size() == limits::resources)
        return log.error("passes",
                         fmt::format("there can be at most {} resources", limits::resources));
    int number = 1;
    const auto name = [&] { return fmt::format("texture{}", number); };
    while (std::ranges::count(settings.resources, name(), &NamedResource::name) > 0) ++number;
    settings.resources.push_back({name()});
}

command::Swap WorkbenchModel::swap_command() const {
    const std::vector<std::string> names = settings.texture_names();
    const auto& [first, second] = view.textures;
    if (first == second || std::ranges::count(names, first) + std::ranges::count(names, second) < 2)
        return {};
    return {first, second};
}

const PassStatus* WorkbenchModel::pass_status() const {
    return snapshot->passes.size() == settings.passes.size()
               ? &snapshot->passes[settings.selected_pass]
               : nullptr;
}

std::vector<PinAction> WorkbenchModel::pin_actions(Side side) {
    const bool is_computed = inspection->sides[side].contents.kind == Contents::Kind::computed;
    return is_computed && (side == right || settings.has_pass_list()) ? debug_pin_action(side)
                                                                      : std::vector<PinAction>();
}

void WorkbenchModel::start_debugger(const DebugSubject& subject, Side side, bool from_start) {
    const auto answer = std::make_shared<std::promise<LaunchCopy>>();
    DebugStart start{
        subject,
        [launch = answer->get_future().share()](const std::stop_token&) { return launch.get(); },
        "Workbench"};
    std::optional<std::size_t> pass;
    if (subject.finding) pass = subject.finding->pass.value_or(0);
    if (subject.finding && snapshot->progress.step > 1 && !from_start &&
        (settings.swap_each_step || settings.has_pass_list()))
        start.start_over = [this, subject, side] { start_debugger(subject, side, true); };
    view.running = false;
    send(command::CopyLaunch{
        subject.finding ? snapshot->plan.writes : inspection->sides[side].texture, pass,
        from_start ? subject.finding : std::nullopt, answer});
    shell.debug(std::move(start));
}

}  // namespace texscope::ui
