// The GL of a program that texscope is loaded into, through the libraries that it has loaded
// itself.
#pragma once

#include <array>
#include <atomic>
#include <string_view>

namespace texscope {

/// GLX or EGL.
class GlBinding {
  public:
    /// The one with a context on this thread, or null. It may take the dynamic loader's lock.
    static const GlBinding* current();

    constexpr GlBinding(std::array<const char*, 2> libraries, const char* get_context,
                        const char* get_function)
        : libraries_(libraries), names_{get_context, get_function} {}

    void* current_context() const;
    /// `name` is a literal.
    template <class Result = void, class... Arguments>
    Result call(const char* name, Arguments... arguments) const {
        return reinterpret_cast<Result (*)(Arguments...)>(function_named(name))(arguments...);
    }
    /// As glGetString.
    std::string_view text(unsigned name) const;
    /// With debug output too. NVIDIA's and Mesa's desktop GL have both in every context.
    bool has_direct_state_access() const;

  private:
    void* function_named(const char* name) const;

    std::array<const char*, 2> libraries_;
    std::array<const char*, 2> names_;
    mutable std::atomic<void* (*)()> get_context_ = nullptr;
    mutable std::atomic<void* (*)(const char*)> get_function_ = nullptr;
};

}  // namespace texscope
