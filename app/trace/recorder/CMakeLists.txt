# The library that is loaded into traced programs. They may bring any C++ runtime, so it carries its
# own, exports three functions, and is never unloaded.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(texscope-recorder MODULE ${sources} ../capture/symbol.cpp ../capture/numba_parameters.cpp
    ../capture/content_hash.cpp ../../core/image/npy_header.cpp ../recording/snapshot_ledger.cpp ../recording/script_source.cpp
    ../../platform/cuda_driver.cpp ../../platform/gl_binding.cpp ../../platform/library.cpp)
texscope_batch_by_folder(texscope-recorder ${sources})
texscope_warnings(texscope-recorder)
set_target_properties(texscope-recorder PROPERTIES CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_include_directories(texscope-recorder PRIVATE ${PROJECT_SOURCE_DIR}/app ${PROJECT_BINARY_DIR}/generated)
target_include_directories(texscope-recorder SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS} ${TEXSCOPE_CUPTI_HEADERS})
target_link_libraries(texscope-recorder PRIVATE texscope_instrument PkgConfig::zstd PkgConfig::libelf fmt::fmt-header-only Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(texscope-recorder PRIVATE -static-libstdc++ -static-libgcc
    LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-z,nodelete LINKER:-z,defs)
# Where Vulkan's loader finds it, once the programs' folder is among XDG_DATA_DIRS.
configure_file(vulkan/layer.json ${PROJECT_BINARY_DIR}/vulkan/implicit_layer.d/texscope.json COPYONLY)
