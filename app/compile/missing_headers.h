// What to say about headers that were not found. Most belong to host code, and do not matter.
#pragma once

#include "compile/compile.h"
#include "compile/preprocess/preprocess.h"

namespace texscope {

/// A note that names them; or an error, if a macro that one of them could define would change the
/// kernel's code. That is found out by trying. `result` has its request and source text.
std::optional<Finding> check_missing_headers(const Preprocessor& preprocessor,
                                             const Preprocessed& preprocessed,
                                             const Compilation& result);

}  // namespace texscope
