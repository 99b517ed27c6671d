#include "export/export.h"

#include <fmt/format.h>

#include <cstdio>

#include "core/error.h"
#include "export/host_code.h"
#include "export/kernel_source.h"
#include "export/literals.h"
#include "platform/descriptor.h"
#include "platform/embedded.h"

namespace texscope {
namespace fs = std::filesystem;
namespace {

struct Spelling {
    std::string_view blank, runtime, driver;
};

constexpr Spelling spellings[] = {
    {"API", "runtime", "driver"},
    {"CU", "cuda", "cu"},
    {"RESOURCE", "cudaGraphicsResource_t", "CUgraphicsResource"},
    {"ARRAY", "cudaArray_t", "CUarray"},
    {"POINTER", "DevicePointer", "CUdeviceptr"},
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
    {"FREE", "cudaFree", "cuMemFree"},
};

using Files = std::map<std::string, std::string>;

void require_exportable(const ExportSetup& setup, CudaApi api) {
    for (const ExportedTexture& texture : setup.textures) {
        if (texture.shape.format->layout.numeric != Numeric::snorm || api == CudaApi::d3d11)
            continue;
        throw UsageError(
            fmt::format("cannot export {}, the format of '{}': CUDA does not register snorm GL "
                        "textures; choose a float or integer format",
                        texture.shape.format->name, texture_name(texture.key)));
    }
    if (setup.plan.works_in_place() && !setup.plan.can_swap())
        throw UsageError(
            "cannot export an inout binding whose output differs from the input in size or format");
    if (api == CudaApi::driver && setup.program().request.target.is_cpu())
        throw UsageError(
            "cannot export for the driver API without the CUDA Toolkit, which gives the kernel's "
            "mangled name; install it, or choose the runtime API");
}

Files project_files(const ExportSetup& setup, const KernelSource& source, CudaApi api) {
    const bool runtime = api != CudaApi::driver;
    Blanks blanks;
    blanks.conditions = {{"runtime", runtime},
                         {"driver", !runtime},
                         {"d3d11", api == CudaApi::d3d11},
                         {"gl", api != CudaApi::d3d11},
                         {"own_text", source.is_own_text},
                         {"helper", source.needs_helper}};
    for (const Spelling& spelling : spellings)
        blanks.values[std::string(spelling.blank)] = runtime ? spelling.runtime : spelling.driver;
    if (contains(source.kernel, "gather"))
        blanks.values["REGISTER_FLAGS"] += " | " + blanks.values["GATHER_FLAG"];
    describe_textures(setup, api, blanks);
    describe_launch(setup, api, blanks);
    blanks.values["GRAPHICS"] = api == CudaApi::d3d11 ? "Direct3D" : "GL";
    blanks.values["ENTRY"] = printable(setup.signature().entry);
    blanks.values["TITLE"] = string_literal(setup.signature().entry);
    blanks.values["INPUT_SHAPE"] = to_string(setup.plan.input);
    blanks.values["OUTPUT_SHAPE"] = to_string(setup.plan.output);
    blanks.values["KERNEL_FILES"] =
        source.needs_helper ? "module.cu kernel.cu texscope.cuh" : "module.cu kernel.cu";
    if (!runtime) blanks.values["KERNEL_SYMBOL"] = string_literal(kernel_symbol(setup.program()));

    Files files{{"kernel.cu", source.kernel}, {"module.cu", source.module}};
    if (source.needs_helper)
        files["texscope.cuh"] = embedded_contents(embedded_headers(), "texscope.cuh");
    const std::map<std::string, std::string> identifiers = texture_identifiers(setup);
    std::vector<std::string> raw_files;
    for (const ExportedTexture& texture : setup.textures) {
        if (texture.texels.empty()) continue;
        const std::span<const u8> bytes = texture.texels.bytes();
        files[raw_files.emplace_back(raw_file_name(identifiers.at(texture.key)))].assign(
            bytes.begin(), bytes.end());
    }
    blanks.values["RAW_FILES"] = fmt::format("{}", fmt::join(raw_files, " "));
    for (const std::string name : {"CMakeLists.txt", "README.md", "main.cpp"})
        files[name] = fill_template(name + ".in", blanks);
    return files;
}

/// Adds the name to `created` as soon as the file exists.
void write_new_file(const fs::path& path, const std::string& contents,
                    std::vector<std::string>& created) {
    // "x" also refuses a file that has appeared since the check.
    std::FILE* const file = std::fopen(path.c_str(), "wbxe");
    if (file != nullptr) {
        created.push_back(path.filename());
        const bool whole =
            std::fwrite(contents.data(), 1, contents.size(), file) == contents.size();
        if (std::fclose(file) == 0 && whole) return;
    }
    throw FileError(fmt::format("cannot write {}: {}", path.string(), errno_text()));
}

std::vector<std::string> write_new_files(const fs::path& folder, const Files& files) {
    std::error_code error;
    for (const auto& file : files) {
        const fs::path path = folder / file.first;
        if (fs::exists(fs::symlink_status(path, error)))
            throw FileError(
                fmt::format("{} exists, and export never replaces a file; choose another folder",
                            path.string()));
    }
    const bool is_new = fs::create_directories(folder, error);
    if (error)
        throw FileError(
            fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
    std::vector<std::string> created;
    try {
        for (const auto& [name, contents] : files) write_new_file(folder / name, contents, created);
    } catch (const FileError&) {
        for (const std::string& name : created) fs::remove(folder / name, error);
        if (is_new) fs::remove(folder, error);
        throw;
    }
    return created;
}

}  // namespace

std::vector<std::string> write_project(const ExportSetup& setup, const fs::path& folder,
                                       CudaApi api, Log& log) {
    if (folder.empty()) throw UsageError("name a folder to export to");
    require_exportable(setup, api);
    const KernelSource source = make_kernel_source(setup, api);
    std::vector<std::string> written = write_new_files(folder, project_files(setup, source, api));
    if (!source.is_own_text)
        log.note("export",
                 "the kernel's file does not stand alone, so kernel.cu holds only its device code");
    return written;
}

std::vector<std::string> export_project(const Settings& settings, const fs::path& folder,
                                        CudaApi api, Log& log) {
    const ExportSetup setup = read_export_setup(settings, log);
    for (const Finding& finding : setup.findings) {
        if (finding.severity == Severity::error)
            throw UsageError("cannot export: " + to_string(finding));
    }
    return write_project(setup, folder, api, log);
}

}  // namespace texscope
