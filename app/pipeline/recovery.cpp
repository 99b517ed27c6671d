#include "pipeline/recovery.h"

#include "platform/channel.h"

namespace texscope {
namespace {

void put_text(Message& message, std::string_view text) {
    message.put_bytes(text.data(), text.size());
}

std::string_view texels_of(const Image& image) {
    return {reinterpret_cast<const char*>(image.bytes().data()), image.bytes().size()};
}

}  // namespace

void store_session(RecoveryMemory& recovery, const Session& session) {
    Message message;
    put_text(message, settings_json(session.settings));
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
    for (const Image* image : {&checkpoint.input, &checkpoint.output}) {
        put_text(header, image->format().name);
        header.put(image->size());
    }
    // Laid out as put_bytes would, without another copy of the texels.
    header.put(texels_of(checkpoint.input).size() + texels_of(checkpoint.output).size());
    const std::array<std::string_view, 3> parts{header.bytes(), texels_of(checkpoint.input),
                                                texels_of(checkpoint.output)};
    recovery.store(Slot::texels, parts);
}

std::optional<Checkpoint> load_checkpoint(const RecoveryMemory& recovery) {
    Message message(recovery.load(Slot::texels));
    if (message.bytes().empty()) return std::nullopt;
    Checkpoint checkpoint{message.take<Progress>(), {}, {}};
    for (Image* image : {&checkpoint.input, &checkpoint.output})
        *image = Image({&format_named(message.take_bytes()), message.take<Size>()});
    std::string_view texels = message.take_bytes();
    for (Image* image : {&checkpoint.input, &checkpoint.output}) {
        texels.remove_prefix(
            texels.copy(reinterpret_cast<char*>(image->bytes().data()), image->bytes().size()));
    }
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
