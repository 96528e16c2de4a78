add_executable(bench_fft_gpu fft_gpu.c fft_gpu_calls.c fft_gpu_cases.c fft_gpu_contestants.c fft_gpu_report.c
                             fft_gpu_rig.c measure.c)
target_include_directories(bench_fft_gpu PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_fft_gpu PRIVATE anysize_fft)
set_target_properties(bench_fft_gpu PROPERTIES BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})

# Each version of VkFFT becomes a module, libbench_vkfft_N.so, where there is a CUDA toolkit to build it with.
find_path(ANYSIZE_VKFFT vkFFT.h PATH_SUFFIXES vkFFT DOC "A list of folders with a vkFFT.h, to time beside the FFT")
set(toolkits HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda)
find_path(ASZ_CUDA_RUNTIME_HEADERS cuda_runtime.h ${toolkits} PATH_SUFFIXES include)
find_library(ASZ_CUDA_RUNTIME cudart_static ${toolkits} PATH_SUFFIXES lib64 lib)
find_library(ASZ_NVRTC nvrtc ${toolkits} PATH_SUFFIXES lib64 lib)

set(number 0)
if(ANYSIZE_VKFFT AND ASZ_CUDA_RUNTIME_HEADERS AND ASZ_CUDA_RUNTIME AND ASZ_NVRTC)
  foreach(folder ${ANYSIZE_VKFFT})
    set(module bench_vkfft_${number})
    add_library(${module} MODULE fft_gpu_vkfft.c)
    target_compile_definitions(${module} PRIVATE VKFFT_BACKEND=1)
    # Optimising its code generator takes minutes, and its kernels are the same.
    target_compile_options(${module} PRIVATE -O0 -w)
    target_include_directories(${module} PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_include_directories(${module} SYSTEM PRIVATE ${folder} ${ASZ_CUDA_RUNTIME_HEADERS})
    # The driver's symbols come from the program, which has opened it.
    target_link_libraries(${module} PRIVATE ${ASZ_CUDA_RUNTIME} ${ASZ_NVRTC} Threads::Threads rt m ${CMAKE_DL_LIBS})
    add_dependencies(bench_fft_gpu ${module})
    math(EXPR number "${number} + 1")
  endforeach()
endif()
target_compile_definitions(bench_fft_gpu PRIVATE BENCH_VKFFTS=${number})
