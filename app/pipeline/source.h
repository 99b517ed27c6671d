// Where the input's texels come from: a test pattern or a file.
#pragma once

#include "core/image/convert.h"
#include "core/image/patterns.h"
#include "core/log.h"
#include "pipeline/held_texture.h"
#include "pipeline/workspace/settings.h"

namespace texscope {

class Source {
  public:
    /// Reads the file, if it is one; one that is known to be missing gives zeros. Throws FileError.
    Source(const InputSource& choice, bool is_missing, Log& log);

    const InputSource& choice() const { return choice_; }
    /// A file's own size, and the format that holds it without loss.
    std::optional<Shape> file_shape() const;
    bool is_missing() const { return is_missing_; }
    /// How many channels of image() come from the file. Grey is in red, green and blue.
    int channels() const;
    Contents contents() const;
    /// Logs what a conversion loses.
    Image image(const Shape& shape, Log& log) const;

  private:
    InputSource choice_;
    bool is_missing_;
    std::optional<Pattern> pattern_;
    Picture picture_;
};

}  // namespace texscope
