// The first step for either device: the host compiler's preprocessor expands the user's macros and
// local includes. A system header leaves only its name behind, and the macros that conditions test.
#pragma once

#include "compile/preprocess/include_scan.h"
#include "core/finding.h"

namespace texscope {

struct Preprocessed {
    std::string text;
    bool succeeded = false;
    std::string messages;
    /// The user's headers that were read.
    std::vector<std::string> headers;
    bool uses_helper = false;
};

/// For trying out what headers that were not found might have held.
struct SupposedMacros {
    std::vector<std::string> headers;
    std::map<std::string, std::string> values;
};

/// Its functions throw Error.
class Preprocessor {
  public:
    /// The first two must outlive this object.
    Preprocessor(const CompileRequest& request, const std::string& source_text,
                 std::stop_token stop = {});

    Preprocessed run(const SupposedMacros& supposed = {}) const;
    const IncludeScan& scan() const { return scan_; }
    const SourceFiles& files() const { return files_; }
    /// Lets a branch that the scan did not take include this header, as an empty one if need be.
    void allow_header(const std::string& header) const { spare_stubs_.write(header, {}); }

  private:
    std::stop_token stop_;
    SourceFiles files_;
    IncludeScan scan_;
    StubFolder stubs_{files_.work_folder(), "stubs"};
    StubFolder spare_stubs_{files_.work_folder(), "spare-stubs"};
};

}  // namespace texscope
