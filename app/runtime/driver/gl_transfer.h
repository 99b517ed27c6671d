// A GL texture, renderbuffer or buffer of the program's, and copying it whole. None of this changes
// GL's state, or raises a GL error.
#pragma once

#include <glad/gl.h>

#include "platform/gl_binding.h"
#include "runtime/driver/arrays.h"

namespace texscope::runtime {

struct GlStorage {
    GLuint name = 0;
    GLenum target = 0;  // 0 for a buffer
    u64 buffer_bytes = 0;
    CUDA_ARRAY3D_DESCRIPTOR image{};
    GLenum internal_format = 0;
    GLenum transfer_format = 0;
    GLenum transfer_type = 0;
    unsigned levels = 0;
};

/// Throws Failure without one.
const GlBinding& current_gl();
/// As it is now. Throws Failure if CUDA would not register it.
GlStorage describe_gl_object(GLuint name, GLenum target);

enum class Direction { from_gl, to_gl };

void transfer_buffer(const GlStorage& storage, u8* bytes, Direction direction);
void transfer_level(const GlStorage& storage, int level, const TexelArray& texels,
                    Direction direction);

}  // namespace texscope::runtime
