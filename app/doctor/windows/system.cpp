// Windows' side of what the shared code needs: libraries, the driver, and facts about the machine.
#include <fmt/format.h>
#include <windows.h>

#include "core/error.h"
#include "doctor/windows/windows_probe.h"
#include "platform/cuda_driver.h"

namespace texscope {

Library::Library(const std::vector<std::string>& candidates) {
    for (const std::string& candidate : candidates) {
        // Never from the folder that the program was downloaded to.
        if (HMODULE module =
                LoadLibraryExA(candidate.c_str(), nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32)) {
            name_ = candidate;
            handle_.reset(module, FreeLibrary);
            return;
        }
    }
    const DWORD error = GetLastError();
    throw SystemError(error == ERROR_MOD_NOT_FOUND
                          ? fmt::format("System32 has no {}", candidates.at(0))
                          : fmt::format("{} does not load: error {}", candidates.at(0), error));
}

std::string Library::path() const { return name_; }

void* Library::find(const char* name) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_.get()), name));
}

void* Library::required(const char* name) const {
    if (void* symbol = find(name)) return symbol;
    throw SystemError(fmt::format("{} lacks {}", name_, name));
}

const Library& cuda_driver() {
    static const Library& library = *new Library({"nvcuda.dll"});
    return library;
}

std::string doctor::to_utf8(const wchar_t* text) {
    std::string converted(WideCharToMultiByte(CP_UTF8, 0, text, -1, nullptr, 0, nullptr, nullptr),
                          '\0');
    WideCharToMultiByte(CP_UTF8, 0, text, -1, converted.data(), static_cast<int>(converted.size()),
                        nullptr, nullptr);
    converted.pop_back();
    return converted;
}

doctor::Machine doctor::read_windows_machine() {
    Machine machine;
    machine.texscope = TEXSCOPE_VERSION;
    const Library kernel({"ntdll.dll"});
    // GetVersionEx answers as the program's manifest asks it to.
    LONG (*get_version)(OSVERSIONINFOW*) = nullptr;
    kernel.require(get_version, "RtlGetVersion");
    OSVERSIONINFOW version{sizeof version};
    get_version(&version);
    machine.system = kernel.find("wine_get_version") != nullptr ? "Wine" : "Windows";
    machine.kernel =
        fmt::format("NT {}.{} build {}{}", version.dwMajorVersion, version.dwMinorVersion,
                    version.dwBuildNumber,
                    GetSystemMetrics(SM_REMOTESESSION) != 0 ? ", in a remote session" : "");
    if (const char* const visible = std::getenv("CUDA_VISIBLE_DEVICES"))
        machine.variables["CUDA_VISIBLE_DEVICES"] = visible;
    return machine;
}

}  // namespace texscope
