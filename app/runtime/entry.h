// How the functions of texscope's own libcuda and libcudart are defined, reported and failed.
//
//     TEXSCOPE_CALL(cuMemFree, CUdeviceptr address) { ...; require(is_known); }
//
// defines the symbol that the header gives the name, and its two forms for the per-thread stream.
// The body returns nothing, and throws Failure. A body of the driver API runs under the one lock.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <mutex>
#include <string>

#include "core/api_call.h"
#include "core/portable.h"
#include "platform/cuda_driver.h"

namespace texscope::runtime {

/// The two APIs number their errors alike.
struct Failure {
    int result;
};

inline void require(bool holds, int result = CUDA_ERROR_INVALID_VALUE) {
    if (!holds) throw Failure{result};
}
/// For a nested call.
inline void check(int result) { require(result == 0, result); }

/// What a parameter for a result points to; it must not be null.
template <class T>
T& out(T* pointer) {
    require(pointer != nullptr);
    return *pointer;
}
template <class T, class Value>
void set_if_wanted(T* pointer, const Value& value) {
    if (pointer != nullptr) *pointer = static_cast<T>(value);
}

/// Hold no lock.
void observe(const ApiCall& call);
/// Goes into the capture.
void note(const std::string& text);
/// Says so, and ends the program with status 2.
[[noreturn]] void stop_program(const std::string& why);
/// `what` completes "the CPU device does not have".
[[noreturn]] void not_implemented(const std::string& what);

/// Held by this thread, which is in a body of the driver API. Waits give it up meanwhile.
std::unique_lock<std::mutex>& held_lock();
std::mutex& driver_mutex();
/// Whether the null stream means the thread's own, in the call that this thread is in.
bool uses_per_thread_stream();
/// Whether the recorder has made the call that this thread is in.
bool is_recorders_call();
/// As cudaPeekAtLastError, but for a fault.
int& last_runtime_error();

int dispatch(const char* name, void* arguments, void (*body)(const void* arguments));

template <std::size_t Length>
struct SymbolName {
    constexpr SymbolName(const char (&name)[Length]) { std::copy_n(name, Length, text); }
    char text[Length]{};
};

template <auto Body, class Type = std::remove_const_t<decltype(Body)>>
struct Entry;

template <auto Body, class... Parameters>
struct Entry<Body, void (*)(Parameters...)> {
    using Function = int(Parameters...);

    template <SymbolName Name>
    static int call(Parameters... arguments) {
        auto packed = pack_arguments(arguments...);
        return dispatch(Name.text, &packed, run);
    }
    static void run(const void* packed) { with_arguments(Body, packed, Body); }
};

/// Whether a body takes what the header declares.
template <class Result, class... Declared, class... Parameters>
constexpr bool suits(Result (* /*declared*/)(Declared...), void (* /*body*/)(Parameters...)) {
    return std::is_same_v<void(Declared...), void(Parameters...)>;
}

}  // namespace texscope::runtime

// The loader asks an indirect function's resolver for its address, so that can be a template's.
#define TEXSCOPE_EXPORT(id, symbol, body)                                                  \
    extern "C" Entry<body>::Function* resolve_##id() { return Entry<body>::call<symbol>; } \
    extern "C" [[gnu::ifunc("resolve_" #id),                                               \
                 gnu::visibility("default")]] Entry<body>::Function exported_##id asm(symbol);

/// For a symbol that this toolkit's headers need not declare. The body may ignore later arguments.
#define TEXSCOPE_SYMBOL_CALL(id, symbol, ...)             \
    static void body_##id(__VA_ARGS__);                   \
    TEXSCOPE_EXPORT(id, symbol, body_##id)                \
    TEXSCOPE_EXPORT(id##_ptsz, symbol "_ptsz", body_##id) \
    TEXSCOPE_EXPORT(id##_ptds, symbol "_ptds", body_##id) \
    static void body_##id(__VA_ARGS__)

#define TEXSCOPE_CALL(name, ...)                                       \
    static_assert(suits(static_cast<decltype(&::name)>(nullptr),       \
                        static_cast<void (*)(__VA_ARGS__)>(nullptr))); \
    TEXSCOPE_SYMBOL_CALL(name##_call, TEXSCOPE_SYMBOL(name), __VA_ARGS__)
