#include "doctor/machine.h"

#include <fmt/format.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <array>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <set>

#include "build_config.h"
#include "doctor/driver.h"

namespace texscope::doctor {
namespace {

namespace fs = std::filesystem;

/// What follows `prefix` in the first line that starts with it. Files in /proc have no size.
std::string line_after(const fs::path& path, std::string_view prefix = {}) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(prefix)) return line.substr(prefix.size());
    }
    return {};
}

std::vector<PciDisplay> read_pci_displays(const fs::path& root) {
    std::set<fs::path> devices;
    std::error_code failure;
    for (fs::directory_iterator entry(root / "sys/bus/pci/devices", failure), end;
         !failure && entry != end; entry.increment(failure))
        devices.insert(entry->path());
    std::vector<PciDisplay> displays;
    for (const fs::path& device : devices) {
        if (line_after(device / "class", "0x03").empty()) continue;
        displays.push_back({line_after(device / "vendor", "0x"),
                            line_after(device / "device", "0x"),
                            fs::read_symlink(device / "driver", failure).filename()});
    }
    return displays;
}

std::string read_kernel_module(const fs::path& root) {
    const std::string line = line_after(root / "proc/driver/nvidia/version", "NVRM version:");
    for (const std::string_view word : split(line, ' ')) {
        if (contains(word, ".") && word.find_first_not_of("0123456789.") == std::string_view::npos)
            return std::string(word);
    }
    return line_after(root / "sys/module/nvidia/version");
}

bool is_container(const fs::path& root) {
    std::error_code failure;
    for (const char* mark : {".dockerenv", "run/.containerenv", ".singularity.d"}) {
        if (fs::exists(root / mark, failure)) return true;
    }
    return std::getenv("container") != nullptr || std::getenv("KUBERNETES_SERVICE_HOST") != nullptr;
}

/// Replaces `from` only where it is not part of a longer name.
void replace_word(std::string& text, const std::string& from, std::string_view to) {
    if (from.empty()) return;
    const auto is_name_at = [&](std::size_t at) {
        return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
    };
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + 1)) {
        if ((from.front() != '/' && is_name_at(at - 1)) || is_name_at(at + from.size())) continue;
        text.replace(at, from.size(), to);
        at += to.size() - 1;
    }
}

}  // namespace

Machine read_machine(const fs::path& root) {
    Machine machine;
    machine.texscope = TEXSCOPE_VERSION;
    machine.runtime_version = built_runtime_version();
    machine.system = line_after(root / "etc/os-release", "PRETTY_NAME=");
    std::erase(machine.system, '"');
    if (utsname names{}; uname(&names) == 0)
        machine.kernel = fmt::format("{} {} {}", names.sysname, names.release, names.machine);
    machine.in_container = is_container(root);
    machine.kernel_module = read_kernel_module(root);
    machine.pci_displays = read_pci_displays(root);
    for (const char* name : {"CUDA_HOME", "CUDA_VISIBLE_DEVICES", "DISPLAY", "LD_LIBRARY_PATH",
                             "LIBGL_ALWAYS_SOFTWARE", "NVIDIA_DRIVER_CAPABILITIES",
                             "WAYLAND_DISPLAY", "__EGL_VENDOR_LIBRARY_FILENAMES",
                             "__GLX_VENDOR_LIBRARY_NAME", "__NV_PRIME_RENDER_OFFLOAD"}) {
        if (const char* value = std::getenv(name)) machine.variables[name] = value;
    }
    return machine;
}

Identity own_identity() {
    Identity identity;
    std::array<char, 4096> storage{};
    passwd entry{};
    passwd* found = nullptr;
    getpwuid_r(getuid(), &entry, storage.data(), storage.size(), &found);
    if (found != nullptr) identity = {entry.pw_name, entry.pw_dir};
    if (const char* home = std::getenv("HOME")) identity.home = home;
    return identity;
}

void anonymize(Facts& facts, const Identity& identity) {
    std::string home = identity.home;
    while (home.ends_with('/')) home.pop_back();
    const std::string display = facts.machine.variable("DISPLAY");
    const std::size_t colon = display.rfind(':');
    const std::string host = display.substr(0, colon == std::string::npos ? 0 : colon);
    const bool names_host = !host.empty() && host[0] != '/' && !is_one_of(host, "localhost unix");

    const auto clean = [&](std::string& text) {
        replace_word(text, home, "~");
        // Replace the user name only in paths: a user may well be called "nvidia" or "ubuntu".
        if (!identity.user.empty()) replace_word(text, "/" + identity.user, "/USER");
        if (names_host) replace_word(text, display, "HOST" + display.substr(colon));
    };
    for (auto& variable : facts.machine.variables) clean(variable.second);
    for (Probe* probe : {&facts.probe, &facts.offloaded}) {
        for (std::string* text : {&probe->driver_path, &probe->why_egl, &probe->why_no_nvidia_gl})
            clean(*text);
        for (Step& step : probe->steps) clean(step.detail);
    }
}

}  // namespace texscope::doctor
