#include "platform/library.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include "core/error.h"

namespace texscope {

Library::Library(const std::vector<std::string>& candidates) {
    std::string first_reason;
    for (const std::string& candidate : candidates) {
        if (void* handle = dlopen(candidate.c_str(), RTLD_NOW | RTLD_LOCAL)) {
            name_ = candidate;
            handle_.reset(handle, dlclose);
            return;
        }
        if (first_reason.empty()) first_reason = dlerror();
    }
    throw SystemError(first_reason);
}

std::string Library::path() const {
    link_map* loaded = nullptr;
    return dlinfo(handle_.get(), RTLD_DI_LINKMAP, &loaded) == 0 ? loaded->l_name : name_;
}

void* Library::find(const char* name) const {
    void* const symbol = dlsym(handle_.get(), name);
    // Clear the error, or a traced program's next dlerror() would mistake it for its own.
    if (symbol == nullptr) dlerror();
    return symbol;
}

void* Library::required(const char* name) const {
    if (void* symbol = find(name)) return symbol;
    throw SystemError(fmt::format("{} lacks {}", name_, name));
}

}  // namespace texscope
