// From a kernel's code to its Signature.
#pragma once

#include <functional>

#include "compile/parse/device_code.h"
#include "compile/parse/types.h"
#include "compile/signature.h"

namespace texscope {

/// The text of a line as the user wrote it, comments included.
using LineReader = std::function<std::string(const SourceLine&)>;

/// A variable's slot stays empty, and the count of an array of unknown length 0, until the
/// compiled module tells its size.
Signature read_signature(const TokenizedSource& source, const Declaration& kernel,
                         const DeviceCode& code, const TypeResolver& types,
                         const LineReader& read_line);

/// The block size of the first `kernel<<<grid, block>>>` whose size can be evaluated from the
/// source.
std::optional<Size> read_launched_block(const std::vector<Declaration>& declarations,
                                        const Declaration& kernel, const TypeResolver& types);

/// Reads the sampler settings from the host code. `tokens` is the whole file.
HostSampler read_host_sampler(Tokens tokens);

Usage read_usage(const Declaration& kernel, const DeviceCode& code, const TypeResolver& types);

}  // namespace texscope
