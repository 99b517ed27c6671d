// GL objects and their registrations, for a context of any origin.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
#include <cuda_gl_interop.h>

#include "arrays.h"

constexpr unsigned load_store = cudaGraphicsRegisterFlagsSurfaceLoadStore;

// Gives the bound texture new storage. One red channel holds 1, 2, 3, ..., or 1 if normalized.
inline void define_gl_texels(GLenum format, int columns, int rows) {
    const auto texels = counting(columns * rows);
    glTexImage2D(GL_TEXTURE_2D, 0, format, columns, rows, 0, GL_RED, GL_FLOAT, texels.data());
}

// Leaves the texture bound.
inline GLuint make_gl_texture(GLenum format = GL_R32F, int columns = width, int rows = height) {
    GLuint name = 0;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    define_gl_texels(format, columns, rows);
    return name;
}

// Leaves the buffer bound to GL_ARRAY_BUFFER.
inline GLuint make_gl_buffer() {
    const auto values = counting();
    GLuint name = 0;
    glGenBuffers(1, &name);
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glBufferData(GL_ARRAY_BUFFER, values.size() * sizeof(float), values.data(), GL_DYNAMIC_DRAW);
    return name;
}

inline cudaGraphicsResource_t register_image(GLuint name, unsigned flags = load_store) {
    cudaGraphicsResource_t image = nullptr;
    cudaGraphicsGLRegisterImage(&image, name, GL_TEXTURE_2D, flags);
    return image;
}

inline cudaGraphicsResource_t register_buffer(GLuint name) {
    cudaGraphicsResource_t buffer = nullptr;
    cudaGraphicsGLRegisterBuffer(&buffer, name, cudaGraphicsRegisterFlagsNone);
    return buffer;
}

inline cudaArray_t mapped_array(cudaGraphicsResource_t image) {
    cudaArray_t array = nullptr;
    cudaGraphicsSubResourceGetMappedArray(&array, image, 0, 0);
    return array;
}

inline float* mapped_floats(cudaGraphicsResource_t buffer) {
    void* pointer = nullptr;
    size_t bytes = 0;
    cudaGraphicsResourceGetMappedPointer(&pointer, &bytes, buffer);
    return static_cast<float*>(pointer);
}
