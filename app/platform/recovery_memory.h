// Memory shared between the supervisor and the process it watches, which outlives that process.
#pragma once

#include <chrono>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace texscope {

/// Why the previous process ended.
struct Incident {
    enum class Kind { timeout, crash } kind;
    std::string detail;
};

/// Each slot holds one value, replaced as a whole: a reader never sees half of one.
enum class Slot { session, texels, incident };

/// Safe to use from any thread, with one writer for each slot.
class RecoveryMemory {
  public:
    /// For the supervisor: makes the memory, and passes it on to child processes.
    static RecoveryMemory& create();
    /// For the watched process. Null without a supervisor.
    static RecoveryMemory* inherited();

    /// Returns false, and keeps the old value, if there is no memory for the new one.
    bool store(Slot slot, std::span<const std::string_view> parts);
    bool store(Slot slot, std::string_view value) { return store(slot, {&value, 1}); }
    std::string load(Slot slot) const;

    /// Sets a watchdog: the supervisor kills this process unless arm or disarm is called within
    /// `limit`.
    void arm(std::chrono::duration<double> limit);
    void disarm();
    bool armed() const;
    bool overdue() const;

    void record(const Incident& incident);
    /// Returns and clears the incident that ended the previous process.
    std::optional<Incident> take_incident();
    /// As take_incident, but leaves it there.
    std::optional<Incident> incident() const;

    /// Records a crash and ends the process, for the supervisor to start another.
    [[noreturn]] void abandon_process(const std::string& detail);
    static constexpr int abandoned_status = 75;

  private:
    struct Header;
    explicit RecoveryMemory(int descriptor);

    int descriptor_;
    Header* header_;
};

}  // namespace texscope
