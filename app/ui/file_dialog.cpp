#include "ui/file_dialog.h"

#include <fmt/format.h>

#include <utility>

#include "platform/files.h"
#include "trace/reader.h"
#include "ui/dialogs.h"
#include "ui/panels.h"

namespace texscope::ui {
namespace fs = std::filesystem;
namespace {

fs::path home_folder() {
    const char* home = std::getenv("HOME");
    return home != nullptr ? home : "/";
}

std::optional<std::size_t> byte_count(const std::string& typed, std::string_view what) {
    if (trim(typed).empty()) return std::nullopt;
    const double number = parse_number(typed).value_or(-1);
    if (!(number >= 0 && number < 1e15))
        throw UsageError(fmt::format("the {} must be a number of bytes", what));
    return static_cast<std::size_t>(number);
}

}  // namespace

void FileDialog::enter(const fs::path& folder) {
    std::error_code failure;
    std::vector<Entry> entries;
    for (fs::directory_iterator entry(folder, failure);
         !failure && entry != fs::directory_iterator(); entry.increment(failure)) {
        std::error_code ignored;
        const std::string name = entry->path().filename();
        if (name.starts_with('.')) continue;
        const bool is_folder = entry->is_directory(ignored);
        const bool is_capture =
            is_folder && request_->opens_anything && trace::looks_like_capture(entry->path());
        entries.push_back({name, is_folder && !is_capture, is_capture});
    }
    problem_ = failure ? fmt::format("cannot list {}: {}", folder.string(), failure.message()) : "";
    if (failure) return;
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
        return std::pair(!a.is_folder, lower_case(a.name)) <
               std::pair(!b.is_folder, lower_case(b.name));
    });
    entries_ = std::move(entries);
    filter_.clear();
    folder_ = fs::canonical(folder, failure);
}

std::vector<const FileDialog::Entry*> FileDialog::matches() const {
    std::vector<const Entry*> listed;
    for (const Entry& entry : entries_) {
        if (filter_.empty() || lower_case(entry.name).find(filter_) != std::string::npos)
            listed.push_back(&entry);
    }
    return listed;
}

void FileDialog::move_pick(int by) {
    const std::vector<const Entry*> listed = matches();
    if (listed.empty()) return;
    const auto picked = std::find_if(listed.begin(), listed.end(),
                                     [&](const Entry* entry) { return entry->name == name_; });
    const int last = static_cast<int>(listed.size()) - 1;
    const int row = picked == listed.end()
                        ? (by > 0 ? 0 : last)
                        : std::clamp(static_cast<int>(picked - listed.begin()) + by, 0, last);
    name_ = listed[row]->name;
    row_to_show_ = row;
}

bool FileDialog::accept_part_of_name(const fs::path& path) {
    enter(path.parent_path());
    if (!problem_.empty()) return true;
    name_ = path.filename();
    filter_ = lower_case(name_);
    const std::vector<const Entry*> listed = matches();
    std::error_code ignored;
    if (listed.size() == 1 && fs::exists(folder_ / listed[0]->name, ignored)) {
        name_ = listed[0]->name;
        return accept();
    }
    problem_ = listed.size() > 1 ? "Several names contain that. Pick one, or type more."
                                 : "There is no such file.";
    return true;
}

bool FileDialog::accept() {
    wants_focus_ = true;
    if (name_.empty() && !(request_->opens_anything && trace::looks_like_capture(folder_)))
        return true;
    const fs::path path =
        (name_.starts_with("~/") ? home_folder() / name_.substr(2) : folder_ / name_)
            .lexically_normal();
    std::error_code ignored;
    if (fs::is_directory(path, ignored) &&
        !(request_->opens_anything && trace::looks_like_capture(path))) {
        enter(path);
        name_.clear();
        return true;
    }
    const bool exists = fs::exists(path, ignored);
    if (!request_->saves && !exists) return accept_part_of_name(path);
    if (request_->saves && exists && std::exchange(confirmed_, path) != path) {
        problem_ = "That file exists. Save again to replace it.";
        return true;
    }
    std::optional<RawLayout> raw;
    try {
        if (request_->saves && fs::exists(path.parent_path(), ignored)) require_writable(path);
        if (request_->opens_anything && is_raw_)
            raw = RawLayout{{raw_format_, parse_size(raw_size_, "the size")},
                            byte_count(raw_pitch_, "pitch"),
                            byte_count(raw_offset_, "offset")};
    } catch (const Error& error) {
        problem_ = error.what();
        return true;
    }
    if (fs::is_directory(path.parent_path(), ignored)) folder_ = path.parent_path();
    request_->on_cancel = {};
    request_->on_choice(path, raw);
    return false;
}

bool FileDialog::draw_entries() {
    const std::vector<const Entry*> listed = matches();
    if (const std::optional<int> row = std::exchange(row_to_show_, std::nullopt)) {
        const float top = static_cast<float>(*row) * ImGui::GetTextLineHeightWithSpacing();
        const float room = ImGui::GetContentRegionAvail().y - ImGui::GetTextLineHeight();
        ImGui::SetScrollY(std::min(top, std::max(ImGui::GetScrollY(), top - room)));
    }
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(listed.size()));
    std::optional<Entry> activated;
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            const Entry& entry = *listed[i];
            const ImVec2 at = ImGui::GetCursorScreenPos();
            ImGui::PushID(i);
            if (ImGui::Selectable("", entry.name == name_, ImGuiSelectableFlags_AllowDoubleClick)) {
                if (!entry.is_folder) name_ = entry.name;
                if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) activated = entry;
                // So that Enter and the arrows go on working. Taken while the button is down, the
                // focus would go back to this row.
                wants_focus_ = !ImGui::IsMouseDown(ImGuiMouseButton_Left);
            }
            ImGui::PopID();
            describe("dialog.entry." + entry.name);
            if (entry.is_capture) {
                draw_text(at, icon::capture, color::recording);
                draw_text(at + ImVec2(px(32) + text_width(entry.name), 0), "capture", color::faint);
            } else {
                draw_text(at, entry.is_folder ? icon::folder : icon::file,
                          entry.is_folder ? color::accent : color::muted);
            }
            draw_text(at + ImVec2(px(22), 0), entry.name, color::text);
        }
    }
    if (listed.empty())
        empty_state(icon::folder,
                    entries_.empty() ? "This folder is empty" : "No name here contains that", "");
    if (activated && activated->is_folder) enter(folder_ / activated->name);
    return !activated || activated->is_folder || accept();
}

void FileDialog::draw_raw_layout() {
    ImGui::Checkbox("Raw dump", &is_raw_);
    describe("dialog.raw", "A file of texels with no header");
    if (!is_raw_) return;
    const auto field = [](const char* name, const char* hint, std::string& value) {
        ImGui::SameLine();
        ImGui::SetNextItemWidth(px(110));
        ImGui::InputTextWithHint(fmt::format("##{}", name).c_str(), hint, &value);
        describe(fmt::format("dialog.{}", name));
    };
    field("size", "width x height", raw_size_);
    ImGui::SameLine();
    ImGui::SetNextItemWidth(px(120));
    format_picker("dialog.format", raw_format_, raw_format_, {},
                  [this](const Format* format) { raw_format_ = format; });
    field("pitch", "pitch in bytes", raw_pitch_);
    field("offset", "offset in bytes", raw_offset_);
}

bool FileDialog::draw_name() {
    if (std::exchange(wants_focus_, false) || ImGui::IsWindowAppearing())
        ImGui::SetKeyboardFocusHere();
    // While the field has the focus it keeps a text of its own, which only a callback can change.
    const auto on_arrow = [](ImGuiInputTextCallbackData* field) {
        FileDialog& dialog = *static_cast<FileDialog*>(field->UserData);
        dialog.move_pick(field->EventKey == ImGuiKey_UpArrow ? -1 : 1);
        field->DeleteChars(0, field->BufTextLen);
        field->InsertChars(0, dialog.name_.c_str());
        field->SelectAll();
        return 0;
    };
    // A copy, because the callback changes name_ while ImGui holds a pointer into this.
    std::string typed = name_;
    ImGui::SetNextItemWidth(ImGui::GetContentRegionAvail().x - px(172));
    const bool entered = ImGui::InputTextWithHint(
        "##name",
        request_->saves ? "A name, or a whole path"
                        : "A name, a part of one such as .cu, or a whole path",
        &typed,
        ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll |
            ImGuiInputTextFlags_CallbackHistory,
        on_arrow, this);
    if (ImGui::IsItemEdited()) problem_.clear();
    // An arrow edits the field too, but must not narrow the list to the row that it picked.
    if (ImGui::IsItemEdited() && !row_to_show_) {
        name_ = typed;
        if (!request_->saves)
            filter_ = name_.find('/') == std::string::npos ? lower_case(name_) : "";
    }
    describe("dialog.name");
    return entered;
}

bool FileDialog::draw_contents() {
    if (ImGui::Button(icon::up)) enter(folder_.parent_path());
    describe("dialog.up", "The folder above");
    ImGui::SameLine();
    if (ImGui::Button(icon::home)) enter(home_folder());
    describe("dialog.home", "Your home folder");
    ImGui::SameLine();
    text(fitted(folder_.string(), ImGui::GetContentRegionAvail().x), color::muted);

    bool stays = true;
    ImGui::PushStyleColor(ImGuiCol_ChildBg, color::panel);
    if (begin_padded_child("entries",
                           {0, std::min(px(300), ImGui::GetIO().DisplaySize.y - px(200))}))
        stays = draw_entries();
    ImGui::EndChild();
    ImGui::PopStyleColor();
    if (request_->opens_anything) draw_raw_layout();

    bool accepted = draw_name();
    ImGui::SameLine();
    accepted = toggle_button(request_->saves ? "Save" : "Open", true, color::accent_fill, px(80)) ||
               accepted;
    describe("dialog.accept");
    ImGui::SameLine();
    if (ImGui::Button("Cancel", {px(80), 0})) stays = false;
    describe("dialog.cancel");
    if (!problem_.empty()) wrapped(problem_, color::warning);
    return stays && (!accepted || accept());
}

void FileDialog::draw(Model& model) {
    if (model.file_request) {
        request_ = std::exchange(model.file_request, std::nullopt);
        const fs::path suggested = request_->suggested;
        std::error_code ignored;
        enter(suggested.has_parent_path()
                  ? suggested.parent_path()
                  : (folder_.empty() ? fs::current_path(ignored) : fs::path(folder_)));
        name_ = suggested.filename();
        confirmed_.clear();
    }
    if (!request_ || modal("file", request_->title, 640, [this] { return draw_contents(); }))
        return;
    if (request_->on_cancel) request_->on_cancel();
    request_.reset();
}

}  // namespace texscope::ui
