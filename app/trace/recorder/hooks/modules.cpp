// Modules, libraries and the linker, whose PTX the checks are inserted into.
#include "trace/recorder/checks/modules.h"

#include "trace/recorder/call.h"
#include "trace/recorder/event_log.h"
#include "trace/recorder/python.h"

namespace texscope::recorder {

// The symbols are spelled out, as toolkits before 12 do not declare the functions for libraries.
void hook_modules(HookTable& table) {
    for (const char* symbol :
         {"cuModuleLoadData", "cuModuleLoadDataEx", "cuModuleLoadFatBinary", "cuLibraryLoadData"}) {
        const HookTable::Named<void(void**, const char*)> load{symbol};
        table.before(load, [](Call& call, void** /*handle*/, const char* image) {
            const bool is_wanted = control().checks_kernels || control().on_cpu;
            call.ptx = is_wanted && image != nullptr && *image == '\177' ? numba_ptx() : "";
            if (control().on_cpu && !call.ptx.empty())
                call.replace_argument(call.packed_arguments + 1, call.ptx.data());
        });
        table.after_success(load, [](Call& call, void** handle, const char* image) {
            if (control().checks_kernels)
                Modules::get().load(*handle, call.ptx.empty() ? image : call.ptx.c_str());
        });
    }
    if (!control().checks_kernels) return;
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
