texscope_layer(core FOLDERS core LINKS nlohmann_json::nlohmann_json)
texscope_layer(platform FOLDERS platform LINKS texscope_core ${CMAKE_DL_LIBS})
texscope_layer(io FOLDERS io LINKS texscope_platform
    PRIVATE_LINKS PkgConfig::stb PkgConfig::openexr PNG::PNG)

texscope_layer(compile FOLDERS compile LINKS texscope_platform)
if(TEXSCOPE_HAS_CUDA AND CUDAToolkit_VERSION_MAJOR GREATER 11)
    set(nvrtc_library libnvrtc.so.${CUDAToolkit_VERSION_MAJOR})
else()
    set(nvrtc_library libnvrtc.so.11.2)
endif()
set_source_files_properties(compile/nvrtc.cpp PROPERTIES
    COMPILE_DEFINITIONS TEXSCOPE_NVRTC_LIBRARY="${nvrtc_library}")
set_source_files_properties(compile/linker.cpp PROPERTIES
    COMPILE_DEFINITIONS TEXSCOPE_LINKER_LIBRARY="libnvJitLink.so.${CUDAToolkit_VERSION_MAJOR}")
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cu)
texscope_embed(texscope_compile kernels FILES ${kernels})
file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/include/*)
foreach(shared portable texel sampler texture_address texture_inner texture_vector surface_address
        launch_state statistics cpu_abi)
    list(APPEND kernel_headers ${CMAKE_CURRENT_SOURCE_DIR}/core/${shared}.h)
endforeach()
texscope_embed(texscope_compile headers FILES ${kernel_headers}
    ROOTS ${PROJECT_SOURCE_DIR}/kernels/include ${CMAKE_CURRENT_SOURCE_DIR})

texscope_layer(trace FOLDERS trace LINKS texscope_io PRIVATE_LINKS simdjson::simdjson PkgConfig::libdw)
if(CUDAToolkit_VERSION_MAJOR EQUAL 11)
    set(cupti_library libcupti.so.11.8)
else()
    set(cupti_library libcupti.so.${CUDAToolkit_VERSION_MAJOR})
endif()
set_source_files_properties(trace/recording.cpp PROPERTIES COMPILE_DEFINITIONS
    "TEXSCOPE_CUPTI_LIBRARY=\"${cupti_library}\";TEXSCOPE_TOOLKIT=\"${CUDAToolkit_BIN_DIR}/..\"")

texscope_layer(gl FOLDERS gl LINKS texscope_core glad)

if(TEXSCOPE_HAS_CUDA)
    texscope_layer(device FOLDERS device device/cpu device/cuda LINKS texscope_compile texscope_gl
        PRIVATE_LINKS Boost::context CUDA::cudart_static)
else()
    texscope_layer(device FOLDERS device device/cpu device/no_cuda
        LINKS texscope_compile texscope_gl PRIVATE_LINKS Boost::context)
endif()

if(TEXSCOPE_SANITIZE)
    # ASan does not know the fibers' stacks, and would take their reuse for overflows.
    set_source_files_properties(device/cpu/fibers.cpp PROPERTIES
        COMPILE_OPTIONS -fno-sanitize=address SKIP_PRECOMPILE_HEADERS ON)
endif()

texscope_layer(pipeline FOLDERS pipeline LINKS texscope_device texscope_trace)
if(TEXSCOPE_HAS_CUDA)
    texscope_layer(doctor FOLDERS doctor doctor/cuda LINKS texscope_device texscope_trace
        PRIVATE_LINKS CUDA::cudart_static)
else()
    texscope_layer(doctor FOLDERS doctor doctor/no_cuda LINKS texscope_device texscope_trace)
endif()
file(GLOB doctor_sources doctor/*.cpp)
set_source_files_properties(${doctor_sources} cli/doctor.cpp PROPERTIES
    COMPILE_DEFINITIONS TEXSCOPE_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -Og)

texscope_layer(export FOLDERS export LINKS texscope_pipeline)
file(GLOB_RECURSE templates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/export/*)
texscope_embed(texscope_export export_templates FILES ${templates} ROOTS ${PROJECT_SOURCE_DIR}/assets/export)

texscope_layer(lesson FOLDERS lesson LINKS texscope_pipeline)
file(GLOB_RECURSE lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/lessons/*)
texscope_embed(texscope_lesson lessons FILES ${lessons} ROOTS ${PROJECT_SOURCE_DIR}/assets/lessons)

texscope_layer(cli FOLDERS cli LINKS texscope_doctor texscope_export texscope_lesson
    PRIVATE_LINKS CLI11::CLI11)
set_source_files_properties(cli/options.cpp PROPERTIES
    COMPILE_DEFINITIONS TEXSCOPE_VERSION="${PROJECT_VERSION}")
# These files are all templates from a library, and none of their work takes any time to run.
set_source_files_properties(cli/options.cpp cli/scene.cpp cli/report_json.cpp pipeline/settings.cpp
    pipeline/workspace.cpp cli/capture_report.cpp cli/lesson.cpp lesson/lesson.cpp
    trace/annotator.cpp trace/recording.cpp
    PROPERTIES COMPILE_OPTIONS -Og)

add_executable(texscope main.cpp)
texscope_defaults(texscope)
target_link_libraries(texscope PRIVATE texscope_cli)
if(TEXSCOPE_HAS_CUDA AND TEXSCOPE_CUPTI_HEADERS)
    add_subdirectory(trace/recorder)
    add_dependencies(texscope texscope-recorder)
endif()

texscope_layer(ui FOLDERS ui ui/capture ui/interop LINKS texscope_cli
    PRIVATE_LINKS imgui::imgui Freetype::Freetype)
set_source_files_properties(ui/dialogs.cpp PROPERTIES
    COMPILE_DEFINITIONS TEXSCOPE_VERSION="${PROJECT_VERSION}")
set_source_files_properties(ui/keys.cpp PROPERTIES COMPILE_DEFINITIONS GLFW_INCLUDE_NONE)
set_source_files_properties(ui/model.cpp ui/preferences.cpp ui/state_file.cpp ui/view_settings.cpp
    PROPERTIES COMPILE_OPTIONS -Og)
file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
texscope_embed(texscope_ui shaders FILES ${shaders})
texscope_embed(texscope_ui fonts FILES ${TEXSCOPE_FONTS})

add_executable(texscope-window window_main.cpp)
texscope_defaults(texscope-window)
target_link_libraries(texscope-window PRIVATE texscope_ui)
