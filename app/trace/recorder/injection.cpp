// The recorder's two ways in. The driver calls the first while it starts, if CUDA_INJECTION64_PATH
// names this library; texscope's own CUDA for the CPU calls the second.
#include <cupti_callbacks.h>
#include <dlfcn.h>
#include <pthread.h>

#include "trace/recorder/callbacks.h"
#include "trace/recorder/error_names.h"
#include "trace/recorder/event_log.h"
#include "trace/recorder/stacks.h"

namespace texscope::recorder {
namespace {

void on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId /*id*/,
                 const void* data) {
    using enum ApiCall::Moment;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        return on_api_call({.moment = context_ending,
                            .context = static_cast<const CUpti_ResourceData*>(data)->context});
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    on_api_call({call.callbackSite == CUPTI_API_ENTER ? entry : exit, call.functionName,
                 domain == CUPTI_CB_DOMAIN_RUNTIME_API, call.context, call.symbolName,
                 const_cast<void*>(call.functionParams), call.functionReturnValue});
}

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

/// False if no trace is under way, or it was started before.
bool start() {
    static std::atomic<bool> has_run = false;
    if (has_run.exchange(true) || !open_event_log()) return false;
    int driver = 0;
    TEXSCOPE_DRIVER(cuDriverGetVersion, &driver);
    write_events(event("process").add("program", program_path()).add("driver", driver).line());
    pthread_atfork(nullptr, nullptr, stop_recording);
    return true;
}

}  // namespace
}  // namespace texscope::recorder

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
    using namespace texscope::recorder;
    if (!start()) return 1;
    if (const std::string failure = subscribe(); !failure.empty()) write_note(failure, "fatal");
    return 1;
}

extern "C" [[gnu::visibility("default")]] void texscope_link_recorder(
    texscope::RecorderLink* link) {
    using namespace texscope::recorder;
    if (!start()) return;
    *link = {on_api_call,
             [](const char* text, bool is_fatal) { write_note(text, is_fatal ? "fatal" : ""); }};
}
