// The one function that the recorder exports. The driver calls it while it starts, if
// CUDA_INJECTION64_PATH names this library.
#include <dlfcn.h>
#include <pthread.h>

#include "trace/recorder/callbacks.h"
#include "trace/recorder/error_names.h"
#include "trace/recorder/event_log.h"
#include "trace/recorder/stacks.h"

namespace texscope::recorder {
namespace {

/// Subscribes to CUPTI's callbacks. Returns the reason for a failure, or an empty string.
std::string subscribe() {
    void* const cupti = dlopen(control().cupti_library.data(), RTLD_NOW | RTLD_LOCAL);
    if (cupti == nullptr) return fmt::format("CUPTI does not load: {}", dlerror());
#define TEXSCOPE_CUPTI(name) reinterpret_cast<decltype(&name)>(dlsym(cupti, #name))
    CUpti_SubscriberHandle subscriber = nullptr;
    CUptiResult result = TEXSCOPE_CUPTI(cuptiSubscribe)(&subscriber, on_callback, nullptr);
    for (const CUpti_CallbackDomain domain :
         {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API}) {
        if (result == CUPTI_SUCCESS)
            result = TEXSCOPE_CUPTI(cuptiEnableDomain)(1, subscriber, domain);
    }
    if (result == CUPTI_SUCCESS)
        result = TEXSCOPE_CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                                     CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    if (result == CUPTI_SUCCESS) return {};
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return "CUPTI allows one subscriber, and a profiler, debugger or sanitizer has that place";
    const char* name = "an unknown error";
    TEXSCOPE_CUPTI(cuptiGetResultString)(result, &name);
    return fmt::format(
        "CUPTI refuses with {}; it must be no newer than the driver, and know the GPU", name);
}

}  // namespace
}  // namespace texscope::recorder

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
    using namespace texscope::recorder;
    static std::atomic<bool> has_run = false;
    if (has_run.exchange(true) || !open_event_log()) return 1;
    int driver = 0;
    TEXSCOPE_DRIVER(cuDriverGetVersion, &driver);
    write_events(event("process").add("program", program_path()).add("driver", driver).line());
    pthread_atfork(nullptr, nullptr, stop_recording);
    if (const std::string failure = subscribe(); !failure.empty()) write_note(failure, "fatal");
    return 1;
}
