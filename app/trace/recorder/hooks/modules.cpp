// Modules, libraries and the linker, whose PTX the checks are inserted into.
#include "trace/recorder/checks/modules.h"

#include "trace/recorder/call.h"
#include "trace/recorder/event_log.h"

namespace texscope::recorder {

// The symbols are spelled out, as toolkits before 12 do not declare the functions for libraries.
void hook_modules(HookTable& table) {
    if (!control().checks_kernels) return;
    for (const char* symbol :
         {"cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary", "cuLibraryLoadData"}) {
        table.after_success(HookTable::Named<void(void**, const void*)>{symbol},
                            [](Call& /*call*/, void** handle, const void* image) {
                                Modules::get().load(*handle, image);
                            });
    }
    for (const char* symbol : {"cuModuleLoad", "cuLibraryLoadFromFile"}) {
        table.after_success(HookTable::Named<void(void**, const char*)>{symbol},
                            [](Call& /*call*/, void** handle, const char* path) {
                                Modules::get().load_file(*handle, path);
                            });
    }
    for (const char* symbol : {"cuModuleUnload", "cuLibraryUnload", "cuLinkDestroy"}) {
        table.before(HookTable::Named<void(void*)>{symbol},
                     [](Call& /*call*/, void* handle) { Modules::get().unload(handle); });
    }
    for (const char* symbol : {"cuLibraryGetModule", "cuKernelGetFunction"}) {
        table.after_success(HookTable::Named<void(void**, void*)>{symbol},
                            [](Call& /*call*/, void** handle, void* from) {
                                Modules::get().derive(*handle, from);
                            });
    }
    table.after_success(HookTable::Named<void(void**, void*)>{"cuLibraryGetKernel"},
                        [](Call& /*call*/, void** kernel, void* library) {
                            Modules::get().derive(*kernel, library, true);
                        });

    table.after_success(TEXSCOPE_NAMED(cuLinkAddData), [](Call& /*call*/, CUlinkState link,
                                                          auto /*type*/, void* data,
                                                          std::size_t bytes, auto...) {
        Modules::get().add_to_link(link, ptx::is_wrapped_image(data)
                                             ? ptx::image_at(data)
                                             : std::string_view(static_cast<char*>(data), bytes));
    });
    table.after_success(TEXSCOPE_NAMED(cuLinkAddFile),
                        [](Call& /*call*/, CUlinkState link, auto /*type*/, const char* path,
                           auto...) { Modules::get().add_file_to_link(link, path); });
    table.after_success(TEXSCOPE_NAMED(cuLinkComplete), [](Call& /*call*/, CUlinkState link,
                                                           void** cubin, const std::size_t* bytes) {
        if (cubin != nullptr && bytes != nullptr)
            Modules::get().complete_link(link, {static_cast<char*>(*cubin), *bytes});
    });
}

}  // namespace texscope::recorder
