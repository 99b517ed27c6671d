// The driver functions that the recorder itself calls. It never calls the runtime, whose last error
// belongs to the program.
#pragma once

#include <cuda.h>

#include <string>

namespace texscope::recorder {

/// Null if the driver is too old to have it.
void* find_driver_function(const char* name);
/// "CUDA_ERROR_NOT_MAPPED".
std::string driver_error_name(int result);
/// "cudaErrorNotMapped".
std::string runtime_error_name(int result);

template <class Function>
struct DriverFunction {
    explicit DriverFunction(const char* name)
        : function(reinterpret_cast<Function*>(find_driver_function(name))) {}

    template <class... Arguments>
    CUresult operator()(Arguments... arguments) const {
        return function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_SUPPORTED;
    }

    Function* function;
};

}  // namespace texscope::recorder

// cuda.h renames many functions with macros; the symbol is the name after that.
#define TEXSCOPE_QUOTED(name) #name
#define TEXSCOPE_SYMBOL(name) TEXSCOPE_QUOTED(name)

/// Calls a driver function, which is looked up the first time.
#define TEXSCOPE_DRIVER(name, ...)                                                   \
    [] {                                                                             \
        static const ::texscope::recorder::DriverFunction<decltype(name)> looked_up( \
            TEXSCOPE_SYMBOL(name));                                                  \
        return looked_up;                                                            \
    }()(__VA_ARGS__)
