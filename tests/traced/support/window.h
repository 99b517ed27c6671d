// A GL context from the display's own GL, whichever GPU that is on.
#pragma once

#include <cstdlib>

#include "gl_objects.h"

// After GL's own headers, whose macros it would otherwise define differently.
#include <GLFW/glfw3.h>

// Makes its context current. Ends the program if there can be no window.
inline GLFWwindow* open_window(int size, bool visible) {
    GLFWwindow* window = nullptr;
    if (glfwInit()) {
        glfwWindowHint(GLFW_VISIBLE, visible);
        window = glfwCreateWindow(size, size, "traced", nullptr, nullptr);
    }
    if (!window) {
        std::fputs("cannot open a window\n", stderr);
        std::exit(8);
    }
    glfwMakeContextCurrent(window);
    glfwSwapInterval(0);
    return window;
}
