add_library(gpu_fixture OBJECT fixture.c)
target_link_libraries(gpu_fixture PRIVATE test_support)
set(fixture $<TARGET_OBJECTS:gpu_fixture>)

foreach(name checked launch lifetimes memory reuse warps warp_words)
  asz_add_gpu_test(${name} test_${name}.c ${fixture})
endforeach()
foreach(name context failures simulator)
  asz_add_sim_test(${name} test_${name}.c ${fixture})
endforeach()
asz_add_test(cache test_cache.c)
asz_add_test(nvrtc test_nvrtc.c ${fixture})
asz_add_sim_test(compile_errors test_compile_errors.c)
add_test(NAME compile_errors COMMAND test_compile_errors)
set_tests_properties(compile_errors PROPERTIES SKIP_RETURN_CODE 77)

asz_add_test(declarations test_declarations.c)
find_path(ASZ_CUDA_HEADERS nvrtc.h HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include)
if(ASZ_CUDA_HEADERS)
  target_include_directories(test_declarations SYSTEM PRIVATE ${ASZ_CUDA_HEADERS})
endif()

add_test(NAME devices_sim COMMAND anysize devices)
set_tests_properties(
  devices_sim PROPERTIES ENVIRONMENT "${ASZ_SIMGPU_ENVIRONMENT};SIMGPU_DEVICES=2" PASS_REGULAR_EXPRESSION
  "^cpu +[0-9]+ thread.*driver +CUDA 13.0\ngpu:0 .*gpu:1 +Simulated GPU B, sm_90, 132 .*80.0 GiB\n +nvrtc .*\nkernels ")
add_test(NAME devices_missing_sim COMMAND anysize devices)
set_tests_properties(devices_missing_sim PROPERTIES ENVIRONMENT "${ASZ_SIMGPU_ENVIRONMENT};SIMGPU_DRIVER=10020"
                     PASS_REGULAR_EXPRESSION "gpu:0 .*not usable: no NVRTC.*install")
target_link_libraries(test_warp_words PRIVATE anysize_soup)

asz_add_test_program(kept_kernels test_kept_kernels.c kept.c)
add_test(NAME kept_kernels COMMAND test_kept_kernels ${ASZ_KEPT_KERNELS})
set_tests_properties(kept_kernels PROPERTIES SKIP_RETURN_CODE 77 FIXTURES_REQUIRED kept_kernels)

add_subdirectory(cards)
