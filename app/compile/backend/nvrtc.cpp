// NVRTC, loaded on demand so that the program starts where there is no toolkit.
#include <fmt/format.h>

#include <algorithm>

#include "build_config.h"
#include "compile/backend/toolchain.h"
#include "compile/cache.h"
#include "core/error.h"
#include "core/text.h"
#include "platform/cuda_driver.h"
#include "platform/library.h"

namespace texscope {
namespace {

/// The part of nvrtc.h that we use. It has not changed since CUDA 11.2; results are 0 for success.
struct Nvrtc {
    using Program = struct OpaqueProgram*;

    Nvrtc() : library(candidates()) {
        library.require(version, "nvrtcVersion");
        library.require(error_string, "nvrtcGetErrorString");
        library.require(create, "nvrtcCreateProgram");
        library.require(destroy, "nvrtcDestroyProgram");
        library.require(add_name, "nvrtcAddNameExpression");
        library.require(compile, "nvrtcCompileProgram");
        library.require(log_size, "nvrtcGetProgramLogSize");
        library.require(log, "nvrtcGetProgramLog");
        library.require(cubin_size, "nvrtcGetCUBINSize");
        library.require(ptx_size, "nvrtcGetPTXSize");
        library.require(ptx, "nvrtcGetPTX");
        library.require(cubin, "nvrtcGetCUBIN");
        library.require(architecture_count, "nvrtcGetNumSupportedArchs");
        library.require(architectures, "nvrtcGetSupportedArchs");
        // NVRTC loads this by its name alone, and in pip's packages has no path that leads to it.
        int major = 0;
        int minor = 0;
        version(&major, &minor);
        const auto beside =
            std::filesystem::path(library.path())
                .replace_filename(fmt::format("libnvrtc-builtins.so.{}.{}", major, minor));
        if (std::error_code ignored; std::filesystem::exists(beside, ignored))
            builtins.emplace(std::vector{beside.string()});
    }

    static std::vector<std::string> candidates() {
        std::vector<std::string> names = toolkit_libraries("nvrtc");
        names.insert(names.end(), {TEXSCOPE_NVRTC_LIBRARY, "libnvrtc.so"});
        return names;
    }

    void check(int result, std::string_view call) const {
        if (result != 0)
            throw SystemError(
                fmt::format("{} failed with {} ({})", call, result, error_string(result)));
    }

    Library library;
    std::optional<Library> builtins;
    int (*version)(int*, int*) = nullptr;
    const char* (*error_string)(int) = nullptr;
    int (*create)(Program*, const char*, const char*, int, const char* const*,
                  const char* const*) = nullptr;
    int (*destroy)(Program*) = nullptr;
    int (*add_name)(Program, const char*) = nullptr;
    int (*compile)(Program, int, const char* const*) = nullptr;
    int (*log_size)(Program, std::size_t*) = nullptr;
    int (*log)(Program, char*) = nullptr;
    int (*cubin_size)(Program, std::size_t*) = nullptr;
    int (*cubin)(Program, char*) = nullptr;
    int (*ptx_size)(Program, std::size_t*) = nullptr;
    int (*ptx)(Program, char*) = nullptr;
    int (*architecture_count)(int*) = nullptr;
    int (*architectures)(int*) = nullptr;
};

const Nvrtc& load_nvrtc() {
    try {
        if (ignores_toolkit()) throw SystemError("TEXSCOPE_NO_TOOLKIT is set");
        // Never unloaded: a compile may still be running when the program ends.
        static const Nvrtc* const nvrtc = new Nvrtc;
        return *nvrtc;
    } catch (const SystemError& error) {
        throw SystemError(
            fmt::format("cannot load NVRTC ({}); install the CUDA Toolkit, or set CUDA_HOME to it",
                        error.what()));
    }
}

}  // namespace

bool has_nvrtc() {
    try {
        load_nvrtc();
        return true;
    } catch (const SystemError&) {
        return false;
    }
}

Target source_target(Target target) {
    if (!has_nvrtc()) return target;
    const Nvrtc& nvrtc = load_nvrtc();
    int count = 0;
    nvrtc.check(nvrtc.architecture_count(&count), "nvrtcGetNumSupportedArchs");
    std::vector<int> known(count);
    nvrtc.check(nvrtc.architectures(known.data()), "nvrtcGetSupportedArchs");
    std::erase_if(known, [&](int architecture) { return architecture > target.architecture; });
    return known.empty() ? target : Target{std::ranges::max(known)};
}

CompilerOutput compile_with_nvrtc(const std::string& unit, const std::string& entry, Target target,
                                  GpuOutput kind) {
    if (kind == GpuOutput::cubin && source_target(target) != target) {
        const CompilerOutput older =
            compile_with_nvrtc(unit, entry, source_target(target), GpuOutput::ptx);
        return older.binary.empty() ? older : assemble_ptx(older.binary.c_str(), target);
    }
    const bool wants_ptx = kind != GpuOutput::cubin;
    const Nvrtc& nvrtc = load_nvrtc();
    int major = 0;
    int minor = 0;
    nvrtc.check(nvrtc.version(&major, &minor), "nvrtcVersion");
    if (const int driver = wants_ptx ? 0 : driver_version(); driver > 0 && driver / 1000 < major)
        throw SystemError(fmt::format(
            "the toolkit is CUDA {0}.{1}, and the driver runs code only up to CUDA {2}; update the "
            "driver, or install CUDA {2}, from conda or pip if need be",
            major, minor, driver / 1000));
    std::vector<std::string> options{
        "-std=c++17", "-default-device",
        fmt::format("-arch={}_{}", wants_ptx ? "compute" : "sm", target.architecture)};
    if (wants_ptx) options.emplace_back(kind == GpuOutput::ptx ? "-lineinfo" : "-G");
    const std::string key = cache_key(
        {unit, entry, fmt::format("nvrtc {}.{} {}", major, minor, fmt::join(options, " "))});
    if (std::optional<CompilerOutput> cached = find_cached_output(key)) return *cached;

    options.push_back("-I" + header_folder().string());
    if (const auto include = toolkit_include_folder()) options.push_back("-I" + include->string());
    std::vector<const char*> words(options.size());
    std::transform(options.begin(), options.end(), words.begin(),
                   [](const std::string& option) { return option.c_str(); });

    Nvrtc::Program program = nullptr;
    nvrtc.check(nvrtc.create(&program, unit.c_str(), "unit.cu", 0, nullptr, nullptr),
                "nvrtcCreateProgram");
    const std::unique_ptr<Nvrtc::Program, int (*)(Nvrtc::Program*)> owner(&program, nvrtc.destroy);
    if (!entry.empty())
        nvrtc.check(nvrtc.add_name(program, entry.c_str()), "nvrtcAddNameExpression");

    CompilerOutput output;
    std::size_t size = 0;
    const bool has_failed =
        nvrtc.compile(program, static_cast<int>(words.size()), words.data()) != 0;
    nvrtc.check(nvrtc.log_size(program, &size), "nvrtcGetProgramLogSize");
    output.messages.resize(size);
    nvrtc.check(nvrtc.log(program, output.messages.data()), "nvrtcGetProgramLog");
    std::erase(output.messages, '\0');
    if (has_failed) return output;
    nvrtc.check((wants_ptx ? nvrtc.ptx_size : nvrtc.cubin_size)(program, &size),
                "getting the size of NVRTC's output");
    output.binary.resize(size);
    nvrtc.check((wants_ptx ? nvrtc.ptx : nvrtc.cubin)(program, output.binary.data()),
                "getting NVRTC's output");
    cache_output(key, output);
    return output;
}

}  // namespace texscope
