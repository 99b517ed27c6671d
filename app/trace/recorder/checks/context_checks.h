// Runs the twins of one context, one at a time. Hold the registry's lock, with that context
// current.
#pragma once

#include "instrument/cuda/driver_backend.h"
#include "trace/recorder/checks/hit_events.h"
#include "trace/recorder/kernels.h"

namespace texscope::recorder {

class ContextChecks {
  public:
    /// Made on demand. Throws SystemError.
    static ContextChecks& of(CUcontext context);
    /// Null if no twin has run there.
    static ContextChecks* find(CUcontext context);
    static void forget(CUcontext context);

    explicit ContextChecks(CUcontext context);

    /// Earlier work on the launch's stream must have ended. Returns the function to launch in the
    /// kernel's place, or null if the launch is better left as it is. Throws Error with the reason
    /// if it cannot be checked.
    CUfunction begin(const KernelLaunch& launch, const std::shared_ptr<const TwinCode>& code,
                     const std::map<std::string, u64>& reference_handles,
                     const std::vector<JsonObject>& variables, std::vector<JsonObject>& events);
    /// `result` is that of waiting for the twin; while that is CUDA_ERROR_NOT_READY, call again.
    /// Returns whether the twin has run and its hits are among `events`.
    bool end(CUresult result, std::vector<JsonObject>& events);
    /// Between begin and end. Nothing if it is not known.
    std::optional<std::vector<Id>> writable_resources() const {
        return session_.writable_storage(running_->records->code());
    }
    /// For a launch that the driver refused.
    void cancel();
    /// Gives back the large part of the checks' memory, unless a twin is using it.
    void make_room();

  private:
    struct CopiedConstant {
        CUdeviceptr to = 0, from = 0;
        std::size_t bytes = 0;
    };
    struct Twin {
        std::string symbol;
        CUmodule module = nullptr;
        CUfunction function = nullptr;
        std::vector<CopiedConstant> constants;
        /// Where each reference has its handle.
        std::map<std::string, CUdeviceptr> references;
        std::optional<instrument::KernelRecords> records;
        std::optional<HitEvents> events;
    };

    Twin& load(const std::string& symbol, const std::shared_ptr<const TwinCode>& code,
               std::vector<JsonObject>& events);
    void unload_orphans();
    void enlarge_stack();

    CUcontext context_;
    CUstream stream_;
    instrument::DriverBackend backend_;
    instrument::CheckSession session_;
    instrument::LastWords* last_words_ = nullptr;
    std::map<std::shared_ptr<const TwinCode>, Twin> twins_;

    Twin* running_ = nullptr;
    LaunchShape running_shape_;
    /// The program's own limit, while a recursive twin has a larger one.
    std::optional<std::size_t> stack_limit_;
};

}  // namespace texscope::recorder
