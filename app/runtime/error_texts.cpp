#include "runtime/error_texts.h"

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <map>
#include <string>

namespace texscope::runtime {
namespace {

using ErrorNames = std::map<int, const char*>;

// CMake makes both lists from the enumerations in the toolkit's headers.
const ErrorNames& runtime_names() {
    static const auto& names = *new ErrorNames{
        {cudaSuccess, "cudaSuccess"},
#include "runtime_errors.inc"
    };
    return names;
}

const char* name_among(const ErrorNames& names, int result) {
    return names.contains(result) ? names.at(result) : nullptr;
}

}  // namespace

const char* driver_error_name(int result) {
    static const auto& names = *new ErrorNames{
        {CUDA_SUCCESS, "CUDA_SUCCESS"},
#include "driver_errors.inc"
    };
    return name_among(names, result);
}

const char* runtime_error_name(int result) { return name_among(runtime_names(), result); }

const char* error_in_words(int result) {
    static const auto& texts = *[] {
        auto* const all = new std::map<int, std::string>{{0, "no error"}};
        for (const auto& [error, name] : runtime_names()) {
            for (const char* at = name + std::size("cudaError") - 1; error != 0 && *at != '\0';
                 ++at) {
                if (std::isupper(*at) != 0 && std::islower(at[-1]) != 0 && all->contains(error))
                    (*all)[error] += ' ';
                (*all)[error] += static_cast<char>(std::tolower(*at));
            }
        }
        return all;
    }();
    return texts.contains(result) ? texts.at(result).c_str() : nullptr;
}

}  // namespace texscope::runtime
