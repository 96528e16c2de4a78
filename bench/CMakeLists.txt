add_executable(bench_gpu cufft_baseline.c gpu.c on_device.c)
target_include_directories(bench_gpu PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_gpu PRIVATE anysize_spec)

add_executable(bench_streaming streaming.c)
target_link_libraries(bench_streaming PRIVATE anysize_spec)

add_executable(bench_cpu cpu.c cpu_baseline.c)
set_source_files_properties(cpu_baseline.c PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
target_include_directories(bench_cpu PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_cpu PRIVATE anysize_spec fftw3f)
