// A hidden window, and drawing a texture in it. Nothing here is the mistake.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>

#include <GLFW/glfw3.h>

#include <cstdio>
#include <cstdlib>

constexpr int width = 96, height = 64;

// Makes its GL context current.
inline GLFWwindow* open_window() {
    GLFWwindow* window = nullptr;
    if (glfwInit()) {
        glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
        window = glfwCreateWindow(width, height, "lesson", nullptr, nullptr);
    }
    if (!window) {
        std::puts("cannot open a window");
        std::exit(1);
    }
    glfwMakeContextCurrent(window);
    glfwSwapInterval(0);
    return window;
}

// `texels` has four floats for each.
inline GLuint make_gl_texture(GLenum format, const float* texels) {
    GLuint name = 0;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, GL_RGBA, GL_FLOAT, texels);
    return name;
}

inline GLuint make_black_gl_texture(GLenum format) {
    static const float zeros[height][width][4] = {};
    return make_gl_texture(format, zeros[0][0]);
}

// Also prints one texel as GL sees it.
inline void draw(GLFWwindow* window, GLuint texture) {
    glBindTexture(GL_TEXTURE_2D, texture);
    glEnable(GL_TEXTURE_2D);
    glBegin(GL_TRIANGLE_STRIP);
    for (int corner = 0; corner < 4; ++corner) {
        glTexCoord2i(corner % 2, corner / 2);
        glVertex2i(corner % 2 * 2 - 1, 1 - corner / 2 * 2);
    }
    glEnd();
    glfwSwapBuffers(window);

    static float texels[height][width][4];
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_FLOAT, texels);
    const float* color = texels[24][40];
    std::printf("GL draws texture %u: %.2f %.2f %.2f\n", texture, color[0], color[1], color[2]);
}
