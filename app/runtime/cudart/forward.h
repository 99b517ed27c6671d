// The runtime API, as a thin layer over the driver API.
#pragma once

#include <cuda_runtime_api.h>

#include "runtime/entry.h"

namespace texscope::runtime {

/// 11, 12 or 13: that of the libcudart that the program is linked with.
int runtime_major();

/// Writes a struct up to the end of its member `last`. Older runtimes lack those after it.
template <class Struct, class Member>
void write_through(Struct* to, const Struct& from, const Member& last) {
    const auto* const start = reinterpret_cast<const char*>(&from);
    std::copy(start, reinterpret_cast<const char*>(&last + 1), reinterpret_cast<char*>(&out(to)));
}

void start_driver();
/// Starts the driver, and gives the thread a context if it has none. Throws Failure.
void start();

/// Between the two APIs' spellings of one thing: a handle, an address, a flag or a struct.
template <class To, class From>
To as(From from) {
    if constexpr (std::is_pointer_v<From> && std::is_pointer_v<To>) {
        return static_cast<To>(const_cast<void*>(static_cast<const void*>(from)));
    } else if constexpr (std::is_pointer_v<From> || std::is_pointer_v<To>) {
        return reinterpret_cast<To>(from);
    } else if constexpr (std::is_class_v<From>) {
        return bits_as<To>(from);
    } else {
        return static_cast<To>(from);
    }
}

/// Calls a function of the driver's with arguments that are spelled as the runtime has them.
template <class... Parameters, class... Arguments>
void call_driver(CUresult (*function)(Parameters...), Arguments... arguments) {
    start();
    [[maybe_unused]] const auto spelled = []<class To>(std::type_identity<To>,
                                                       auto argument) -> To {
        if constexpr (std::is_convertible_v<decltype(argument), To> && !std::is_arithmetic_v<To>) {
            return argument;
        } else {
            return as<To>(argument);
        }
    };
    check(function(spelled(std::type_identity<Parameters>(), arguments)...));
}

template <auto Driver, class Runtime>
struct Forward;

template <auto Driver, class... Parameters>
struct Forward<Driver, cudaError_t(Parameters...)> {
    static void body(Parameters... arguments) { call_driver(Driver, arguments...); }
};

/// The kernel with this host function, loaded into the current context.
CUfunction kernel_of(const void* host_function);
/// The address and the size of the variable that the host knows by this address.
std::pair<CUdeviceptr, std::size_t> variable_of(const void* host_variable);
/// The module of the texture or surface reference that the host knows by this address, and its
/// name.
std::pair<CUmodule, const char*> reference_of(const void* host_reference, cudaError_t if_unknown);
/// Gives the driver the samplers of the bound references, which a program may change at any time.
void apply_references();
void note_reference(const void* host_reference, bool normalizes);
void forget_references();
std::pair<CUarray_format, unsigned> driver_format(const cudaChannelFormatDesc& given);
/// After a reset, which has unloaded them.
void forget_modules();

CUDA_MEMCPY3D driver_copy(const cudaMemcpy3DParms& copy);
CUDA_MEMCPY3D driver_copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind);
std::size_t texel_bytes_of(cudaArray_const_t array);

}  // namespace texscope::runtime

/// For a function that takes what one of the driver's does.
#define TEXSCOPE_SAME_AS(name, driver)                                       \
    constexpr auto body_##name = Forward<::driver, decltype(::name)>::body;  \
    TEXSCOPE_EXPORT(name##_call, TEXSCOPE_SYMBOL(name), body_##name)         \
    TEXSCOPE_EXPORT(name##_ptsz, TEXSCOPE_SYMBOL(name) "_ptsz", body_##name) \
    TEXSCOPE_EXPORT(name##_ptds, TEXSCOPE_SYMBOL(name) "_ptds", body_##name)
