#include "ui/widgets/file_dialog.h"

#include <fmt/format.h>

#include <utility>

#include "core/error.h"
#include "platform/files.h"
#include "trace/capture/reader.h"
#include "ui/widgets/format_picker.h"
#include "ui/widgets/modal.h"
#include "ui/widgets/widgets.h"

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

/// The end of "v1.2" is part of the name.
bool has_extension(const fs::path& path) {
    return path.extension().string().find_first_not_of(".0123456789") != std::string::npos;
}

}  // namespace

fs::path FileDialog::path_of(const std::string& typed) const {
    return (typed.starts_with("~/") ? home_folder() / typed.substr(2) : folder_ / typed)
        .lexically_normal();
}

bool FileDialog::suits(const fs::path& file) const {
    return request_->extensions.empty() ||
           is_one_of(lower_case(file.extension().string()), request_->extensions);
}

bool FileDialog::list(const fs::path& folder) {
    std::error_code failure;
    std::vector<Entry> entries;
    for (fs::directory_iterator entry(folder, failure);
         !failure && entry != fs::directory_iterator(); entry.increment(failure)) {
        std::error_code ignored;
        const std::string name = entry->path().filename();
        if (name.starts_with('.')) continue;
        const bool is_folder = entry->is_directory(ignored);
        if (!is_folder && (request_->makes_folder || !suits(name))) continue;
        const bool is_capture =
            is_folder && request_->opens_anything && trace::looks_like_capture(entry->path());
        entries.push_back({name, is_folder && !is_capture, is_capture});
    }
    problem_ = failure ? fmt::format("cannot list {}: {}", folder.string(), failure.message()) : "";
    if (failure) return false;
    std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
        return std::pair(!a.is_folder, lower_case(a.name)) <
               std::pair(!b.is_folder, lower_case(b.name));
    });
    entries_ = std::move(entries);
    listed_folder_ = fs::canonical(folder, failure);
    return true;
}

void FileDialog::enter(const fs::path& folder) {
    if (!list(folder)) return;
    folder_ = listed_folder_;
    name_.erase(0, std::exchange(typed_folder_, {}).size());
    filter_.clear();
}

void FileDialog::narrow() {
    const std::size_t start = name_.rfind('/') + 1;
    filter_ = lower_case(name_.substr(start));
    const std::string folder = name_.substr(0, start);
    if (std::exchange(typed_folder_, folder) != folder && !list(path_of(folder))) entries_.clear();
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
    const auto picked = std::find_if(listed.begin(), listed.end(), [&](const Entry* entry) {
        return typed_folder_ + entry->name == name_;
    });
    const int last = static_cast<int>(listed.size()) - 1;
    const int row = picked == listed.end()
                        ? (by > 0 ? 0 : last)
                        : std::clamp(static_cast<int>(picked - listed.begin()) + by, 0, last);
    name_ = typed_folder_ + listed[row]->name;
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
    const fs::path path = path_of(name_);
    std::error_code ignored;
    if (fs::is_directory(path, ignored) &&
        !(request_->opens_anything && trace::looks_like_capture(path))) {
        enter(path);
        name_ = typed_folder_;
        return true;
    }
    if (request_->saves) return accept_for_saving(path);
    return fs::exists(path, ignored) ? choose(path) : accept_part_of_name(path);
}

bool FileDialog::accept_for_saving(fs::path path) {
    if (!has_extension(path) && !request_->extensions.empty()) {
        const fs::path suggested = request_->suggested;
        path += suits(suggested) ? suggested.extension() : split(request_->extensions, ' ')[0];
    }
    if (!suits(path)) {
        problem_ = fmt::format("The name must end in one of {}",
                               fmt::join(split(request_->extensions, ' '), ", "));
        return true;
    }
    std::error_code ignored;
    if (!fs::exists(path, ignored) || confirmed_ == path) return choose(path);
    if (!request_->makes_folder) confirmed_ = path;
    problem_ = printable(path.filename().string()) +
               (request_->makes_folder ? " is a file. Name a new folder." : " exists. Replace it?");
    return true;
}

bool FileDialog::choose(const fs::path& path) {
    std::error_code ignored;
    std::optional<RawLayout> raw;
    try {
        // A new folder is made with its parents.
        if (request_->saves && (!request_->makes_folder || fs::exists(path.parent_path(), ignored)))
            require_writable(path);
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

const char* FileDialog::why_nothing_is_listed() const {
    std::error_code ignored;
    if (!fs::is_directory(path_of(typed_folder_), ignored)) return "There is no such folder";
    if (!entries_.empty()) return "No name here contains that";
    if (request_->makes_folder) return "There are no folders here";
    return request_->extensions.empty() ? "This folder is empty" : "No file of this kind is here";
}

bool FileDialog::draw_entries() {
    std::vector<const Entry*> listed = matches();
    // A new name matches nothing, and its folder may still have to be chosen.
    if (listed.empty() && request_->saves) {
        for (const Entry& entry : entries_) listed.push_back(&entry);
    }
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
            const std::string name = typed_folder_ + entry.name;
            if (ImGui::Selectable("", name == name_, ImGuiSelectableFlags_AllowDoubleClick)) {
                if (!entry.is_folder && std::exchange(name_, name) != name) problem_.clear();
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
    if (listed.empty()) empty_state(icon::folder, why_nothing_is_listed(), "");
    if (activated && activated->is_folder) enter(listed_folder_ / activated->name);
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
    if (std::exchange(wants_focus_, false) || ImGui::IsWindowAppearing()) focus_next_field();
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
        narrow();
    }
    describe("dialog.name");
    // A held Enter key must not also confirm the overwrite question that it opened.
    wants_focus_ = wants_focus_ || entered;
    return entered && enter_was_struck();
}

bool FileDialog::draw_contents() {
    const auto go_to = [this](const fs::path& folder) {
        enter(folder);
        wants_focus_ = true;
    };
    if (ImGui::Button(icon::up)) go_to(listed_folder_.parent_path());
    describe("dialog.up", "The folder above");
    ImGui::SameLine();
    if (ImGui::Button(icon::home)) go_to(home_folder());
    describe("dialog.home", "Your home folder");
    ImGui::SameLine();
    text(fitted(listed_folder_.string(), ImGui::GetContentRegionAvail().x), color::muted);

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
    // The overwrite question must be on screen for a confirmation to count.
    if (problem_.empty()) confirmed_.clear();
    const char* const verb = request_->saves ? (confirmed_.empty() ? "Save" : "Replace") : "Open";
    accepted = toggle_button(verb, true, color::accent_fill, px(80)) || accepted;
    describe("dialog.accept");
    ImGui::SameLine();
    if (ImGui::Button("Cancel", {px(80), 0})) stays = false;
    describe("dialog.cancel");
    if (!problem_.empty()) wrapped(problem_, color::warning);
    return stays && (!accepted || accept());
}

void FileDialog::abandon() {
    next_.reset();
    is_abandoned_ = true;
    if (request_) request_->on_cancel = nullptr;
}

void FileDialog::draw() {
    if (next_) {
        request_ = std::exchange(next_, std::nullopt);
        is_abandoned_ = false;
        const fs::path suggested = request_->suggested;
        std::error_code ignored;
        typed_folder_.clear();
        enter(suggested.has_parent_path()
                  ? suggested.parent_path()
                  : (folder_.empty() ? fs::current_path(ignored) : fs::path(folder_)));
        name_ = suggested.filename();
        confirmed_.clear();
    }
    if (!request_ ||
        modal("file", request_->title, 640, [this] { return !is_abandoned_ && draw_contents(); }))
        return;
    if (request_->on_cancel) request_->on_cancel();
    request_.reset();
}

}  // namespace texscope::ui
