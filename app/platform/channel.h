// Messages between two processes of this program.
#pragma once

#include <chrono>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "platform/descriptor.h"

namespace texscope {

/// Plain values and byte strings, taken in the order that they were put.
class Message {
  public:
    explicit Message(std::string bytes = {}) : bytes_(std::move(bytes)) {}

    template <class T>
    void put(const T& value) {
        bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    void put_bytes(const void* data, std::size_t size) {
        put(size);
        bytes_.append(static_cast<const char*>(data), size);
    }

    /// Past the end of the message, these return zeros or an empty string.
    template <class T>
    T take() {
        T value{};
        next(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
        return value;
    }
    std::string_view take_bytes() { return next(take<std::size_t>()); }

    const std::string& bytes() const { return bytes_; }

  private:
    std::string_view next(std::size_t size) {
        const std::string_view part = std::string_view(bytes_).substr(taken_, size);
        taken_ += part.size();
        return part;
    }

    std::string bytes_;
    std::size_t taken_ = 0;
};

class Channel {
  public:
    explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}
    /// Two connected ends. Throws SystemError.
    static std::pair<Channel, Descriptor> open();

    /// False if the other end is gone.
    bool send(const Message& message);
    /// Whether a message, or the other end's closing, arrives in time.
    bool wait(std::chrono::duration<double> limit);
    /// Nothing if the other end is gone.
    std::optional<Message> receive();

  private:
    bool receive_exactly(char* out, std::size_t size);

    Descriptor socket_;
};

}  // namespace texscope
