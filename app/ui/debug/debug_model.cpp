#include "ui/debug/debug_model.h"

#include <fmt/format.h>

#include <utility>

#include "core/sampler/fetch_call.h"
#include "io/image_file.h"

namespace texscope::ui {
namespace {

bool is_fetch(const debug::ThreadTrace& trace, const debug::ImageAccess& access) {
    return trace.code->sites[access.site].kind <= AccessKind::gather;
}

}  // namespace

DebugModel::DebugModel(DebugStart asked, Shell& window, Log& messages, Preferences& shared,
                       std::function<void()> on_news)
    : Model(window, messages, shared, &Preferences::debug_layout),
      start(std::move(asked)),
      worker_(start.copy_launch, std::move(on_news)) {
    view.tab = Tab::variables;
    view.running = false;
    const DebugSubject& subject = start.subject;
    if (subject.texels.empty()) {
        worker_.ask(DebugWorker::thread, [this, asked = subject.finding](
                                             debug::Debugger& debugger,
                                             const std::stop_token& stop) {
            const std::optional<Finding>& first = debugger.launch().first_finding;
            const std::optional<Finding> finding = first ? first : asked;
            const ThreadPlace place =
                finding ? finding->first_thread.value_or(ThreadPlace()) : ThreadPlace();
            return [this, finding,
                    thread = std::make_shared<debug::ThreadTrace>(debugger.follow(place, stop))] {
                start.subject.finding = finding;
                take_thread(DebugWorker::thread, thread);
            };
        });
    }
    for (std::size_t i = 0; i < subject.texels.size(); ++i)
        ask_for_thread(i == 0 ? DebugWorker::thread : DebugWorker::other_thread, subject.texels[i]);
    if (subject.picture) show_picture(subject.picture);
    worker_.ask(DebugWorker::survey,
                [this](debug::Debugger& debugger, const std::stop_token& stop) {
                    return [this, made = debugger.survey(stop)] { survey = made; };
                });
}

void DebugModel::ask_for_thread(DebugWorker::Kind kind, const TexelPlace& place) {
    failure.clear();
    worker_.ask(kind, [this, kind, place, is_thread = picture != nullptr](
                          debug::Debugger& debugger, const std::stop_token& stop) {
        const LaunchCopy& launch = debugger.launch();
        if (!is_thread && !launch.target)
            throw UsageError(launch.kernel + " does not use this texture");
        const auto thread = std::make_shared<debug::ThreadTrace>(
            is_thread ? debugger.follow(debug::ThreadMap(launch).thread_at(place), stop)
                      : debugger.follow_writer({*launch.target, place}, stop));
        return [this, kind, thread] { take_thread(kind, thread); };
    });
}

void DebugModel::take_thread(DebugWorker::Kind kind,
                             std::shared_ptr<const debug::ThreadTrace> thread) {
    const std::shared_ptr<const debug::ThreadTrace> before = trace;
    (kind == DebugWorker::thread ? trace : other) = std::move(thread);
    if (!trace) return;
    parting = other ? parting_step(*trace, *other) : std::nullopt;
    if (kind != DebugWorker::thread) return go_to_step(parting.value_or(step_));
    const std::optional<Finding>& finding = start.subject.finding;
    finding_step = finding ? step_of_finding(*trace, finding->where) : std::nullopt;
    non_finite_step = first_non_finite(*trace);
    const auto last = static_cast<u32>(trace->steps.size() - 1);
    if (before)
        return go_to_step(
            matching_step(*before, step_, *trace).value_or(trace->writing_step.value_or(last)));

    const LaunchCopy& launch = *trace->launch;
    const auto read = std::ranges::find_if(launch.storages, [](const LaunchCopy::Storage& one) {
        return one.after.empty() && one.shown_as != nullptr;
    });
    show_storage(left, read != launch.storages.end()
                           ? std::optional<std::size_t>(read - launch.storages.begin())
                           : launch.target);
    if (!picture) show_result();
    go_to_step(finding_step.value_or(trace->writing_step.value_or(trace->cut.empty() ? 0 : last)));
    std::optional<TexelPlace> texel;
    if (!start.subject.texels.empty()) texel = start.subject.texels[0];
    if (finding) texel = debug::ThreadMap(launch).place_of(trace->thread);
    if (!texel || !launch.target || launch.storages[*launch.target].shown_as == nullptr) return;
    go_to(launch.storages[*launch.target].shape, *texel, right);
}

void DebugModel::show_storage(Side side, std::optional<std::size_t> storage) {
    const LaunchCopy::Storage* const shown = storage ? &trace->launch->storages[*storage] : nullptr;
    const bool is_result = side == right && shown != nullptr && !shown->after.empty();
    const std::string name =
        shown != nullptr ? shown->name + (is_result ? ", after the launch" : ", before the launch")
                         : "The launch changes nothing";
    attempt([&] {
        const auto make = [&] {
            return shown != nullptr
                       ? debug::picture_of(*shown, is_result ? shown->after : shown->before)
                       : Image();
        };
        wants_range_[side] = texels.show(side, name, make, "No picture") || wants_range_[side];
    });
}

void DebugModel::show_result() {
    if (trace) show_storage(right, trace->launch->target);
}

std::span<const debug::ImageAccess> DebugModel::accesses() const {
    const std::vector<debug::ImageAccess>& all = trace->accesses;
    return {std::ranges::lower_bound(all, step_, {}, &debug::ImageAccess::step),
            std::ranges::upper_bound(all, step_, {}, &debug::ImageAccess::step)};
}

void DebugModel::go_to_step(std::optional<u32> step) {
    if (!trace || !step) return;
    step_ = std::min(*step, static_cast<u32>(trace->steps.size() - 1));
    stack_ = call_stack(*trace, step_);
    other_step = other ? matching_step(*trace, step_, *other) : std::nullopt;
    show_call(0);
    const std::span earlier(trace->accesses.data(), std::to_address(accesses().end()));
    const auto latest =
        std::find_if(earlier.rbegin(), earlier.rend(),
                     [&](const debug::ImageAccess& one) { return is_fetch(*trace, one); });
    latest != earlier.rend() ? show_fetch(*latest) : view.probe.reset();
}

void DebugModel::move(debug::Move how, debug::Direction direction) {
    if (trace) go_to_step(moved(*trace, step_, how, direction, breakpoints));
}

void DebugModel::run_to(const SourceLine& line) {
    if (trace)
        go_to_step(moved(*trace, step_, debug::Move::on, debug::Direction::forwards, {&line, 1}));
}

void DebugModel::toggle_breakpoint(const SourceLine& line) {
    if (std::erase(breakpoints, line) == 0) breakpoints.push_back(line);
}

void DebugModel::show_call(std::size_t index) {
    shown_call_ = index;
    chosen_line = shown_call().line;
    ++revision_;
}

void DebugModel::show_fetch(const debug::ImageAccess& fetch) {
    const LaunchCopy::Object* const object = debug::object_of(*trace->launch, fetch.handle, false);
    view.probe.reset();
    if (object == nullptr || !is_fetch(*trace, fetch)) return;
    show_storage(left, object->view.target);
    const Shape& shape = trace->launch->storages[*object->view.target].shape;
    Sampler sampler = object->view.sampler;
    Coordinates at = fetch.at;
    const debug::ImageSite& site = trace->code->sites[fetch.site];
    // Plain memory is shown in rows.
    if (site.geometry == Geometry::linear_memory && shape.geometry != site.geometry) {
        const Point texel = point_at(at.layer, shape.size.width);
        sampler = {.address_x = Address::border,
                   .address_y = Address::border,
                   .read_mode = sampler.read_mode};
        at = centre_of(shape, sampler, {texel.x, texel.y});
    }
    if (site.kind == AccessKind::gather) sampler.filter = Filter::linear;
    at.level += static_cast<float>(object->view.level);
    texels.set_sampler(sampler);
    std::ranges::copy(fetch_arguments(fetch_function(shape), at), view.probe.emplace().begin());
}

void DebugModel::show_picture(std::optional<debug::PictureRequest> request) {
    failure.clear();
    wanted_picture = std::move(request);
    if (!wanted_picture) return picture.reset(), show_result();
    worker_.ask(DebugWorker::picture, [this, asked = *wanted_picture](debug::Debugger& debugger,
                                                                      const std::stop_token& stop) {
        return
            [this, made = std::make_shared<debug::VariablePicture>(debugger.picture(asked, stop))] {
                if (wanted_picture != made->request) return;
                view.fit = view.fit || !picture;
                picture = made;
                const debug::PictureRequest& shown = made->request;
                texels.show(right,
                            fmt::format("{} {}:{} {}", shown.name, shown.where.file,
                                        shown.where.line, shown.visit.value_or(debug::none)),
                            [&] { return made->values; });
                texels.mark_unreached(made->reached);
                wants_range_[right] = true;
            };
    });
}

void DebugModel::forget_other() { other.reset(), other_step.reset(), parting.reset(); }

InspectionRequest DebugModel::request() const {
    InspectionRequest request = inspection_request(true);
    if (view.probe) request.probe_bits = bits_as<std::array<u64, 5>>(*view.probe);
    request.probe_form = view.probe_form;
    return request;
}

void DebugModel::follow() {
    attempt([&] {
        for (const std::string& message : worker_.take_news()) failure = message;
        if (const auto news = texels.inspect(request())) inspection = news;
    });
    if (!worker_.is_working_on(DebugWorker::picture) && !worker_.has_news())
        wanted_picture = picture ? std::optional(picture->request) : std::nullopt;
    for (const Side side : {left, right}) {
        const SideInspection& shown = inspection->sides[side];
        if (!shown.statistics || !std::exchange(wants_range_[side], false)) continue;
        const ChannelStatistics values = colours_of(shown, view.shading);
        const Format& format = *shown.shape.format;
        Range range = format.is_float() || format.is_integer() ? range_to_show(values, format)
                                                               : Shading().range_for(format);
        if (side == right && picture && values.has_finite() && values.minimum < values.maximum)
            range = {values.minimum, values.maximum};
        if (side == right && picture && picture->request.name.empty())
            range = {0, std::max(values.maximum, 1.0)};
        (side == left ? view.left_range : view.shading.range) = range;
    }
    settle_range();
}

void DebugModel::save_texture(const std::string& key, const std::string& path) {
    save_and_log(path, texels.textures().at(key).texture->download(), log);
}

std::vector<PinAction> DebugModel::pin_actions(Side side) {
    const std::optional<TexelPlace> place =
        side == right && trace ? pinned_place(side) : std::nullopt;
    if (!place || debug::ThreadMap(*trace->launch).thread_at(*place) == trace->thread) return {};
    return {{"Debug", "Go to this thread, at the same line",
             [this, place] { ask_for_thread(DebugWorker::thread, *place); }},
            {"Compare", "Show this thread beside the other, from where they part",
             [this, place] { ask_for_thread(DebugWorker::other_thread, *place); }}};
}

}  // namespace texscope::ui
