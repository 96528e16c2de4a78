add_executable(test_recorder recorder.c)
target_link_libraries(test_recorder PRIVATE rawspec Threads::Threads)

# librawspec takes a GPU if it sees one.
set(no_gpu CUDA_VISIBLE_DEVICES=-1)

asz_add_test(rawspec_headers test_headers.c)
asz_add_test(rawspec_calls_on_cpu test_calls.c)
asz_add_gpu_test(rawspec_calls_on_gpu test_calls.c)
asz_add_sim_test(rawspec_failures test_failures.c)
target_compile_definitions(test_rawspec_calls_on_cpu PRIVATE ON_GPU=0)
target_compile_definitions(test_rawspec_calls_on_gpu PRIVATE ON_GPU=1)
set_property(TEST rawspec_calls_on_cpu APPEND PROPERTY ENVIRONMENT ${no_gpu})
foreach(name headers calls_on_cpu calls_on_gpu failures)
  target_link_libraries(test_rawspec_${name} PRIVATE rawspec)
endforeach()

asz_add_test(udp_path test_udp_path.c)
target_link_options(test_udp_path PRIVATE LINKER:--wrap=getsockopt,--wrap=sendmmsg)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(unittest ${Python3_EXECUTABLE} -m unittest)
set(common PYTHONPATH=${here}/../cli ANYSIZE_RECORDER=$<TARGET_FILE:test_recorder>)
asz_add_command_test(recorder COMMAND ${unittest} test_recorder ENVIRONMENT ${common} ${no_gpu})
asz_add_command_test(recorder_sim COMMAND ${unittest} test_recorder
                     ENVIRONMENT ${common} ANYSIZE_TEST_DEVICE=gpu ${ASZ_SIMGPU_ENVIRONMENT})
asz_add_gpu_command_test(recorder COMMAND ${unittest} test_recorder ENVIRONMENT ${common})
asz_add_command_test(install COMMAND ${unittest} test_install
                     ENVIRONMENT ${common} ${no_gpu} CMAKE=${CMAKE_COMMAND} ANYSIZE_BUILD=${PROJECT_BINARY_DIR}
                                 "CC=${CMAKE_C_COMPILER} ${CMAKE_C_FLAGS}")
