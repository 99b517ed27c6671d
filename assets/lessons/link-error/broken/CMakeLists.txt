cmake_minimum_required(VERSION 3.18)
project(paint LANGUAGES CXX)

find_package(CUDAToolkit REQUIRED)
find_package(OpenGL REQUIRED)
find_package(glfw3 REQUIRED)

add_executable(paint ../driver.cpp)
target_link_libraries(paint PRIVATE CUDA::nvrtc OpenGL::GL glfw)
target_link_libraries(paint PRIVATE CUDA::cudart)
