// libcuda, loaded on demand, so that every program starts on a machine without it. The CUDA device,
// the doctor and the recorder all reach it through here.
#pragma once

#include "platform/library.h"

namespace texscope {

/// Never unloaded. Throws SystemError with the loader's reason.
const Library& cuda_driver();
/// Null if there is no driver, or it is too old to have the function.
void* find_driver_function(const char* symbol);
/// 12040 for a driver that supports CUDA 12.4; 0 without one. It does not start the driver.
int driver_version();

template <class Function>
struct DriverFunction;

template <class Result, class... Parameters>
struct DriverFunction<Result(Parameters...)> {
    explicit DriverFunction(const char* symbol) : function(find_driver_function(symbol)) {}

    Result operator()(Parameters... arguments) const {
        constexpr int not_supported = 801;
        return function != nullptr
                   ? reinterpret_cast<Result (*)(Parameters...)>(function)(arguments...)
                   : static_cast<Result>(not_supported);
    }

    void* function;
};

}  // namespace texscope

// cuda.h renames many functions with macros; the symbol is the name after that.
#define TEXSCOPE_QUOTED(name) #name
#define TEXSCOPE_SYMBOL(name) TEXSCOPE_QUOTED(name)

/// Calls a function of cuda.h, which is looked up the first time. One that the driver lacks gives
/// CUDA_ERROR_NOT_SUPPORTED.
#define TEXSCOPE_DRIVER(name, ...)                                \
    [] {                                                          \
        using Entry = ::texscope::DriverFunction<decltype(name)>; \
        static const Entry driver_entry(TEXSCOPE_SYMBOL(name));   \
        return driver_entry;                                      \
    }()(__VA_ARGS__)
