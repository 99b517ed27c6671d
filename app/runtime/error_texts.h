// These give null for a number that is no error's.
#pragma once

namespace texscope::runtime {

const char* driver_error_name(int result);
const char* runtime_error_name(int result);
/// The words of its name, as in "invalid value".
const char* error_in_words(int result);

}  // namespace texscope::runtime
