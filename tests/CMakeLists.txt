find_package(cmocka REQUIRED)

# The first python3 on the path is often a private one without NumPy.
find_program(ASZ_FIRST_PYTHON python3)
foreach(python ${ASZ_FIRST_PYTHON} /usr/bin/python3)
  execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT failed)
    set(Python3_EXECUTABLE ${python})
    break()
  endif()
endforeach()
if(failed)
  message(FATAL_ERROR "The tests need python3 with NumPy (python3-numpy).")
endif()

# Debian's h5py finds Debian's bitshuffle plugin.
set(ASZ_H5PY_PYTHON ${Python3_EXECUTABLE})
if(EXISTS /usr/lib/python3/dist-packages/h5py)
  set(ASZ_H5PY_PYTHON /usr/bin/python3)
endif()

# Values for a test's ENVIRONMENT property: on whatever the machine has, and on the simulated GPU.
set(ASZ_SIMGPU_FOLDER ${PROJECT_BINARY_DIR}/simgpu)
set(ASZ_TEST_ENVIRONMENT ANYSIZE_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
set(ASZ_SIMGPU_ENVIRONMENT ${ASZ_TEST_ENVIRONMENT} LD_LIBRARY_PATH=${ASZ_SIMGPU_FOLDER} ANYSIZE_CUDA_LIBRARIES=)

# For the tests that reach a leak within another library.
set(ASZ_OTHERS_LEAKS LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0)

add_library(test_support STATIC support/child.c support/gpu.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support PUBLIC anysize_core cmocka)

function(asz_add_test_program name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_support anysize_spec anysize_image anysize_maxwell)
endfunction()

# asz_add_test(NAME SOURCE...) builds bin/test_NAME, which may use the libraries' internal headers.
function(asz_add_test name)
  asz_add_test_program(${name} ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ASZ_TEST_ENVIRONMENT}" SKIP_RETURN_CODE 77)
endfunction()

# asz_add_script_test(NAME COMMAND ... [ENVIRONMENT ...]) runs a test of the command, in the calling folder.
function(asz_add_script_test name)
  cmake_parse_arguments(arg "" "" "COMMAND;ENVIRONMENT" ${ARGN})
  add_test(NAME ${name} COMMAND ${arg_COMMAND} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  set_property(TEST ${name} PROPERTY ENVIRONMENT ANYSIZE_PROGRAM=$<TARGET_FILE:anysize>
               PYTHONDONTWRITEBYTECODE=1 OPENBLAS_NUM_THREADS=1 ${ASZ_TEST_ENVIRONMENT} ${arg_ENVIRONMENT})
endfunction()

# The same as NAME_gpu on a real GPU, which it has to itself. It is skipped without one.
function(asz_add_gpu_script_test name)
  cmake_parse_arguments(arg "" "" "COMMAND;ENVIRONMENT" ${ARGN})
  asz_add_script_test(${name}_gpu COMMAND ${PROJECT_SOURCE_DIR}/tests/cli/with_gpu.sh ${arg_COMMAND}
                      ENVIRONMENT ANYSIZE_TEST_DEVICE=gpu ASAN_OPTIONS=protect_shadow_gap=0 ${arg_ENVIRONMENT})
  set_tests_properties(${name}_gpu PROPERTIES RESOURCE_LOCK gpu)
endfunction()

# asz_add_sim_test(NAME SOURCE... [ARGUMENTS ...]) runs the program as NAME_sim on the simulated GPU, where it
# may not skip.
function(asz_add_sim_test name)
  cmake_parse_arguments(arg "" "" ARGUMENTS ${ARGN})
  asz_add_test_program(${name} ${arg_UNPARSED_ARGUMENTS})
  add_dependencies(test_${name} simgpu)
  add_test(NAME ${name}_sim COMMAND test_${name} ${arg_ARGUMENTS})
  set_tests_properties(${name}_sim PROPERTIES ENVIRONMENT "${ASZ_SIMGPU_ENVIRONMENT}")
endfunction()

# asz_add_gpu_test(NAME SOURCE...) also runs it as NAME_gpu on a real one, or skips.
function(asz_add_gpu_test name)
  asz_add_sim_test(${name} ${ARGN})
  cmake_parse_arguments(arg "" "" ARGUMENTS ${ARGN})
  add_test(NAME ${name}_gpu COMMAND test_${name} ${arg_ARGUMENTS})
  # The driver maps memory where AddressSanitizer would otherwise keep a gap.
  set_tests_properties(${name}_gpu PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu
                       ENVIRONMENT "${ASZ_TEST_ENVIRONMENT};ASAN_OPTIONS=protect_shadow_gap=0")
endfunction()

# asz_keep_kernels(TEST...) has the test kept_kernels give the real NVRTC whatever these compile on the simulated
# GPU. Only a kernel that is compiled afresh is kept, so they start with an empty cache.
set(ASZ_KEPT_KERNELS ${PROJECT_BINARY_DIR}/kept-kernels)
add_test(NAME kept_kernels_setup COMMAND sh -c [[rm -rf "$0" && mkdir "$0"]] ${ASZ_KEPT_KERNELS})
set_tests_properties(kept_kernels_setup PROPERTIES FIXTURES_SETUP kept_folder)
function(asz_keep_kernels)
  set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT SIMGPU_KEEP=${ASZ_KEPT_KERNELS}
                                                        ANYSIZE_CACHE_DIR=${ASZ_KEPT_KERNELS}/cache)
  set_tests_properties(${ARGN} PROPERTIES FIXTURES_REQUIRED kept_folder FIXTURES_SETUP kept_kernels)
endfunction()

include(left_out.cmake)
foreach(folder simgpu base gpu fft spec image synthesis maxwell soup cli)
  add_subdirectory(${folder})
endforeach()
if(ASZ_MPI)
  add_subdirectory(ranks)
endif()
add_subdirectory(faults)
add_subdirectory(released)
add_subdirectory(docs)
add_subdirectory(layout)
add_subdirectory(contributing)
add_subdirectory(rawspec)
add_subdirectory(examples)
add_subdirectory(install)

# The linker takes the first of two functions with one name, and says nothing.
add_test(NAME names_are_unique
         COMMAND sh -c [[names=$(nm -g --defined-only "$0"/libanysize-*.a | grep -o ' asz_.*') &&
                         ! echo "$names" | sort | uniq -d | grep .]] ${CMAKE_ARCHIVE_OUTPUT_DIRECTORY})
