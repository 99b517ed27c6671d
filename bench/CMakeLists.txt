if(TEXSCOPE_HAS_CUDA)
    add_executable(texscope-bench gpu.cpp)
    texscope_defaults(texscope-bench)
    target_link_libraries(texscope-bench PRIVATE texscope_pipeline CUDA::cudart_static)
endif()

add_executable(texscope-bench-growth growth.cpp)
texscope_defaults(texscope-bench-growth)
target_link_libraries(texscope-bench-growth PRIVATE texscope_pipeline)

add_executable(texscope-bench-cpu cpu_rows.cpp cpu_shader.cpp)
texscope_defaults(texscope-bench-cpu)
target_link_libraries(texscope-bench-cpu PRIVATE texscope_pipeline)
