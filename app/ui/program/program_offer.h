// A file that has a `main` knows its samplers, launch and data better than the workbench can guess.
// This card offers to build and trace it.
#pragma once

#include <future>
#include <stop_token>

#include "compile/request.h"
#include "platform/process.h"

namespace texscope::ui {

class ProgramOffer {
  public:
    ProgramOffer() = default;
    ProgramOffer(const ProgramOffer&) = delete;
    ProgramOffer& operator=(const ProgramOffer&) = delete;
    /// Stops the program.
    ~ProgramOffer() { stop_.request_stop(); }

    /// Of the workbench. A new file is looked at, and offered if it is a program.
    void follow(const KernelChoice& kernel, const std::string& device);
    bool has_program() const { return !file_.empty(); }
    void show() { is_shown_ = has_program(); }
    /// While the program runs, the card is drawn over a capture too.
    void draw(bool is_in_workbench);

    bool is_running() const { return run_.valid(); }
    /// The capture, once, as soon as the program has started.
    std::optional<std::filesystem::path> take_capture();

  private:
    void start();
    void draw_form();

    std::string source_;
    std::filesystem::path file_;
    std::string device_;
    std::string flags_;
    std::string arguments_;
    bool is_shown_ = false;
    std::string failure_;

    std::filesystem::path capture_;
    std::stop_source stop_;
    std::future<ProgramResult> run_;
};

}  // namespace texscope::ui
