#include "trace/recorder/checks/modules.h"

#include <cstring>

#include <unistd.h>
#include <set>
#include "ptx/references.h"
#include "trace/capture/symbol.h"
#include "trace/recorder/event_log.h"
#include "trace/recorder/files.h"
#include "trace/recorder/python.h"
#include "trace/recording/script_source.h"

namespace texscope::recorder {
namespace {

/// An ELF header says where the file's last table is, so files with equal ones are equally long.
constexpr std::size_t elf_header_bytes = 64;

std::string store_ptx(const std::string& text) {
    if (!control().keeps_ptx || text.size() > control().budget_bytes / 4) return {};
    const std::string hash = hash_of(text);
    const std::string folder =
        fmt::format("{}/{}", control().folder.data(), trace::ptx_folder_name);
    return store_file(folder, hash + ".ptx", text) ? hash : "";
}

/// Source that a script hands to NVRTC has the name of no file, or of one that is gone.
std::string placed_in_script(std::string ptx, const std::string& kernel) {
    const std::vector<std::string> files = script_files();
    if (files.empty()) return ptx;
    const std::string file = trace::file_of_kernel(ptx, kernel);
    if (file.empty() || access(file.c_str(), F_OK) == 0) return ptx;
    std::vector<trace::Script> scripts;
    for (const std::string& path : std::set(files.begin(), files.end()))
        scripts.push_back({path, read_whole_file(path)});
    return trace::with_script_lines(ptx, kernel,
                                    trace::bare_name(trace::demangle_kernel(kernel).name), scripts)
        .value_or(std::move(ptx));
}

}  // namespace

void ModuleCode::add(std::string_view image, bool outlives_module) {
    try {
        for (ptx::PackedPtx& packed : ptx::find_ptx(image)) {
            if (!outlives_module) packed.stored = copies_.emplace_back(packed.stored);
            texts_.push_back({packed});
        }
    } catch (const ptx::PtxError& error) {
        damage_ = error.what();
    }
}

const ModuleText* ModuleCode::find(const std::string& kernel, int architecture) {
    if (!damage_.empty()) throw ptx::PtxError(damage_);
    const ModuleText* found = nullptr;
    for (Text& text : texts_) {
        // PTX for another architecture may have taken other branches on __CUDA_ARCH__.
        if (text.packed.architecture != 0 && text.packed.architecture != architecture) continue;
        if (!text.read) {
            std::string unpacked = text.packed.unpack();
            if (unpacked.find(kernel) == std::string::npos) continue;
            unpacked = placed_in_script(std::move(unpacked), kernel);
            text.read = std::make_unique<ModuleText>(ModuleText{
                ptx::with_references_as_handles(ptx::read_module(unpacked)), store_ptx(unpacked)});
        }
        const ptx::Function* const function = text.read->module.function(kernel);
        // The driver prefers code for just this GPU, such as sm_90a.
        if (function != nullptr && function->is_defined &&
            (found == nullptr || text.read->module.target.ends_with('a')))
            found = text.read.get();
    }
    return found;
}

Modules& Modules::get() {
    static auto& modules = *new Modules;
    return modules;
}

void Modules::load(const void* handle, const void* image) {
    const auto code = std::make_shared<ModuleCode>();
    const std::vector<std::string_view> images = ptx::images_at(image);
    for (const std::string_view one : images) code->add(one, ptx::is_wrapped_image(image));
    const std::lock_guard lock(mutex_);
    const bool is_cubin =
        (images[0].empty() || images[0].starts_with('\177')) && !ptx::is_wrapped_image(image);
    const auto linked = std::find_if(linked_.begin(), linked_.end(), [&](const Linked& cubin) {
        return is_cubin && std::memcmp(image, cubin.start.data(), cubin.start.size()) == 0 &&
               hash_of({static_cast<const char*>(image), cubin.bytes}) == cubin.hash;
    });
    if (linked != linked_.end()) {
        for (const std::string& input : linked->inputs) code->add(input);
    }
    entries_[handle] = {code};
}

void Modules::load_file(const void* handle, const char* path) {
    const auto code = std::make_shared<ModuleCode>();
    code->add(read_whole_file(path));
    const std::lock_guard lock(mutex_);
    entries_[handle] = {code};
}

void Modules::derive(const void* handle, const void* from, bool is_kernel) {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(from); found != entries_.end())
        entries_[handle] = {found->second.code, is_kernel};
}

void Modules::unload(const void* handle) {
    const std::shared_ptr<ModuleCode> code = code_of(handle);
    const std::lock_guard lock(mutex_);
    link_inputs_.erase(handle);
    if (!code) return;
    code->is_unloaded = true;
    std::erase_if(entries_, [&](const auto& entry) { return entry.second.code == code; });
}

void Modules::add_to_link(const void* link, std::string_view image) {
    // Archives, host objects and cubins have no PTX that can be found.
    if (image.starts_with("!<arch>") || image.starts_with("\177ELF")) return;
    const std::lock_guard lock(mutex_);
    link_inputs_[link].emplace_back(image);
}

void Modules::add_file_to_link(const void* link, const char* path) {
    add_to_link(link, read_whole_file(path));
}

void Modules::complete_link(const void* link, std::string_view cubin) {
    const std::lock_guard lock(mutex_);
    linked_.push_back({std::string(cubin.substr(0, elf_header_bytes)), cubin.size(), hash_of(cubin),
                       link_inputs_[link]});
}

std::shared_ptr<ModuleCode> Modules::code_of(const void* handle) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    return found != entries_.end() ? found->second.code : nullptr;
}

bool Modules::is_kernel(const void* handle) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    return found != entries_.end() && found->second.is_kernel;
}

}  // namespace texscope::recorder
