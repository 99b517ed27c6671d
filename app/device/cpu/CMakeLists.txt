# A library of loops over a warp's lanes. They count on being vectorised, with each operation rounded
# on its own. Kernels fault in them on purpose, so they are never sanitized.
function(texscope_lane_library name folder)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    add_library(${name} STATIC ${sources})
    texscope_warnings(${name})
    texscope_batch_by_folder(${name} ${sources})
    target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/app)
    target_link_libraries(${name} PRIVATE fmt::fmt)
    target_compile_options(${name} PRIVATE -O3 -fno-sanitize=all -ffp-contract=off -fno-math-errno
        -fno-trapping-math -fno-strict-aliasing $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
endfunction()
texscope_lane_library(texscope_lanes texture)
texscope_lane_library(texscope_natives natives)
target_link_libraries(texscope_natives PRIVATE texscope_lanes texscope_device)

file(GLOB sources CONFIGURE_DEPENDS translate/*.cpp)
add_library(texscope_translate STATIC ${sources})
texscope_defaults(texscope_translate)
texscope_batch_by_folder(texscope_translate ${sources})
target_link_libraries(texscope_translate PUBLIC texscope_natives texscope_device llvm::llvm)

file(GLOB sources CONFIGURE_DEPENDS worker/*.cpp)
add_executable(texscope-worker ${sources})
texscope_defaults(texscope-worker)
texscope_batch_by_folder(texscope-worker ${sources})
target_link_libraries(texscope-worker PRIVATE texscope_translate texscope_device)
# It starts for every compile, so it loads no library that it does not call.
target_link_options(texscope-worker PRIVATE LINKER:--as-needed,--gc-sections)
