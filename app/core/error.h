// Typed errors. Each message names the cause and is fit to show to the user as it is.
#pragma once

#include <stdexcept>

namespace texscope {

class Error : public std::runtime_error {
  public:
    using std::runtime_error::runtime_error;
};

/// An option or a setting that makes no sense.
class UsageError : public Error {
  public:
    using Error::Error;
};

/// A file that cannot be read, understood or written.
class FileError : public Error {
  public:
    using Error::Error;
};

/// Work that was stopped at the user's wish.
class Cancelled : public Error {
  public:
    Cancelled() : Error("cancelled") {}
};

/// A failing driver, compiler or operating system call.
class SystemError : public Error {
  public:
    using Error::Error;
};

}  // namespace texscope
