#include "platform/channel.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "core/error.h"

namespace texscope {

std::pair<Channel, Descriptor> Channel::open() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw SystemError("cannot make a socket pair: " + errno_text());
    }
    return {Channel(Descriptor(ends[0])), Descriptor(ends[1])};
}

bool Channel::send(const Message& message) {
    Message framed;
    framed.put_bytes(message.bytes().data(), message.bytes().size());
    for (std::string_view rest = framed.bytes(); !rest.empty();) {
        const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR) return false;
        if (sent > 0) rest.remove_prefix(sent);
    }
    return true;
}

bool Channel::wait(std::chrono::duration<double> limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    for (pollfd waiting{socket_.get(), POLLIN, 0};;) {
        const std::chrono::duration<double, std::milli> left =
            deadline - std::chrono::steady_clock::now();
        if (poll(&waiting, 1, static_cast<int>(std::clamp(left.count() + 1, 0.0, 60000.0))) > 0)
            return true;
        if (std::chrono::steady_clock::now() >= deadline) return false;
    }
}

std::optional<Message> Channel::receive() {
    constexpr std::size_t largest = std::size_t{1} << 30;
    std::size_t size = 0;
    if (!receive_exactly(reinterpret_cast<char*>(&size), sizeof size) || size > largest)
        return std::nullopt;
    std::string bytes(size, '\0');
    if (!receive_exactly(bytes.data(), size)) return std::nullopt;
    return Message(std::move(bytes));
}

bool Channel::receive_exactly(char* out, std::size_t size) {
    for (std::size_t done = 0; done < size;) {
        const ssize_t got = recv(socket_.get(), out + done, size - done, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) return false;
        if (got > 0) done += got;
    }
    return true;
}

}  // namespace texscope
