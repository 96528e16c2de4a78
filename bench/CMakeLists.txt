add_executable(bench_gpu cufft_baseline.c gpu.c on_device.c)
target_include_directories(bench_gpu PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_gpu PRIVATE anysize_spec)

add_executable(bench_streaming streaming.c)
target_link_libraries(bench_streaming PRIVATE anysize_spec)
