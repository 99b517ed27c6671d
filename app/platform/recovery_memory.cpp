#include "platform/recovery_memory.h"

#include <fcntl.h>
#include <sys/mman.h>

#include <atomic>

#include "core/error.h"
#include "platform/descriptor.h"

namespace texscope {
namespace {

constexpr const char* variable = "TEXSCOPE_RECOVERY_MEMORY";
// Each slot is double-buffered in two regions ("bays") this far apart. The file is sparse, so only
// written pages take memory.
constexpr off_t bay_bytes = off_t{1} << 36;

off_t bay_offset(Slot slot, std::uint64_t bay) {
    return (1 + 2 * static_cast<off_t>(slot) + static_cast<off_t>(bay)) * bay_bytes;
}

std::int64_t now() { return std::chrono::steady_clock::now().time_since_epoch().count(); }

}  // namespace

struct RecoveryMemory::Header {
    std::atomic<std::int64_t> deadline;      // on the steady clock; 0 when disarmed
    std::atomic<std::uint64_t> contents[3];  // for each slot, length * 2 + the bay that holds it
};

RecoveryMemory::RecoveryMemory(int descriptor) : descriptor_(descriptor) {
    void* memory = mmap(nullptr, sizeof(Header), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED) throw SystemError("cannot map shared memory: " + errno_text());
    header_ = static_cast<Header*>(memory);
}

RecoveryMemory& RecoveryMemory::create() {
    const int descriptor = memfd_create("texscope-recovery", 0);
    if (descriptor < 0 || ftruncate(descriptor, sizeof(Header)) != 0) {
        throw SystemError("cannot create shared memory: " + errno_text());
    }
    setenv(variable, std::to_string(descriptor).c_str(), 1);
    static RecoveryMemory recovery(descriptor);
    return recovery;
}

RecoveryMemory* RecoveryMemory::inherited() {
    static const char* const number = std::getenv(variable);
    if (number == nullptr) return nullptr;
    static RecoveryMemory recovery(static_cast<int>(std::strtol(number, nullptr, 10)));
    return &recovery;
}

bool RecoveryMemory::store(Slot slot, std::span<const std::string_view> parts) {
    auto& contents = header_->contents[static_cast<int>(slot)];
    const std::uint64_t bay = 1 - contents % 2;
    const auto release = [&](std::uint64_t which) {
        fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, bay_offset(slot, which),
                  bay_bytes);
    };
    off_t length = 0;
    for (std::string_view part : parts) {
        while (!part.empty()) {
            const ssize_t written =
                pwrite(descriptor_, part.data(), part.size(), bay_offset(slot, bay) + length);
            if (written <= 0) {
                release(bay);
                return false;
            }
            length += written;
            part.remove_prefix(written);
        }
    }
    contents = length * 2 + bay;
    release(1 - bay);
    return true;
}

std::string RecoveryMemory::load(Slot slot) const {
    const std::uint64_t contents = header_->contents[static_cast<int>(slot)];
    std::string value(contents / 2, '\0');
    for (std::size_t done = 0; done < value.size();) {
        const ssize_t got = pread(descriptor_, &value[done], value.size() - done,
                                  bay_offset(slot, contents % 2) + static_cast<off_t>(done));
        if (got <= 0) return {};
        done += got;
    }
    return value;
}

void RecoveryMemory::arm(std::chrono::duration<double> limit) {
    header_->deadline =
        now() + std::chrono::duration_cast<std::chrono::steady_clock::duration>(limit).count();
}

void RecoveryMemory::disarm() { header_->deadline = 0; }

bool RecoveryMemory::armed() const { return header_->deadline != 0; }

bool RecoveryMemory::overdue() const {
    const std::int64_t deadline = header_->deadline;
    return deadline != 0 && now() > deadline;
}

void RecoveryMemory::record(const Incident& incident) {
    store(Slot::incident, (incident.kind == Incident::Kind::timeout ? "T" : "C") + incident.detail);
}

std::optional<Incident> RecoveryMemory::take_incident() {
    std::optional<Incident> taken = incident();
    store(Slot::incident, "");
    return taken;
}

std::optional<Incident> RecoveryMemory::incident() const {
    const std::string stored = load(Slot::incident);
    if (stored.empty()) return std::nullopt;
    return Incident{stored[0] == 'T' ? Incident::Kind::timeout : Incident::Kind::crash,
                    stored.substr(1)};
}

void RecoveryMemory::abandon_process(const std::string& detail) {
    record({Incident::Kind::crash, detail});
    // No destructors: they would call a driver that no longer answers.
    _exit(abandoned_status);
}

}  // namespace texscope
