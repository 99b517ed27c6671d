// Loads kernel.cu in the way that the first argument names, from the file that the second does.
// needs: driver
// flags: -ldl
#include <cuda.h>
#include <dlfcn.h>

#include <fstream>
#include <sstream>

#include "../support/arrays.h"

CUfunction load(const std::string& way, const char* path) {
    std::ostringstream file;
    file << std::ifstream(path).rdbuf();
    std::string image = file.str();
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    if (way == "file") cuModuleLoad(&module, path);
    if (way == "data") cuModuleLoadData(&module, image.c_str());
    if (way == "link") {
        CUlinkState link = nullptr;
        void* cubin = nullptr;
        size_t bytes = 0;
        cuLinkCreate(0, nullptr, nullptr, &link);
        cuLinkAddData(link, CU_JIT_INPUT_PTX, image.data(), image.size() + 1, "kernel", 0, nullptr,
                      nullptr);
        cuLinkComplete(link, &cubin, &bytes);
        image.assign(static_cast<char*>(cubin), bytes);
        cuLinkDestroy(link);
        cuModuleLoadData(&module, image.data());
    }
    if (way == "library") {
        CUlibrary library = nullptr;
        cuLibraryLoadFromFile(&library, path, nullptr, nullptr, 0, nullptr, nullptr, 0);
        cuLibraryGetModule(&module, library);
    }
    // The program is free to overwrite an image once it is loaded.
    image.assign(image.size(), '\0');
    cuModuleGetFunction(&function, module, "overrun");
    return function;
}

int main(int argc, char** argv) {
    if (argc != 3) return 2;
    float* out = zeroed_memory();
    if (has_argument(argc, argv, "shared")) {
        reinterpret_cast<void (*)(float*)>(dlsym(dlopen(argv[2], RTLD_NOW), "launch_overrun"))(out);
        return exit_status();
    }
    size_t bytes = sizeof out;
    void* extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &out, CU_LAUNCH_PARAM_BUFFER_SIZE, &bytes,
                     CU_LAUNCH_PARAM_END};
    if (cuLaunchKernel(load(argv[1], argv[2]), 1, 1, 1, 32, 1, 1, 0, nullptr, nullptr, extra) !=
        CUDA_SUCCESS)
        return 3;
    return exit_status();
}
