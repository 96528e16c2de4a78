set(check ${CMAKE_CURRENT_SOURCE_DIR}/check.sh)

# Runs an example on both GPUs, and on the simulated one at the size SMALL. It must print the LINES, and on a real
# GPU the FULL_LINES too.
function(asz_test_example name)
  cmake_parse_arguments(arg "" "SMALL" "LINES;FULL_LINES" ${ARGN})
  add_dependencies(${name} simgpu)
  add_test(NAME example_${name}_sim COMMAND ${check} ${arg_LINES} -- $<TARGET_FILE:${name}> ${arg_SMALL})
  set_tests_properties(example_${name}_sim PROPERTIES ENVIRONMENT "${ASZ_SIMGPU_ENVIRONMENT};SIMGPU_GRID=1000")
  add_test(NAME example_${name}_gpu COMMAND ${check} ${arg_LINES} ${arg_FULL_LINES} -- $<TARGET_FILE:${name}>)
  set_tests_properties(example_${name}_gpu PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu
                       ENVIRONMENT "${ASZ_TEST_ENVIRONMENT};ASAN_OPTIONS=protect_shadow_gap=0")
endfunction()

asz_test_example(awkward_length LINES "^length 5240: right" "^length 5242: right")
asz_test_example(large_grid SMALL 600 LINES "^0 of [0-9]+ pixels are wrong"
                 FULL_LINES "grid of 274.7 MiB within a budget of 34.3 MiB")
asz_test_example(padded_threads LINES "^sound: 100 of 100 readings are right"
                 "^careless: bad access in kernel gather: index [12].. is outside args.readings, which has 100 ")
asz_test_example(cache_at_exit LINES "^length 128: right" "^at exit the cache holds 3 plans" "does not crash")
asz_test_example(wide_index SMALL 100 LINES "^([0-9]+) of \\1 cells were visited exactly once"
                 FULL_LINES "of 4341760000 cells")
foreach(name awkward_length padded_threads wide_index)
  asz_keep_kernels(example_${name}_sim)
endforeach()

# The manual's program is one more example.
set(manual ${PROJECT_SOURCE_DIR}/docs/kernels.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual})
file(READ ${manual} page)
string(REGEX REPLACE ".*```c\n([^`]*)```.*" "\\1" program "${page}")
file(CONFIGURE OUTPUT ramp.c CONTENT "@program@" @ONLY)
add_executable(ramp ${CMAKE_CURRENT_BINARY_DIR}/ramp.c)
target_link_libraries(ramp PRIVATE anysize_core)
asz_test_example(ramp LINES "^the last value is 499.5")
asz_keep_kernels(example_ramp_sim)

asz_add_gpu_test(own_kernels test_own_kernels.c)
asz_add_gpu_test(own_neighbours test_own_neighbours.c)
asz_add_gpu_test(own_mistakes test_own_mistakes.c)
add_test(NAME own_kernels_checked_sim COMMAND ${check} -- $<TARGET_FILE:test_own_kernels>)
set_tests_properties(own_kernels_checked_sim PROPERTIES ENVIRONMENT "${ASZ_SIMGPU_ENVIRONMENT};ANYSIZE_CHECK=1")
asz_keep_kernels(own_kernels_checked_sim)

# The header alone, and its macros, in the oldest C and C++ that it serves.
set(alone -fsyntax-only -pedantic-errors -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR}/include
          ${CMAKE_CURRENT_SOURCE_DIR}/header_alone.c)
add_test(NAME kernel_header_c COMMAND ${CMAKE_C_COMPILER} -std=c99 ${alone})
find_program(ASZ_CXX NAMES c++ g++ clang++)
add_test(NAME kernel_header_cxx COMMAND ${ASZ_CXX} -x c++ -std=c++11 ${alone})
if(NOT ASZ_CXX)
  set_tests_properties(kernel_header_cxx PROPERTIES DISABLED ON)
endif()
