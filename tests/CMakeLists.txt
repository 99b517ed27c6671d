find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/(fuzz/fuzzer.cpp|fuzz/targets/.*|fixtures/.*)$")
add_executable(texscope-tests ${test_sources})
texscope_build_quickly(texscope-tests)
texscope_defaults(texscope-tests)
add_dependencies(texscope-tests texscope-worker)
target_include_directories(texscope-tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(texscope-tests PRIVATE texscope_doctor texscope_lanes texscope_targets GTest::gtest)
texscope_batch_by_folder(texscope-tests ${test_sources})

# Compiled kernels are kept from run to run, apart from the user's own cache.
set(TEXSCOPE_TEST_CACHE ${PROJECT_BINARY_DIR}/test-cache CACHE PATH "Two builds may share it")
set(cache XDG_CACHE_HOME=${TEXSCOPE_TEST_CACHE})
# .ci/run gives each test to one of its two builds. Those labelled `release` need the toolkit, a
# program without sanitizers or the distribution's Dear ImGui, or spend their time in a compiler. The random
# walk takes the window through the sanitizers.
set(release_filter GpuCompilers.*:Passes.*:*WithToolkit.*:Sandbox.*:*AreCleanIn*)
set(release_scripts test_capture_window test_conditions test_debugging test_doctor test_export test_export_workspaces
    test_failures test_faults test_install test_learning test_lessons test_pass_window test_passes test_report
    test_sandbox test_stepping test_toolkits test_trace_checks test_trace_cpu test_trace_programs test_viewer test_window
    test_windows)
gtest_discover_tests(texscope-tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    TEST_FILTER -*AFullGpu*:${release_filter} PROPERTIES ENVIRONMENT ${cache} TIMEOUT 600)
gtest_discover_tests(texscope-tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST
    TEST_FILTER ${release_filter} PROPERTIES ENVIRONMENT ${cache} TIMEOUT 600 LABELS release COST 100)
add_test(NAME full_gpu/cuda COMMAND texscope-tests --gtest_filter=*AFullGpu*cuda*)
set_tests_properties(full_gpu/cuda PROPERTIES ENVIRONMENT ${cache} RUN_SERIAL ON
    SKIP_REGULAR_EXPRESSION "SKIPPED")

# The scripted tests drive the real programs. NumPy works out what they should give.
find_program(TEXSCOPE_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS scripted/test_*.py)
foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    
    foreach(device cpu cuda)
        add_test(NAME scripted.${name}/${device}
            COMMAND ${TEXSCOPE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/scripted/main.py
                $<TARGET_FILE:texscope> ${device} ${name})
        set_tests_properties(scripted.${name}/${device} PROPERTIES
            ENVIRONMENT ${cache} SKIP_RETURN_CODE 77 TIMEOUT 900 COST 50)
        if(name IN_LIST release_scripts)
            set_tests_properties(scripted.${name}/${device} PROPERTIES LABELS release)
        endif()
        if(NOT name STREQUAL test_faults)
            list(APPEND before_faults scripted.${name}/${device})
        endif()
    endforeach()
endforeach()
# It is the longest, so it starts first.
set_tests_properties(scripted.test_walk/cpu PROPERTIES COST 200)
# These use every core, and wait on the clock.
set_tests_properties(scripted.test_trace_programs/cuda scripted.test_trace_checks/cuda PROPERTIES RUN_SERIAL ON)
# This faults the GPU, after which its GL may stall for minutes.
set_tests_properties(scripted.test_faults/cuda PROPERTIES RUN_SERIAL ON DEPENDS "${before_faults}")
