#include "platform/cuda_driver.h"

#include "core/error.h"

namespace texscope {

const Library& cuda_driver() {
    static const Library& library = *new Library({"libcuda.so.1"});
    return library;
}

void* find_driver_function(const char* symbol) {
    try {
        return cuda_driver().find(symbol);
    } catch (const SystemError&) {
        return nullptr;
    }
}

int driver_version() {
    int version = 0;
    return DriverFunction<int(int*)>("cuDriverGetVersion")(&version) == 0 ? version : 0;
}

}  // namespace texscope
