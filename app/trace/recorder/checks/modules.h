// The PTX of the modules that a program has loaded, by any handle that leads to one. Thread-safe.
#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

#include "ptx/image.h"

namespace texscope::recorder {

struct ModuleText {
    ptx::Module module;
    /// Of its copy in the capture; empty if there is none.
    std::string hash;
};

/// All PTX that went into one module or library. Nothing is unpacked until a kernel is launched.
class ModuleCode {
  public:
    /// `image` is PTX, a fat binary or a cubin, and is copied unless it `outlives_module`.
    void add(std::string_view image, bool outlives_module = false);
    bool has_ptx() const { return !texts_.empty(); }
    /// The text that the kernel's machine code was made from; null if there is none. Throws
    /// PtxError. For one thread at a time.
    const ModuleText* find(const std::string& kernel, int architecture);

    std::atomic<bool> is_unloaded = false;

  private:
    struct Text {
        ptx::PackedPtx packed;
        std::unique_ptr<ModuleText> read;
    };

    std::deque<std::string> copies_;
    std::vector<Text> texts_;
    std::string damage_;
};

class Modules {
  public:
    static Modules& get();

    /// `handle` is that of a module or a library, and `image` what it was loaded from.
    void load(const void* handle, const void* image);
    void load_file(const void* handle, const char* path);
    /// For a library's kernel or module, and for a kernel's function.
    void derive(const void* handle, const void* from, bool is_kernel = false);
    void unload(const void* handle);

    void add_to_link(const void* link, std::string_view image);
    void add_file_to_link(const void* link, const char* path);
    /// The program may load a copy of the cubin, so it is known again by its contents.
    void complete_link(const void* link, std::string_view cubin);

    /// Null if the handle is not known.
    std::shared_ptr<ModuleCode> code_of(const void* handle);
    /// Whether it is a CUkernel, which the driver takes in place of a CUfunction.
    bool is_kernel(const void* handle);

  private:
    struct Entry {
        std::shared_ptr<ModuleCode> code;
        bool is_kernel = false;
    };
    struct Linked {
        std::string start;
        std::size_t bytes = 0;
        std::string hash;
        std::vector<std::string> inputs;
    };

    std::mutex mutex_;
    std::map<const void*, Entry> entries_;
    std::map<const void*, std::vector<std::string>> link_inputs_;
    std::vector<Linked> linked_;
};

}  // namespace texscope::recorder
