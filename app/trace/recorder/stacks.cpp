#include "trace/recorder/stacks.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "trace/recorder/event_log.h"
#include "trace/recorder/python.h"

namespace texscope::recorder {
namespace {

struct Frames {
    // The recorder, CUPTI and the runtime account for about ten of these frames.
    std::array<u64, 28> addresses{};
    /// The stack location of each return address.
    std::array<const u64*, 28> slots{};
    std::size_t count = 0;
};

/// Caches unwound stacks, because unwinding takes longer than most CUDA calls. A cached stack
/// matches if the same return addresses are still at the same stack locations.
class RecentStacks {
  public:
    const Frames* find(const void* top) const {
        for (std::size_t i = 0; i < tops_.size(); ++i) {
            if (tops_[i] == top && is_in_place(frames_[i])) return &frames_[i];
        }
        return nullptr;
    }

    const Frames& add(const void* top, const Frames& frames) {
        next_ = (next_ + 1) % tops_.size();
        tops_[next_] = top;
        return frames_[next_] = frames;
    }

  private:
    static bool is_in_place(const Frames& frames) {
#ifdef __x86_64__
        // The first two frames are those of the walk itself, and the last has no caller.
        for (std::size_t i = 2; i < frames.count; ++i) {
            if (frames.addresses[i] != 0 && *frames.slots[i] != frames.addresses[i]) return false;
        }
        return true;
#else
        return false;
#endif
    }

    std::array<const void*, 24> tops_{};
    std::array<Frames, 24> frames_{};
    std::size_t next_ = 0;
};

struct KnownStacks {
    std::mutex mutex;
    std::unordered_map<std::size_t, u32> ids;
};

[[gnu::noinline]] Frames walk_stack() {
    Frames frames;
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* user) {
            Frames& found = *static_cast<Frames*>(user);
            found.slots[found.count] = reinterpret_cast<const u64*>(_Unwind_GetCFA(context)) - 1;
            found.addresses[found.count++] = _Unwind_GetIP(context);
            return found.count < found.addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        &frames);
    return frames;
}

bool is_part_of_cuda(std::string_view path) {
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return name.starts_with("libcuda.") || name.starts_with("libcudart") ||
           name.starts_with("libcupti") || name.starts_with("libtexscope");
}

std::vector<std::pair<std::string, std::string>> modules_and_offsets(const Frames& frames) {
    std::vector<std::pair<std::string, std::string>> places;
    for (std::size_t i = 0; i < frames.count; ++i) {
        // A return address may belong to the line after the call.
        const u64 address = frames.addresses[i] - 1;
        Dl_info info{};
        link_map* module = nullptr;
        if (dladdr1(reinterpret_cast<void*>(address), &info, reinterpret_cast<void**>(&module),
                    RTLD_DL_LINKMAP) == 0)
            continue;
        std::string path = *module->l_name != '\0' ? module->l_name : program_path();
        if (is_part_of_cuda(path)) continue;
        std::array<char, PATH_MAX> absolute{};
        if (!path.starts_with('/') && realpath(path.c_str(), absolute.data()) != nullptr)
            path = absolute.data();
        places.emplace_back(std::move(path), hexadecimal(address - module->l_addr));
    }
    return places;
}

}  // namespace

const char* program_path() {
    static const auto path = [] {
        std::array<char, PATH_MAX> text{};
        return readlink("/proc/self/exe", text.data(), text.size() - 1) > 0 ? text
                                                                            : decltype(text){};
    }();
    return path.data();
}

u32 current_stack(std::string_view kernel) {
    // Never destroyed: CUDA calls come from the program's exit handlers too.
    static auto& known = *new KnownStacks;
    thread_local RecentStacks recent;
    const void* const top = __builtin_frame_address(0);
    const Frames* const seen = recent.find(top);
    const Frames& frames = seen != nullptr ? *seen : recent.add(top, walk_stack());
    const std::hash<std::string_view> hash;
    const std::optional<ScriptLine> script = current_script_line();
    const std::size_t key =
        hash({reinterpret_cast<const char*>(frames.addresses.data()), frames.count * sizeof(u64)}) ^
        hash(kernel) ^ (script ? hash(fmt::format("{}:{}", script->file, script->line)) : 0);
    std::unique_lock lock(known.mutex);
    if (const auto found = known.ids.find(key); found != known.ids.end()) return found->second;
    lock.unlock();
    const auto places = modules_and_offsets(frames);
    lock.lock();
    const auto [entry, is_new] = known.ids.try_emplace(key, known.ids.size() + 1);
    if (is_new) {
        JsonObject stack = event("stack");
        stack.add("id", entry->second).add("frames", places).add_unless_empty("kernel", kernel);
        if (script)
            stack.add("script", JsonObject()
                                    .add("file", script->file)
                                    .add("line", script->line)
                                    .add("function", script->function));
        write_events(stack.line());
    }
    return entry->second;
}

}  // namespace texscope::recorder
