// A call of the CUDA API as the recorder sees it, whoever reports it: CUPTI, texscope's own CUDA
// for the CPU, or the recorder itself for a node of a graph.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <tuple>
#include <type_traits>

namespace texscope {

struct ApiCall {
    enum class Moment { entry, exit, context_ending };

    Moment moment = Moment::entry;
    const char* name = nullptr;
    bool is_runtime = false;
    void* context = nullptr;
    /// Of the kernel that it launches.
    const char* symbol = nullptr;
    /// A struct with a member for each argument. What is changed here at the entry is what the
    /// function gets.
    void* arguments = nullptr;
    const void* result = nullptr;
};

/// What the recorder gives to a CUDA that reports its own calls.
struct RecorderLink {
    void (*observe)(const ApiCall& call) = nullptr;
    /// With `is_fatal`, it is why the program cannot go on.
    void (*note)(const char* text, bool is_fatal) = nullptr;
};
/// The recorder's function that fills one in, unless no trace is under way.
constexpr const char* link_recorder_symbol = "texscope_link_recorder";

/// Calls `use` with the arguments in such a struct.
template <class Result, class... Parameters, class Use>
auto with_arguments(Result (* /*type*/)(Parameters...), const void* packed, const Use& use) {
    [[maybe_unused]] std::size_t offset = 0;
    [[maybe_unused]] const auto next = [&]<class T>(std::type_identity<T>) {
        offset = (offset + alignof(T) - 1) / alignof(T) * alignof(T) + sizeof(T);
        T value;
        std::memcpy(static_cast<void*>(&value),
                    static_cast<const char*>(packed) + offset - sizeof(T), sizeof(T));
        return value;
    };
    return std::apply(use, std::tuple<Parameters...>{next(std::type_identity<Parameters>())...});
}

template <class... Parameters>
auto pack_arguments(Parameters... arguments) {
    struct {
        alignas(16) std::array<char, (8 + ... + (sizeof(Parameters) + 8))> bytes{};
    } packed;
    [[maybe_unused]] std::size_t offset = 0;
    [[maybe_unused]] const auto add = [&]<class T>(const T& value) {
        offset = (offset + alignof(T) - 1) / alignof(T) * alignof(T) + sizeof(T);
        std::memcpy(&packed.bytes[offset - sizeof(T)], static_cast<const void*>(&value), sizeof(T));
    };
    (add(arguments), ...);
    return packed;
}

}  // namespace texscope
