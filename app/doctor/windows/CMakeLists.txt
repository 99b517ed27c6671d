# texscope-doctor.exe, a project of its own that scripts/windows cross-builds with MinGW.
cmake_minimum_required(VERSION 3.22)
set(app ${CMAKE_CURRENT_SOURCE_DIR}/../..)
cmake_path(NORMAL_PATH app)
file(STRINGS ${app}/../CMakeLists.txt declaration REGEX "^project")
string(REGEX MATCH "[0-9]+\\.[0-9.]+" version "${declaration}")
project(texscope-doctor VERSION ${version} LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The linter reads the flags from the commands.
set(CMAKE_CXX_USE_RESPONSE_FILE_FOR_INCLUDES OFF)

# These libraries are only headers, so the distribution's serve. Their neighbours there would not.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
foreach(library fmt nlohmann utf8cpp)
    file(CREATE_LINK /usr/include/${library} ${PROJECT_BINARY_DIR}/include/${library} SYMBOLIC)
endforeach()

set(shared adapter_causes causes cuda_causes driver facts gl_causes probe_cuda prober round_trip serial text_report verdicts)
list(TRANSFORM shared REPLACE ".+" "${app}/doctor/\\0.cpp")
add_executable(texscope-doctor main.cpp probe_direct3d.cpp system.cpp ${shared}
    ${app}/doctor/no_cuda/runtime.cpp ${app}/core/json.cpp ${app}/core/text.cpp)
set_target_properties(texscope-doctor PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Windows' headers take common words for macros.
set_source_files_properties(main.cpp probe_direct3d.cpp system.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(texscope-doctor PRIVATE ${app})
target_include_directories(texscope-doctor SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/include)
target_compile_definitions(texscope-doctor PRIVATE FMT_HEADER_ONLY NOMINMAX WIN32_LEAN_AND_MEAN
    TEXSCOPE_VERSION="${PROJECT_VERSION}")
target_compile_options(texscope-doctor PRIVATE -Og -Wall -Wextra -Wno-missing-field-initializers
    $<$<BOOL:${TEXSCOPE_WERROR}>:-Werror>)
target_link_libraries(texscope-doctor PRIVATE d3d11 dxgi)
target_link_options(texscope-doctor PRIVATE -static -s)
