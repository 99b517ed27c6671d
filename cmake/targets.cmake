function(texscope_warnings target)
    target_compile_options(${target} PRIVATE -Wall -Wextra
        -Wno-missing-field-initializers -fopenmp
        # Clang means more by these two, such as a parameter named like a constant of another file.
        $<$<CXX_COMPILER_ID:GNU>:-Wshadow -Wconversion>
        # g++ 12 raises these inside std::string for correct code.
        $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict -Wno-stringop-overflow>
        $<$<BOOL:${TEXSCOPE_WERROR}>:-Werror>)
    # g++ 13 raises it inside fmt 9 for correct code.
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^13")
        target_compile_options(${target} PRIVATE -Wno-array-bounds)
    endif()
endfunction()

# Builds a target quickly instead of well. It comes before texscope_defaults(), which picks the
# precompiled header by this option.
function(texscope_build_quickly target)
    if(CMAKE_BUILD_TYPE STREQUAL Release AND NOT TEXSCOPE_SANITIZE)
        target_compile_options(${target} PRIVATE -Og)
    endif()
endfunction()

# Gives a target of ours its warnings, its include path and a shared precompiled header. From 13 on,
# g++ refuses a header made with -O2 under -Og, so targets that are built quickly share another.
function(texscope_defaults target)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/app ${PROJECT_BINARY_DIR}/generated)
    texscope_warnings(${target})
    target_link_libraries(${target} PUBLIC fmt::fmt OpenMP::OpenMP_CXX Threads::Threads)
    get_target_property(options ${target} COMPILE_OPTIONS)
    set(header_owner texscope_core)
    if(-Og IN_LIST options)
        set(header_owner texscope_check)
    endif()
    if(target STREQUAL header_owner)
        target_precompile_headers(${target} PRIVATE <algorithm> <chrono> <cmath> <filesystem>
            <functional> <map> <memory> <mutex> <optional> <set> <span> <string> <thread> <vector>
            <condition_variable> <deque> <future> <variant> <fmt/format.h> <nlohmann/json.hpp>)
    else()
        target_precompile_headers(${target} REUSE_FROM ${header_owner})
    endif()
endfunction()

# Compiles a target's sources in one batch for each folder, as most of a file's time goes to its
# headers. The sanitized build, which is seldom rebuilt in part, has one batch for each target. So two
# files of one target cannot each have a private name of the same spelling.
function(texscope_batch_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS ARGN)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        if(TEXSCOPE_SANITIZE)
            set(group all)
        endif()
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()

# A static library of the .cpp files in the folder `name` and below it, but for the subfolders in
# WITHOUT. A COLD layer has no loop over texels or calls, and is built quickly.
# A layer with HEADERS_OF goes into the recorder too, so it links none of those, and includes only
# their headers that need no library.
function(texscope_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 layer COLD "" "WITHOUT;LINKS;PRIVATE_LINKS;HEADERS_OF")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
    foreach(folder IN LISTS layer_WITHOUT)
        list(FILTER sources EXCLUDE REGEX "/${name}/${folder}/")
    endforeach()
    add_library(texscope_${name} STATIC ${sources})
    if(layer_COLD)
        texscope_build_quickly(texscope_${name})
    endif()
    if(layer_HEADERS_OF)
        texscope_warnings(texscope_${name})
        target_include_directories(texscope_${name} PUBLIC ${PROJECT_SOURCE_DIR}/app)
        target_link_libraries(texscope_${name} PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)
    else()
        texscope_defaults(texscope_${name})
    endif()
    texscope_batch_by_folder(texscope_${name} ${sources})
    target_link_libraries(texscope_${name} PUBLIC ${layer_LINKS} PRIVATE ${layer_PRIVATE_LINKS})
endfunction()

# Defines embedded_<group>() of platform/embedded.h in `target`. A file's name there is its path
# below the first of ROOTS that holds it, or else its bare name.
function(texscope_embed target group)
    cmake_parse_arguments(PARSE_ARGV 2 embed "" "" "ROOTS;FILES")
    set(code "#include \"platform/embedded.h\"\n")
    foreach(file IN LISTS embed_FILES)
        cmake_path(GET file FILENAME name)
        foreach(root IN LISTS embed_ROOTS)
            cmake_path(IS_PREFIX root ${file} below)
            if(below)
                cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${root} OUTPUT_VARIABLE name)
                break()
            endif()
        endforeach()
        string(MAKE_C_IDENTIFIER "texscope_${group}_${name}" symbol)
        string(APPEND code "asm(R\"(.pushsection .rodata\n${symbol}: .incbin \"${file}\"\n"
            "${symbol}_end: .byte 0\n.popsection)\");\n"
            "extern \"C\" const char ${symbol}[], ${symbol}_end[];\n")
        string(APPEND rows "{\"${name}\", {${symbol}, ${symbol}_end}},\n")
    endforeach()
    string(APPEND code "std::span<const texscope::EmbeddedFile> texscope::embedded_${group}() {\n"
        "static const EmbeddedFile files[] = {\n${rows}{}};\nreturn {files, std::size(files) - 1};\n}\n")
    set(source ${PROJECT_BINARY_DIR}/embedded/${group}.cpp)
    file(CONFIGURE OUTPUT ${source} CONTENT "${code}" @ONLY)
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${embed_FILES}")
    target_sources(${target} PRIVATE ${source})
endfunction()

# Writes `{enumerator, "its name"},` for each error in a header of the toolkit's. Only a CUDA runtime
# knows the names, and neither the recorder nor our own runtime can ask one.
function(texscope_list_errors output header prefix)
    find_file(path_of_${header} ${header} PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)
    file(STRINGS ${path_of_${header}} errors REGEX "^ +${prefix}[A-Za-z0-9_]+ *= *[0-9]+")
    list(TRANSFORM errors REPLACE "^ +(${prefix}[A-Za-z0-9_]+).*" "{\\1, \"\\1\"},")
    list(JOIN errors "\n" errors)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${output} CONTENT "${errors}\n")
endfunction()
