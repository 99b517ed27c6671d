// The one device, and the contexts on it. All is guarded by the driver's lock, and never destroyed:
// calls come from the program's exit handlers too.
#pragma once

#include <map>
#include <memory>

#include "device/cpu/cpu_texture.h"
#include "device/cpu/worker_client.h"
#include "runtime/entry.h"

namespace texscope::runtime {

/// What the CPU device reports as its compute capability.
constexpr int architecture = 90;
constexpr int texture_alignment = 512;
constexpr int most_shared_bytes = 227 << 10;
constexpr int usual_shared_bytes = 48 << 10;

/// Objects of one kind, by the address that is their handle.
template <class Object, class Handle>
class Handles {
  public:
    Handle add(std::shared_ptr<Object> object) {
        const auto handle = reinterpret_cast<Handle>(object.get());
        objects_[handle] = std::move(object);
        return handle;
    }
    const std::shared_ptr<Object>& shared(Handle handle,
                                          int if_unknown = CUDA_ERROR_INVALID_HANDLE) const {
        const auto found = objects_.find(handle);
        require(found != objects_.end(), if_unknown);
        return found->second;
    }
    Object& operator[](Handle handle) const { return *shared(handle); }
    bool contains(Handle handle) const { return objects_.contains(handle); }
    void remove(Handle handle) { require(objects_.erase(handle) > 0, CUDA_ERROR_INVALID_HANDLE); }
    const std::map<Handle, std::shared_ptr<Object>>& all() const { return objects_; }

  private:
    std::map<Handle, std::shared_ptr<Object>> objects_;
};

struct Context {
    unsigned flags = 0;
    std::map<CUlimit, std::size_t> limits{{CU_LIMIT_STACK_SIZE, 1024},
                                          {CU_LIMIT_PRINTF_FIFO_SIZE, 1 << 20},
                                          {CU_LIMIT_MALLOC_HEAP_SIZE, 8 << 20}};
    /// What it owns, by handle or address, with the way to free it.
    std::map<u64, std::function<void()>> owned;

    void own(u64 key, std::function<void()> release) { owned[key] = std::move(release); }
};

struct Machine {
    Arena arena;
    cpu::ObjectTable objects{arena};
    cpu::WorkerClient worker{arena};
    Handles<Context, CUcontext> contexts;
    /// The error of the kernel that has ended CUDA; else 0.
    std::atomic<int> fault = 0;
};

bool is_initialized();
Machine& machine();
/// Needs no lock.
CUcontext current_context_handle();
/// Throws Failure if there is none.
Context& current_context();
/// Waits for all work, and then frees what a context owns under this key.
void release_owned(u64 key);

int multiprocessors();
int blocks_on_a_multiprocessor(u64 threads);

inline u64 key_of(const void* handle) { return reinterpret_cast<u64>(handle); }

}  // namespace texscope::runtime
