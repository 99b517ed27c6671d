// What a file dialog is opened with, and what it gives.
#pragma once

#include <functional>

#include "io/raw.h"

namespace texscope::ui {

struct FileRequest {
    std::string title;
    bool saves = false;
    std::string suggested;  // a name, or a path to start from
    /// For any kind of file: it offers a raw layout, and takes a capture's folder as a choice.
    bool opens_anything = false;
    std::function<void(const std::string& path, const std::optional<RawLayout>& raw)> on_choice;
    std::function<void()> on_cancel;
    /// Of the files that are listed, with spaces between; empty for any. A saved file must have
    /// one, so that it replaces only its own kind.
    std::string_view extensions;
    /// What is saved is a new folder, and no files are listed.
    bool makes_folder = false;
};

struct FileChoice {
    std::string path;
    std::optional<RawLayout> raw;
};

}  // namespace texscope::ui
