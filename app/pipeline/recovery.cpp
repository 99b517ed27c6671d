#include "pipeline/recovery.h"

#include "platform/channel.h"

namespace texscope {
namespace {

void put_text(Message& message, std::string_view text) {
    message.put_bytes(text.data(), text.size());
}

std::string_view text_of(std::span<const u8> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace

void store_session(RecoveryMemory& recovery, const Session& session) {
    Message message;
    put_text(message, settings_json(session.settings));
    message.put(session.settings.sampler.chosen);
    put_text(message, session.view_json);
    put_text(message, session.kernel_place.file);
    message.put(session.kernel_place.line);
    message.put(session.target);
    message.put(session.avoids_gpu_gl);
    message.put(session.log.size());
    for (const LogEntry& entry : session.log) {
        message.put(entry.severity);
        put_text(message, entry.source);
        put_text(message, entry.text);
        message.put(entry.count);
    }
    recovery.store(Slot::session, message.bytes());
}

std::optional<Session> load_session(const RecoveryMemory& recovery) {
    Message message(recovery.load(Slot::session));
    if (message.bytes().empty()) return std::nullopt;
    Session session;
    apply_settings_json(session.settings, message.take_bytes());
    session.settings.sampler.chosen = message.take<u16>();
    session.view_json = message.take_bytes();
    session.kernel_place.file = message.take_bytes();
    session.kernel_place.line = message.take<int>();
    session.target = message.take<Target>();
    session.avoids_gpu_gl = message.take<bool>();
    session.log.resize(message.take<std::size_t>());
    for (LogEntry& entry : session.log) {
        entry = {message.take<Severity>(), std::string(message.take_bytes()),
                 std::string(message.take_bytes()), message.take<u64>()};
    }
    return session;
}

void store_checkpoint(RecoveryMemory& recovery, const Checkpoint& checkpoint) {
    Message header;
    header.put(checkpoint.progress);
    header.put(checkpoint.textures.size());
    std::vector<std::string_view> parts(1);
    for (const auto& [key, saved] : checkpoint.textures) {
        for (const std::string_view text :
             {std::string_view(key), std::string_view(saved.label),
              std::string_view(saved.contents.origin), saved.texels.format().name})
            put_text(header, text);
        header.put(saved.contents.kind);
        header.put(saved.contents.step);
        header.put(saved.texels.shape());
        parts.push_back(text_of(saved.texels.bytes()));
    }
    header.put(checkpoint.state.size());
    for (const auto& [name, bytes] : checkpoint.state) {
        put_text(header, name);
        header.put(bytes.size());
        parts.push_back(text_of(bytes));
    }
    // Laid out as put_bytes would, without another copy of the texels.
    std::size_t total = 0;
    for (const std::string_view part : parts) total += part.size();
    header.put(total);
    parts[0] = header.bytes();
    recovery.store(Slot::texels, parts);
}

std::optional<Checkpoint> load_checkpoint(const RecoveryMemory& recovery) {
    Message message(recovery.load(Slot::texels));
    if (message.bytes().empty()) return std::nullopt;
    Checkpoint checkpoint{message.take<Progress>(), {}, {}};
    std::vector<std::span<u8>> parts;
    for (auto count = message.take<std::size_t>(); count > 0; --count) {
        Checkpoint::Saved& saved = checkpoint.textures[std::string(message.take_bytes())];
        saved.label = message.take_bytes();
        saved.contents.origin = message.take_bytes();
        const Format& format = format_named(message.take_bytes());
        saved.contents.kind = message.take<Contents::Kind>();
        saved.contents.step = message.take<u64>();
        // Its pointer to the format was another process's.
        Shape shape = message.take<Shape>();
        shape.format = &format;
        saved.texels = Image(shape);
        parts.push_back(saved.texels.bytes());
    }
    for (auto count = message.take<std::size_t>(); count > 0; --count) {
        std::vector<u8>& bytes = checkpoint.state[std::string(message.take_bytes())];
        bytes.resize(message.take<std::size_t>());
        parts.emplace_back(bytes);
    }
    std::string_view rest = message.take_bytes();
    for (const std::span<u8> part : parts)
        rest.remove_prefix(rest.copy(reinterpret_cast<char*>(part.data()), part.size()));
    return checkpoint;
}

bool must_avoid_gpu_gl(const Incident& incident, const Session& session) {
    constexpr Target hopper{90};
    return session.avoids_gpu_gl ||
           (incident.kind == Incident::Kind::crash && session.target == hopper);
}

Finding incident_finding(const Incident& incident, const Session& session) {
    const KernelFault::Kind kind = incident.kind == Incident::Kind::timeout
                                       ? KernelFault::Kind::timed_out
                                       : KernelFault::Kind::crashed;
    return fault_finding({kind, incident.detail}, session.kernel_place,
                         session.settings.timeout_seconds);
}

}  // namespace texscope
