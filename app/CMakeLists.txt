# The layers, from the bottom up. Each may include only those that it links, which
# tests/scripted/test_project.py holds it to.
if(TEXSCOPE_HAS_CUDA)
    set(left_out no_cuda)
    set(cuda_runtime CUDA::cudart_static)
else()
    set(left_out cuda)
endif()
if(CUDAToolkit_VERSION_MAJOR GREATER 11)
    set(TEXSCOPE_NVRTC_VERSION ${CUDAToolkit_VERSION_MAJOR})
    set(TEXSCOPE_CUPTI_VERSION ${CUDAToolkit_VERSION_MAJOR})
else()
    set(TEXSCOPE_NVRTC_VERSION 11.2)
    set(TEXSCOPE_CUPTI_VERSION 11.8)
endif()
configure_file(build_config.h.in ${PROJECT_BINARY_DIR}/generated/build_config.h)

texscope_layer(core LINKS nlohmann_json::nlohmann_json PRIVATE_LINKS OpenSSL::Crypto)
texscope_layer(model LINKS texscope_core)
texscope_layer(check COLD LINKS texscope_model)
texscope_layer(platform LINKS texscope_core ${CMAKE_DL_LIBS})
texscope_layer(io LINKS texscope_platform
    PRIVATE_LINKS PkgConfig::stb PkgConfig::openexr PkgConfig::exif PNG::PNG GIF::GIF TIFF::TIFF ZLIB::ZLIB
        PkgConfig::zip PkgConfig::zstd ${SQUISH_LIBRARY})
texscope_layer(gl LINKS texscope_core glad)

texscope_layer(ptx COLD HEADERS_OF texscope_core PRIVATE_LINKS PkgConfig::zstd PkgConfig::lz4)
texscope_layer(instrument COLD WITHOUT ${left_out} LINKS texscope_ptx HEADERS_OF texscope_model texscope_platform)
if(TEXSCOPE_HAS_CUDA)
    target_include_directories(texscope_instrument SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
    # The oldest architecture that the toolkit knows; the driver compiles it for any later one.
    set(oldest $<IF:$<VERSION_LESS:${CUDAToolkit_VERSION},13>,52,75>)
    foreach(unit runtime bitmap_tools)
        list(APPEND check_runtime ${CMAKE_CURRENT_BINARY_DIR}/${unit}.ptx)
        add_custom_command(OUTPUT ${unit}.ptx DEPFILE ${unit}.d
            COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -ptx -std=c++17 -arch=compute_${oldest}
                -rdc=$<IF:$<STREQUAL:${unit},runtime>,true,false> -I${CMAKE_CURRENT_SOURCE_DIR}
                -MD -MF ${unit}.d ${CMAKE_CURRENT_SOURCE_DIR}/instrument/runtime/${unit}.cu -o ${unit}.ptx)
    endforeach()
endif()
texscope_embed(texscope_instrument check_runtime FILES ${check_runtime})

texscope_layer(compile LINKS texscope_platform texscope_model texscope_instrument PRIVATE_LINKS PkgConfig::libelf)
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cu)
texscope_embed(texscope_compile kernels FILES ${kernels})
file(GLOB_RECURSE kernel_headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/include/*)
foreach(shared portable launch_state image/array_kind image/texel image/statistics sampler/sampler)
    list(APPEND kernel_headers ${CMAKE_CURRENT_SOURCE_DIR}/core/${shared}.h)
endforeach()
texscope_embed(texscope_compile headers FILES ${kernel_headers}
    ROOTS ${PROJECT_SOURCE_DIR}/kernels/include ${CMAKE_CURRENT_SOURCE_DIR})

texscope_layer(device WITHOUT ${left_out} cpu/natives cpu/texture cpu/translate cpu/worker
    LINKS texscope_compile texscope_gl texscope_model
    PRIVATE_LINKS texscope_lanes PkgConfig::seccomp ${cuda_runtime})
add_subdirectory(device/cpu)

texscope_layer(trace WITHOUT recorder LINKS texscope_io texscope_compile texscope_check
    PRIVATE_LINKS simdjson::simdjson PkgConfig::libdw PkgConfig::libelf PkgConfig::zstd)
texscope_layer(pipeline LINKS texscope_device texscope_io texscope_check)
texscope_layer(report COLD LINKS texscope_pipeline)
texscope_layer(replay COLD LINKS texscope_pipeline texscope_trace)
texscope_layer(debug LINKS texscope_pipeline texscope_trace PRIVATE_LINKS PkgConfig::libdw PkgConfig::libelf)
texscope_layer(doctor COLD WITHOUT ${left_out} windows LINKS texscope_device texscope_trace
    PRIVATE_LINKS ${cuda_runtime})

texscope_layer(export COLD LINKS texscope_pipeline)
file(GLOB_RECURSE templates CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/export/*)
texscope_embed(texscope_export export_templates FILES ${templates} ROOTS ${PROJECT_SOURCE_DIR}/assets/export)

texscope_layer(lesson COLD LINKS texscope_pipeline texscope_trace)
file(GLOB_RECURSE lessons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/lessons/*)
texscope_embed(texscope_lesson lessons FILES ${lessons} ROOTS ${PROJECT_SOURCE_DIR}/assets/lessons)

texscope_layer(cli COLD LINKS texscope_debug texscope_doctor texscope_export texscope_lesson texscope_replay texscope_report
    PRIVATE_LINKS CLI11::CLI11)
texscope_layer(ui COLD LINKS texscope_debug texscope_doctor texscope_export texscope_lesson texscope_replay texscope_report
    PRIVATE_LINKS imgui::imgui Freetype::Freetype)
file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
texscope_embed(texscope_ui shaders FILES ${shaders})
texscope_embed(texscope_ui fonts FILES ${TEXSCOPE_FONTS})

add_executable(texscope main.cpp)
texscope_defaults(texscope)
target_link_libraries(texscope PRIVATE texscope_cli)
if(TEXSCOPE_HAS_CUDA AND TEXSCOPE_CUPTI_HEADERS)
    texscope_list_errors(runtime_errors.inc driver_types.h cudaError)
    texscope_list_errors(driver_errors.inc cuda.h CUDA_ERROR_)
    add_subdirectory(trace/recorder)
    add_dependencies(texscope texscope-recorder)
endif()
if(TARGET texscope-recorder)
    texscope_layer(runtime COLD LINKS texscope_device)
    add_subdirectory(runtime)
    add_dependencies(texscope texscope-cuda)
endif()

add_executable(texscope-window window_main.cpp)
add_dependencies(texscope texscope-worker)
add_dependencies(texscope-window texscope-worker)
texscope_defaults(texscope-window)
target_link_libraries(texscope-window PRIVATE texscope_cli texscope_ui)
