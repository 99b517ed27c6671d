#include "ui/viewer/views.h"

#include <glad/gl.h>

#include <cmath>
#include "core/text.h"

namespace texscope::ui {
namespace {

constexpr double zoom_per_notch = 1.25;

Camera fitted_camera(const ViewSettings& view, Size size, const std::array<Rect, 2>& pictures) {
    if (size.width == 0) return view.camera;
    const double width = std::min(pictures[left].size().x, pictures[right].size().x) - px(20);
    const double zoom = std::min(
        width / size.width, (pictures[left].size().y - px(20)) / static_cast<double>(size.height));
    // Whole zooms keep all texels the same size.
    const double room = zoom * (view.shading.surround ? 0.5 : 1);
    return {size.width / 2.0, size.height / 2.0,
            std::clamp(room >= 1 && std::floor(room) > 0.8 * room ? std::floor(room) : room,
                       least_zoom, most_zoom),
            view.camera.flip_y};
}

/// A pane with no picture has the other's size.
Size shown_size(const Model& model, Side side) {
    const std::array<SideInspection, 2>& sides = model.inspection->sides;
    if (sides[side].absence.empty()) return sides[side].shape.size;
    const SideInspection& other = sides[side == left ? right : left];
    return other.absence.empty() ? other.shape.size : Size{};
}

/// Textures of different sizes show the same part of the picture, not the same texels.
Camera camera_of(const Model& model, Side side, const std::array<Rect, 2>& pictures) {
    const ViewSettings& view = model.view;
    const Size size = shown_size(model, side);
    const Size leading_size = shown_size(model, view.leading_side());
    if (size == leading_size || size.area() == 0 || leading_size.area() == 0) return view.camera;
    const Camera own = fitted_camera(view, size, pictures);
    const Camera leading = fitted_camera(view, leading_size, pictures);
    return {view.camera.x * own.x / leading.x, view.camera.y * own.y / leading.y,
            std::clamp(view.camera.zoom * own.zoom / leading.zoom, least_zoom, most_zoom),
            view.camera.flip_y};
}

/// The arguments of a fetch from the sampled texture at that place of a pane's picture.
std::array<double, 5> fetch_at(const Inspection& inspection, Side side, double x, double y) {
    const Shape& shape = inspection.sampled_shape;
    const Size scale = inspection.sampler.normalized ? shape.size : Size{1, 1};
    std::array<double, 5> arguments{static_cast<float>(x / scale.width),
                                    static_cast<float>(y / scale.height)};
    const Point point{static_cast<int>(std::clamp(x, -1.0, 1e7)),
                      static_cast<int>(std::clamp(y, -1.0, 1e7))};
    if (const Tile* const tile = inspection.sides[side].mosaic.tile_at(point);
        tile != nullptr && !shape.is_flat())
        std::ranges::copy(
            fetch_arguments(fetch_function(shape),
                            centre_of(shape, inspection.sampler, tile->place_at(point))),
            arguments.begin());
    return arguments;
}

void handle_pointer(Model& model, Side side, const Projection& projection) {
    const Rect& picture = projection.area;
    ImGui::SetCursorScreenPos(picture.min);
    ImGui::InvisibleButton(side == left ? "left" : "right", picture.size(),
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);
    describe(side == left ? "left_pane" : "right_pane");
    if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return;
    const ImGuiIO& io = ImGui::GetIO();
    Camera& camera = model.view.camera;
    const auto [x, y] = projection.to_texels(io.MousePos + ImVec2(0.5F, 0.5F));
    const Point texel{static_cast<int>(std::floor(std::clamp(x, -1e7, 1e7))),
                      static_cast<int>(std::floor(std::clamp(y, -1e7, 1e7)))};
    const Size size = model.inspection->sides[side].shape.size;
    model.panes.hover = texel;
    model.panes.hovered_side = side;
    if (size.contains(texel))
        model.panes.mouse = {static_cast<float>(x), static_cast<float>(y), io.MouseDown[0]};

    const auto take_lead = [&] {
        camera = projection.camera;
        model.view.camera_on_left =
            side == left && shown_size(model, left) != shown_size(model, right);
    };
    const bool active = ImGui::IsItemActive();
    if (active &&
        ((io.MouseDown[1] && model.view.tab == Tab::sampler) || (io.MouseDown[0] && io.KeyShift))) {
        model.view.probe = fetch_at(*model.inspection, side, x, y);
        model.view.tab = Tab::sampler;
    } else if (active && io.MouseDown[1]) {
        model.pin_at(texel, side);
        if (model.view.pin && model.view.tab != Tab::history && model.view.tab != Tab::variables)
            model.view.tab = Tab::texel;
    } else if (active && !ImGui::IsItemActivated() &&
               (io.MouseDelta.x != 0 || io.MouseDelta.y != 0)) {
        take_lead();
        camera.x -= io.MouseDelta.x / camera.zoom;
        camera.y -= io.MouseDelta.y / camera.zoom * (camera.flip_y ? -1 : 1);
        model.view.fit = false;
    }
    if (io.MouseWheel != 0) {
        take_lead();
        const double before = camera.zoom;
        model.zoom_to(before * std::pow(zoom_per_notch, io.MouseWheel));
        camera.x = x + (camera.x - x) * before / camera.zoom;
        camera.y = y + (camera.y - y) * before / camera.zoom;
    }
}

/// A first line, and below it any detail.
void draw_status(std::string_view status, const Rect& picture) {
    if (status.empty()) return;
    const std::size_t title_end = std::min(status.find('\n'), status.size());
    const std::string detail(status.substr(std::min(title_end + 1, status.size())));
    const float wrap = std::max(px(60), picture.size().x - px(56));
    const std::string title = fitted(status.substr(0, title_end), wrap + px(28));
    const ImVec2 below =
        detail.empty()
            ? ImVec2()
            : ImGui::CalcTextSize(detail.c_str(), nullptr, false, wrap) + ImVec2(0, px(3));
    const float line = ImGui::GetTextLineHeight();
    const ImVec2 half = ImVec2(std::max(text_width(title), below.x), line + below.y) * 0.5F;
    const ImVec2 centre = picture.centre();
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    draw.AddRectFilled(centre - half - ImVec2(px(12), px(7)), centre + half + ImVec2(px(12), px(7)),
                       with_alpha(color::bar, 235), px(6));
    draw_text(centre - ImVec2(text_width(title) / 2, half.y), title, color::text);
    draw.AddText(nullptr, 0,
                 {std::floor(centre.x - below.x / 2), std::floor(centre.y - half.y + line + px(3))},
                 color::muted, detail.c_str(), nullptr, wrap);
}

void draw_pin_actions(Model& model, Side side, const Rect& picture) {
    const std::vector<PinAction> actions = model.pin_actions(side);
    if (actions.empty()) return;
    const auto label = [&](const PinAction& action) {
        return &action == actions.data()
                   ? action.label + " " + model.inspection->sides[side].text_of(*model.view.pin)
                   : action.label;
    };
    ImVec2 size{-px(4), ImGui::GetFrameHeight()};
    for (const PinAction& action : actions) size.x += button_width(label(action)) + px(4);
    ImGui::SetCursorScreenPos({std::floor(picture.centre().x - size.x / 2), picture.min.y + px(8)});
    const std::string prefix = side == left ? "left." : "right.";
    if (begin_plain_child((prefix + "actions").c_str(), size)) {
        for (const PinAction& action : actions) {
            if (toggle_button(label(action) + "###" + action.label, true)) action.run();
            describe(prefix + lower_case(action.label), action.tooltip);
            ImGui::SameLine(0, px(4));
        }
    }
    ImGui::EndChild();
}

}  // namespace

void Views::refresh(Model& model, const TextureLender& lend, const std::array<Rect, 2>& pictures) {
    const float density = ImGui::GetIO().DisplayFramebufferScale.x;
    is_current_ = lend([&](const std::array<Presented, 2>& presented) {
        bool drew = false;
        for (const Side side : {left, right}) {
            if (presented[side].shape.format == nullptr) continue;
            const ImVec2 pixels = pictures[side].size() * density;
            PaneScene scene{.subject = presented[side],
                            .shading = model.view.shading_of(side),
                            .camera = camera_of(model, side, pictures),
                            .pixels = {static_cast<int>(pixels.x), static_cast<int>(pixels.y)}};
            scene.camera.zoom *= density;
            scene.marks_are_changes = model.inspection->marks_are_changes;
            if (scene.subject.texels.name == 0) scene.subject.texels.region = {};
            const Inspection& inspection = *model.inspection;
            if (side == right && scene.shading.difference && inspection.difference) {
                scene.other = presented[left];
                scene.compared_channels = inspection.difference->channels;
                scene.largest_difference = inspection.difference->largest;
            }
            scene.enlarges_non_finite =
                scene.shading.non_finite && holds_non_finite(inspection.sides[side]);
            if (scene.shading.surround && inspection.sides[side].texture == inspection.sampled &&
                inspection.sampled_shape.is_flat())
                scene.surround = model.inspection->sampler;
            model.attempt([&] { drew = renderer_.draw(scene, canvases_[side]) || drew; });
        }
        if (drew) glFinish();
    });
}

void Views::draw_picture(const Model& model, Side side, const Projection& projection) const {
    const Rect& area = projection.area;
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const std::optional<PaneScene>& scene = canvases_[side].scene;
    const bool is_blank = !scene || !model.inspection->sides[side].absence.empty();
    if (is_blank || !is_current_) draw.AddRectFilled(area.min, area.max, color::backdrop);
    if (is_blank) return;
    const double half_width = scene->pixels.width / 2.0 / scene->camera.zoom;
    const double half_height =
        scene->pixels.height / 2.0 / scene->camera.zoom * (scene->camera.flip_y ? -1 : 1);
    const Rect moved{
        projection.to_screen(scene->camera.x - half_width, scene->camera.y - half_height),
        projection.to_screen(scene->camera.x + half_width, scene->camera.y + half_height)};
    const Rect& where = is_current_ ? area : moved;
    draw.AddImage(texture_id(canvases_[side].canvas.texture().name()), where.min, where.max);
    if (model.inspection->sides[side].shape.format != nullptr)
        draw_overlays(model, side, projection);
}

void Views::draw(Model& model, const TextureLender& lend, const std::array<Rect, 2>& areas,
                 const PaneCaptions& captions) {
    model.panes.hover.reset();
    model.panes.mouse = {};
    std::array<Rect, 2> pictures = areas;
    for (Rect& picture : pictures) picture.min.y += px(30);
    for (const Side side : {left, right}) {
        ImGui::SetCursorScreenPos(areas[side].min + ImVec2(px(10), px(4)));
        ImGui::AlignTextToFramePadding();
        captions.header(side, areas[side]);
        handle_pointer(model, side, {pictures[side], camera_of(model, side, pictures)});
    }
    if (model.view.fit) {
        model.view.camera_on_left = false;
        model.view.camera = fitted_camera(model.view, shown_size(model, right), pictures);
    }
    // Panes of one size then ask for the same region, and can share a copy of it after a swap.
    const Side wider = pictures[left].size().x > pictures[right].size().x ? left : right;
    for (const Side side : {left, right}) {
        const Camera camera = camera_of(model, side, pictures);
        model.panes.visible[side] = Projection{pictures[wider], camera}.visible();
        model.panes.shows_cells[side] = camera.zoom >= zoom_for_values(1);
    }
    refresh(model, lend, pictures);

    for (const Side side : {left, right}) {
        ImGui::PushClipRect(pictures[side].min, pictures[side].max, true);
        draw_picture(model, side, {pictures[side], camera_of(model, side, pictures)});
        draw_status(captions.status(side), pictures[side]);
        ImGui::PopClipRect();
        draw_pin_actions(model, side, pictures[side]);
    }
}

}  // namespace texscope::ui
