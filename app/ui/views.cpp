#include "ui/views.h"

#include <fmt/format.h>
#include <glad/gl.h>

namespace texscope::ui {
namespace {

constexpr double zoom_per_notch = 1.25;

std::string title_of(const TextureSummary& texture) {
    if (texture.key == input_key) return "Input";
    if (texture.key == output_key) return "Output";
    if (texture.key == reference_key) return "Reference";
    return texture.key.starts_with('@') ? texture.key.substr(1) : texture.label;
}

void draw_header(Model& model, Side side, const Rect& area) {
    const Snapshot& snapshot = *model.snapshot;
    const TextureSummary* shown = snapshot.texture(snapshot.inspection.sides[side].texture);
    ImGui::SetCursorScreenPos(area.min + ImVec2(px(10), px(4)));
    ImGui::AlignTextToFramePadding();
    if (shown == nullptr) return strong(side == left ? "Input" : "Output");
    const std::string name = side == left ? "left_texture" : "right_texture";
    if (snapshot.textures.size() > 2) {
        ImGui::SetNextItemWidth(px(120));
        combo(name, title_of(*shown), "Which texture this pane shows", [&] {
            for (const TextureSummary& texture : snapshot.textures) {
                if (option({title_of(texture), to_string(texture.shape)}, &texture == shown))
                    model.view.textures[side] = texture.key;
            }
        });
    } else {
        strong(title_of(*shown));
    }
    ImGui::SameLine(0, px(8));
    const bool of_pair = shown->key == input_key || shown->key == output_key;
    if (of_pair) {
        badge(shown->label, shown->label == "A" ? color::texture_a : color::texture_b);
        describe(
            name + ".label",
            "The texture that has this role now. Swap exchanges the roles; no texel is copied.");
        ImGui::SameLine(0, px(8));
    }
    ImGui::AlignTextToFramePadding();
    const std::string_view remark =
        side == right && model.view.shading.difference ? "  ·  difference from the left" : "";
    text(fitted(fmt::format("{} × {}  {}{}", shown->shape.size.width, shown->shape.size.height,
                            shown->shape.format->name, remark),
                area.max.x - ImGui::GetCursorScreenPos().x - px(8)),
         color::muted);
}

void fit_camera(Model& model, const std::array<Rect, 2>& pictures) {
    Size size;
    for (const SideInspection& shown : model.snapshot->inspection.sides) {
        size = {std::max(size.width, shown.shape.size.width),
                std::max(size.height, shown.shape.size.height)};
    }
    if (size.width == 0) return;
    const double width = std::min(pictures[left].size().x, pictures[right].size().x) - px(20);
    const double zoom = std::min(
        width / size.width, (pictures[left].size().y - px(20)) / static_cast<double>(size.height));
    Camera& camera = model.view.camera;
    camera.x = size.width / 2.0;
    camera.y = size.height / 2.0;
    // Whole zooms keep all texels the same size.
    const double room = zoom * (model.view.shading.surround ? 0.5 : 1);
    camera.zoom = std::clamp(room >= 1 && std::floor(room) > 0.8 * room ? std::floor(room) : room,
                             least_zoom, most_zoom);
}

void handle_pointer(Model& model, Side side, const Rect& picture) {
    ImGui::SetCursorScreenPos(picture.min);
    ImGui::InvisibleButton(side == left ? "left" : "right", picture.size(),
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);
    describe(side == left ? "left_pane" : "right_pane");
    if (!ImGui::IsItemHovered() && !ImGui::IsItemActive()) return;
    const ImGuiIO& io = ImGui::GetIO();
    Camera& camera = model.view.camera;
    const auto [x, y] = Projection{picture, camera}.to_texels(io.MousePos + ImVec2(0.5F, 0.5F));
    const Point texel{static_cast<int>(std::floor(std::clamp(x, -1e7, 1e7))),
                      static_cast<int>(std::floor(std::clamp(y, -1e7, 1e7)))};
    const Size size = model.snapshot->inspection.sides[side].shape.size;
    model.hover = texel;
    model.hovered_side = side;
    if (size.contains(texel))
        model.mouse = {static_cast<float>(x), static_cast<float>(y), io.MouseDown[0]};

    const bool active = ImGui::IsItemActive();
    if (active &&
        ((io.MouseDown[1] && model.view.tab == Tab::sampler) || (io.MouseDown[0] && io.KeyShift))) {
        const Plan& plan = model.snapshot->plan;
        const Size scale = plan.sampler.normalized ? plan.input.size : Size{1, 1};
        model.view.probe = {static_cast<float>(x / scale.width),
                            static_cast<float>(y / scale.height)};
        model.view.tab = Tab::sampler;
    } else if (active && io.MouseDown[1]) {
        model.view.pin = size.contains(texel) ? std::optional(texel) : std::nullopt;
        if (model.view.pin && model.view.tab != Tab::history) model.view.tab = Tab::texel;
    } else if (active && !ImGui::IsItemActivated() &&
               (io.MouseDelta.x != 0 || io.MouseDelta.y != 0)) {
        camera.x -= io.MouseDelta.x / camera.zoom;
        camera.y -= io.MouseDelta.y / camera.zoom * (camera.flip_y ? -1 : 1);
        model.view.fit = false;
    }
    if (io.MouseWheel != 0) {
        const double before = camera.zoom;
        model.zoom_to(before * std::pow(zoom_per_notch, io.MouseWheel));
        camera.x = x + (camera.x - x) * before / camera.zoom;
        camera.y = y + (camera.y - y) * before / camera.zoom;
    }
}

}  // namespace

void Views::refresh(Model& model, Engine& engine, const std::array<Rect, 2>& pictures) {
    const float density = ImGui::GetIO().DisplayFramebufferScale.x;
    is_current_ = engine.borrow_textures([&](const std::array<Presented, 2>& presented) {
        bool drew = false;
        for (const Side side : {left, right}) {
            if (presented[side].shape.format == nullptr) continue;
            const ImVec2 pixels = pictures[side].size() * density;
            PaneScene scene{presented[side],
                            {},
                            0,
                            {},
                            model.view.shading,
                            model.view.camera,
                            {static_cast<int>(pixels.x), static_cast<int>(pixels.y)}};
            scene.camera.zoom *= density;
            if (scene.subject.texels.name == 0) scene.subject.texels.region = {};
            const Inspection& inspection = model.snapshot->inspection;
            if (side == right && scene.shading.difference && inspection.difference) {
                scene.other = presented[left];
                scene.largest_difference = inspection.difference->largest;
            }
            scene.enlarges_non_finite =
                scene.shading.non_finite && holds_non_finite(*model.snapshot, side);
            if (scene.shading.surround && inspection.sides[side].texture == input_key)
                scene.surround = model.snapshot->plan.sampler;
            model.attempt([&] { drew = renderer_.draw(scene, canvases_[side]) || drew; });
        }
        if (drew) glFinish();
    });
}

void Views::draw_picture(const Model& model, Side side, const Projection& projection) const {
    const Rect& area = projection.area;
    ImDrawList& draw = *ImGui::GetWindowDrawList();
    const std::optional<PaneScene>& scene = canvases_[side].scene;
    if (!scene || !is_current_) draw.AddRectFilled(area.min, area.max, color::backdrop);
    if (!scene) return;
    const double half_width = scene->pixels.width / 2.0 / scene->camera.zoom;
    const double half_height =
        scene->pixels.height / 2.0 / scene->camera.zoom * (scene->camera.flip_y ? -1 : 1);
    const Rect moved{
        projection.to_screen(scene->camera.x - half_width, scene->camera.y - half_height),
        projection.to_screen(scene->camera.x + half_width, scene->camera.y + half_height)};
    const Rect& where = is_current_ ? area : moved;
    draw.AddImage(texture_id(canvases_[side].canvas.texture().name()), where.min, where.max);
    if (model.snapshot->inspection.sides[side].shape.format != nullptr)
        draw_overlays(model, side, projection);
}

void Views::draw(Model& model, Engine& engine, const std::array<Rect, 2>& areas) {
    model.hover.reset();
    model.mouse = {};
    std::array<Rect, 2> pictures = areas;
    for (const Side side : {left, right}) {
        pictures[side].min.y += px(30);
        draw_header(model, side, areas[side]);
        handle_pointer(model, side, pictures[side]);
    }
    if (model.view.fit) fit_camera(model, pictures);
    const Side wider = pictures[left].size().x > pictures[right].size().x ? left : right;
    model.visible = Projection{pictures[wider], model.view.camera}.visible();
    model.wants_cells = model.view.camera.zoom >= zoom_for_values(1);
    refresh(model, engine, pictures);

    const Snapshot& snapshot = *model.snapshot;
    for (const Side side : {left, right}) {
        ImGui::PushClipRect(pictures[side].min, pictures[side].max, true);
        draw_picture(model, side, {pictures[side], model.view.camera});
        std::string_view status;
        if (!snapshot.ready) {
            status = "Starting the device…";
        } else if (side == right && !snapshot.can_step) {
            status = snapshot.compiling ? "Compiling…" : "The kernel cannot run: see the log";
        } else if (side == right && !snapshot.findings.empty() &&
                   (snapshot.findings[0].rule == Rule::kernel_crashed ||
                    snapshot.findings[0].rule == Rule::kernel_timeout)) {
            status = "The last launch did not finish: see the log";
        } else if (side == right && snapshot.idle && snapshot.progress.step == 0 &&
                   snapshot.progress.input_is_source) {
            status = "No step has run yet: press Run or Step";
        }
        if (!status.empty()) {
            const ImVec2 half = ImVec2(text_width(status) / 2, ImGui::GetTextLineHeight() / 2);
            const ImVec2 centre = pictures[side].centre();
            ImGui::GetWindowDrawList()->AddRectFilled(centre - half - ImVec2(px(12), px(7)),
                                                      centre + half + ImVec2(px(12), px(7)),
                                                      with_alpha(color::bar, 235), px(6));
            draw_text(centre - half, status, color::text);
        }
        ImGui::PopClipRect();
    }
}

}  // namespace texscope::ui
