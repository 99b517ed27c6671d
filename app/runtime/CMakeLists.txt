# texscope's own libcuda and libcudart in one library. The folder cpu-cuda has links to it under their
# names, and goes first in a traced program's LD_LIBRARY_PATH.
set(runtime_names libcudart.so.11.0 libcudart.so.12 libcudart.so.13)
# A program asks for a version that is named after its runtime. Symbols that have none suit all three.
list(JOIN runtime_names " {};\n" versions)
file(CONFIGURE OUTPUT exports.map CONTENT "${versions} { local: [!c_]*; c[!u]*; _[!_]*; __[!c]*; __c[!u]*; };\n")

set(declared)
foreach(header cuda cudaGL cudaEGL cudaProfiler cuda_runtime_api cuda_gl_interop cuda_egl_interop cuda_profiler_api)
    find_file(path_of_${header} ${header}.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
    if(path_of_${header})
        file(STRINGS ${path_of_${header}} lines REGEX "CUDA(RT)?API +cu|#define +cu[A-Za-z0-9]+ .*_v[0-9]")
        string(REGEX MATCHALL "[ (]cu(da)?[A-Z][A-Za-z0-9]*(_v[0-9])?" names "${lines}")
        list(APPEND declared ${names})
    endif()
endforeach()
list(TRANSFORM declared REPLACE "^.(.*)" "TEXSCOPE_DECLARED(\\1)")
list(REMOVE_DUPLICATES declared)
list(JOIN declared "\n" declared)
file(CONFIGURE OUTPUT declared_functions.inc CONTENT "${declared}\n")
set_source_files_properties(missing.cpp TARGET_DIRECTORY texscope_runtime PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(texscope_runtime PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(texscope_runtime SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})

add_library(texscope-cuda MODULE $<TARGET_OBJECTS:texscope_runtime>)
target_link_libraries(texscope-cuda PRIVATE texscope_device)
target_link_options(texscope-cuda PRIVATE LINKER:--version-script,${CMAKE_CURRENT_BINARY_DIR}/exports.map
    LINKER:-soname,libcuda.so.1,-Bsymbolic,--as-needed,--gc-sections,-z,nodelete,-z,defs)
set_target_properties(texscope-cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/cpu-cuda)
foreach(name libtexscope-cuda.so libcuda.so libcuda.so.1 libcudart.so ${runtime_names})
    file(CREATE_LINK ../libtexscope-cuda.so ${PROJECT_BINARY_DIR}/cpu-cuda/${name} SYMBOLIC)
endforeach()
