#include "export/project.h"

#include <fmt/format.h>

#include "core/error.h"
#include "export/host_code.h"
#include "export/literals.h"
#include "platform/embedded.h"

namespace texscope {
namespace {

struct Spelling {
    std::string_view blank, runtime, driver;
};

constexpr Spelling spellings[] = {
    {"API", "runtime", "driver"},
    {"CU", "cuda", "cu"},
    {"RESOURCE", "cudaGraphicsResource_t", "CUgraphicsResource"},
    {"ARRAY", "cudaArray_t", "CUarray"},
    {"POINTER", "void*", "CUdeviceptr"},
    {"TEXTURE_DESC", "cudaTextureDesc", "CUDA_TEXTURE_DESC"},
    {"TEXTURE_OBJECT", "cudaTextureObject_t", "CUtexObject"},
    {"SURFACE_OBJECT", "cudaSurfaceObject_t", "CUsurfObject"},
    {"CREATE_TEXTURE", "cudaCreateTextureObject", "cuTexObjectCreate"},
    {"CREATE_SURFACE", "cudaCreateSurfaceObject", "cuSurfObjectCreate"},
    {"DESTROY_TEXTURE", "cudaDestroyTextureObject", "cuTexObjectDestroy"},
    {"DESTROY_SURFACE", "cudaDestroySurfaceObject", "cuSurfObjectDestroy"},
    {"REGISTER_FLAGS", "cudaGraphicsRegisterFlagsSurfaceLoadStore",
     "CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST"},
    {"GATHER_FLAG", "cudaGraphicsRegisterFlagsTextureGather",
     "CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER"},
    {"SYNCHRONIZE", "cudaDeviceSynchronize", "cuCtxSynchronize"},
    {"MIPMAP", "cudaMipmappedArray_t", "CUmipmappedArray"},
    {"ARRAY_FLAGS", "cudaArraySurfaceLoadStore", "CUDA_ARRAY3D_SURFACE_LDST"},
    {"ARRAY_GATHER_FLAG", "cudaArrayTextureGather", "CUDA_ARRAY3D_TEXTURE_GATHER"},
    {"LAYERED_FLAG", "cudaArrayLayered", "CUDA_ARRAY3D_LAYERED"},
    {"CUBEMAP_FLAG", "cudaArrayCubemap", "CUDA_ARRAY3D_CUBEMAP"},
    {"ALLOCATE", "cudaMalloc", "cuMemAlloc"},
    {"FREE_ARRAY", "cudaFreeArray", "cuArrayDestroy"},
    {"FREE_MIPMAP", "cudaFreeMipmappedArray", "cuMipmappedArrayDestroy"},
    {"FREE", "cudaFree", "cuMemFree"},
};

void describe_apis(HostCode& code) {
    Blanks& blanks = code.blanks;
    const bool windows = code.api == CudaApi::d3d11;
    const bool gathers = std::ranges::any_of(code.modules, [](const ExportedModule& module) {
        return contains(module.source.text(), "gather");
    });
    blanks.conditions = {{"runtime", code.is_runtime()},
                         {"driver", !code.is_runtime()},
                         {"windows", windows},
                         {"window", code.has_window},
                         {"d3d11", code.has_window && windows},
                         {"gl", code.has_window && !windows},
                         {"gathers", gathers}};
    for (const Spelling& spelling : spellings)
        blanks.values[std::string(spelling.blank)] =
            code.is_runtime() ? spelling.runtime : spelling.driver;
    if (gathers) {
        blanks.values["REGISTER_FLAGS"] += " | " + blanks.values["GATHER_FLAG"];
        blanks.values["ARRAY_FLAGS"] += " | " + blanks.values["ARRAY_GATHER_FLAG"];
    }
    blanks.values["GRAPHICS"] = windows ? "Direct3D" : "GL";
    blanks.values["GRAPHICS_FORMAT"] = windows ? "DXGI_FORMAT" : "GLint";
    blanks.values["NO_GRAPHICS_FORMAT"] = windows ? "DXGI_FORMAT_UNKNOWN" : "GL_NONE";
}

std::string nvcc_line(const HostCode& code) {
    const bool windows = code.api == CudaApi::d3d11;
    const std::string nvcc =
        "nvcc -std=c++17 -arch=native --expt-relaxed-constexpr --extended-lambda -I.";
    std::string libraries = windows ? " -ld3d11 -ldxgi -ld3dcompiler -luser32" : " -lglfw -lGL";
    if (!code.has_window) libraries.clear();
    if (code.is_runtime())
        return fmt::format("{} main.cpp{} -o example{}{}", nvcc,
                           code.blanks.values.at("MODULE_FILES"), windows ? ".exe" : "", libraries);
    std::string line;
    for (const ExportedModule& module : code.modules)
        line += fmt::format("{0} -fatbin {1}.cu -o {1}.fatbin && ", nvcc, module.name);
    return line + "nvcc -std=c++17 -cudart none main.cpp -o example -lcuda" + libraries;
}

/// Adds the kernels' files and the textures', and says in the blanks which there are.
void add_inputs(HostCode& code, ProjectFiles& files) {
    auto& values = code.blanks.values;
    for (const char* name :
         {"MODULE_FILES", "MODULE_NAMES", "KERNEL_FILES", "RAW_FILES", "FILE_ROWS"})
        values[name] = "";
    for (const ExportedModule& module : code.modules) {
        if (files.emplace(module.kernel_file, module.source.text()).second) {
            values["KERNEL_FILES"] += " " + module.kernel_file;
            values["FILE_ROWS"] += fmt::format(
                "| `{}` | {} |\n", module.kernel_file,
                module.source.is_own_text()
                    ? "the kernels' file, unchanged"
                    : "the device code that is needed, with macros and local headers expanded");
        }
        if (module.source.needs_helper() &&
            files.emplace("texscope.cuh", embedded_contents(embedded_headers(), "texscope.cuh"))
                .second)
            values["KERNEL_FILES"] += " texscope.cuh";
        files[module.name + ".cu"] = module_text(module);
        values["MODULE_NAMES"] += " " + module.name;
        values["MODULE_FILES"] += fmt::format(" {}.cu", module.name);
        values["FILE_ROWS"] += fmt::format(
            "| `{}.cu` | what nvcc compiles: headers, macros, `{}` and the choice of kernels |\n",
            module.name, module.kernel_file);
    }
    code.blanks.conditions["helper"] = files.contains("texscope.cuh");
    for (const auto& [key, name] : code.raw_files) {
        const std::span<const u8> bytes = code.setup.texture(key).texels.bytes();
        files[name].assign(bytes.begin(), bytes.end());
        values["RAW_FILES"] += " " + name;
    }
}

void describe_project(HostCode& code) {
    auto& values = code.blanks.values;
    const bool windows = code.api == CudaApi::d3d11;
    std::vector<std::string> entries;
    for (const ExportedPass* pass : code.setup.enabled_passes()) {
        const std::string entry = printable(pass->signature().entry);
        if (std::ranges::count(entries, entry) == 0) entries.push_back(entry);
    }
    values["ENTRIES"] =
        entries.empty() ? "no kernel" : fmt::format("`{}`", fmt::join(entries, "`, `"));
    values["TITLE"] = string_literal(entries.size() == 1 ? entries[0] : "example");
    for (const ExportedTexture& texture : code.setup.textures) {
        const auto file = code.raw_files.find(texture.key);
        values["TEXTURE_ROWS"] +=
            fmt::format("| `{}` | {} | {} |\n", texture_name(texture.key), to_string(texture.shape),
                        file != code.raw_files.end() ? "`" + file->second + "`" : "zeros");
    }
    values["EXAMPLE"] = windows ? "example" : "./example";
    values["NVCC_LINE"] = nvcc_line(code);
    values["CMAKE_LIBRARIES"] = windows ? " d3d11 dxgi d3dcompiler" : " OpenGL::GL glfw";
    if (!code.has_window) values["CMAKE_LIBRARIES"].clear();
}

}  // namespace

ProjectFiles make_project(const ExportSetup& setup, ExportChoice choice, Log& log) {
    for (const ExportedPass* pass : setup.enabled_passes()) {
        if (choice.api == CudaApi::driver && pass->program().request.target.is_cpu())
            throw UsageError(
                "cannot export for the driver API without the CUDA Toolkit, which gives the "
                "kernel's mangled name; install it, or choose the runtime API");
    }
    const std::vector<ExportedModule> modules = make_modules(setup, choice.api);
    const Shape& result = setup.texture(setup.result_key).shape;
    HostCode code{setup, modules, choice.api, choice.wants_window && can_draw(result, choice.api)};
    describe_apis(code);
    describe_textures(code);
    describe_drawing(code);
    describe_launches(code);
    ProjectFiles files;
    add_inputs(code, files);
    describe_project(code);
    for (const std::string name : {"CMakeLists.txt", "README.md", "main.cpp"})
        files[name] = fill_template(name + ".in", code.blanks);

    if (choice.wants_window && !code.has_window)
        log.note("export", fmt::format("the result is {}, so the program has no window: it saves "
                                       "it with --output",
                                       to_string(result)));
    for (const ExportedModule& module : modules) {
        if (!module.source.is_own_text())
            log.note("export", fmt::format("the kernel's file does not stand alone, so {} holds "
                                           "only its device code",
                                           module.kernel_file));
    }
    return files;
}

}  // namespace texscope
