texscope_layer(targets COLD LINKS texscope_replay)
target_include_directories(texscope_targets PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(texscope_targets PUBLIC TEXSCOPE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

if(TEXSCOPE_FUZZ)
    add_executable(texscope-fuzz fuzzer.cpp)
    target_link_options(texscope-fuzz PRIVATE -fsanitize=fuzzer)
else()
    # It is compiled all the same, so that it cannot go stale.
    add_library(texscope-fuzz OBJECT fuzzer.cpp)
endif()
texscope_defaults(texscope-fuzz)
target_link_libraries(texscope-fuzz PRIVATE texscope_targets)
