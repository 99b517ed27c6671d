#include "trace/recorder/event_log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>

namespace texscope::recorder {
namespace {

trace::Control* shared = nullptr;
int log_file = -1;
int process_id = 0;

}  // namespace

bool open_event_log() {
    const char* const path = std::getenv(trace::control_variable);
    const int file = path != nullptr ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) return false;
    void* const memory =
        mmap(nullptr, sizeof(trace::Control), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (memory == MAP_FAILED) return false;
    shared = static_cast<trace::Control*>(memory);
    const std::string log = fmt::format("{}/{}", shared->folder.data(), trace::event_log_name);
    const int opened = open(log.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (opened < 0) shared->log_failure = errno;
    // Use a descriptor above 2, so that the log cannot take the place of a closed standard stream.
    log_file = fcntl(opened, F_DUPFD_CLOEXEC, 3);
    close(opened);
    process_id = getpid();
    return log_file >= 0;
}

trace::Control& control() { return *shared; }

JsonObject event(std::string_view kind) {
    return JsonObject().add("event", kind).add("pid", process_id);
}

bool write_fully(int file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(file, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) bytes.remove_prefix(written);
    }
    return true;
}

void write_events(std::string_view lines) {
    // Stop after the first failed write: a log with a gap would misrepresent the program.
    if (shared->log_failure == 0 && !write_fully(log_file, lines)) shared->log_failure = errno;
}

void write_note(std::string_view text, std::string_view flag) {
    JsonObject note = event("note").add("text", text);
    if (!flag.empty()) note.add(flag, true);
    write_events(note.line());
}

i64 nanoseconds_now() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count() -
           shared->start_nanoseconds;
}

}  // namespace texscope::recorder
