// Shared libraries that are loaded on demand.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace texscope {

class Library {
  public:
    /// Loads the first of `candidates` that loads. Throws SystemError with the loader's reason.
    explicit Library(const std::vector<std::string>& candidates);

    /// The file that was loaded.
    std::string path() const;
    /// Null if the library lacks the symbol.
    void* find(const char* name) const;

    /// Throws SystemError if the library lacks the symbol.
    template <class Function>
    void require(Function*& function, const char* name) const {
        function = reinterpret_cast<Function*>(required(name));
    }

  private:
    void* required(const char* name) const;

    std::string name_;
    std::shared_ptr<void> handle_;
};

}  // namespace texscope
