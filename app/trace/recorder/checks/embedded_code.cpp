#include "trace/recorder/checks/embedded_code.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>

#include "platform/descriptor.h"
#include "trace/recorder/stacks.h"

namespace texscope::recorder {
namespace {

constexpr std::size_t wrapper_bytes = 24;
/// Unpacking a framework's thousands of modules for each kernel would take minutes.
constexpr std::size_t most_modules = 500;

/// The addresses of the wrappers that nvcc puts around each fat binary.
std::vector<const void*> wrappers_in(const link_map& object) {
    const Descriptor file(
        open(*object.l_name != '\0' ? object.l_name : program_path(), O_RDONLY | O_CLOEXEC));
    elf_version(EV_CURRENT);
    const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ, nullptr),
                                                  elf_end);
    std::vector<const void*> wrappers;
    std::size_t names = 0;
    if (elf_getshdrstrndx(elf.get(), &names) != 0) return wrappers;
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
        GElf_Shdr header;
        const char* const name = gelf_getshdr(section, &header) != nullptr
                                     ? elf_strptr(elf.get(), names, header.sh_name)
                                     : nullptr;
        if (name == nullptr || std::string_view(name) != ".nvFatBinSegment") continue;
        for (u64 at = 0; at + wrapper_bytes <= header.sh_size; at += wrapper_bytes) {
            const auto* const wrapper =
                reinterpret_cast<const void*>(object.l_addr + header.sh_addr + at);
            // The file may have been replaced since it was loaded.
            if (Dl_info info{}; dladdr(wrapper, &info) != 0 && ptx::is_wrapped_image(wrapper))
                wrappers.push_back(wrapper);
        }
    }
    return wrappers;
}

bool mentions(std::string_view image, const std::string& kernel) {
    if (image.find(".text." + kernel + '\0') != std::string_view::npos) return true;
    return std::ranges::any_of(ptx::find_ptx(image), [&](const ptx::PackedPtx& packed) {
        return packed.unpack().find(".entry " + kernel + "(") != std::string::npos;
    });
}

}  // namespace

std::shared_ptr<ModuleCode> embedded_code_of(const void* host_function, const std::string& kernel) {
    Dl_info info{};
    link_map* object = nullptr;
    if (host_function == nullptr ||
        dladdr1(host_function, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0)
        return nullptr;
    std::vector<const void*> wrappers = wrappers_in(*object);
    if (wrappers.size() > most_modules) return nullptr;
    std::erase_if(wrappers,
                  [&](const void* wrapper) { return !mentions(ptx::image_at(wrapper), kernel); });
    if (wrappers.size() != 1) return nullptr;
    const auto code = std::make_shared<ModuleCode>();
    for (const std::string_view image : ptx::images_at(wrappers[0])) code->add(image);
    return code;
}

}  // namespace texscope::recorder
