add_executable(bench_gpu cufft_baseline.c gpu.c measure.c on_device.c)
add_executable(bench_filter filter.c measure.c on_device.c)
add_executable(bench_streaming streaming.c)
add_executable(bench_writes writes.c)
foreach(program bench_streaming bench_gpu bench_filter bench_writes)
  target_include_directories(${program} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${program} PRIVATE anysize_spec)
endforeach()

include(FftGpu.cmake)

add_executable(bench_cpu cpu.c cpu_baseline.c)
set_source_files_properties(cpu_baseline.c PROPERTIES COMPILE_OPTIONS "-O3;-ffp-contract=fast")
target_include_directories(bench_cpu PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_cpu PRIVATE anysize_spec fftw3f)

# Static, so that the program can be copied to a machine without FFTW.
add_executable(bench_fft_cpu fft_cpu.c)
target_include_directories(bench_fft_cpu PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_fft_cpu PRIVATE -l:libfftw3_threads.a -l:libfftw3f_threads.a -l:libfftw3.a -l:libfftw3f.a
                      anysize_fft)

add_executable(bench_fft_pieces fft_pieces.c measure.c)
target_include_directories(bench_fft_pieces PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_fft_pieces PRIVATE anysize_fft)

add_executable(bench_fft_slabs fft_slabs.c)
target_include_directories(bench_fft_slabs PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_fft_slabs PRIVATE anysize_fft)

add_executable(bench_recorder recorder.c)
target_include_directories(bench_recorder PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_recorder PRIVATE rawspec)

add_executable(bench_image image.c image_cases.c image_rig.c image_timing.c measure.c ../tests/image/beams.c
               ../tests/image/direct.c ../tests/image/tracks.c)
target_include_directories(bench_image PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_image PRIVATE anysize_image)

add_executable(bench_door doors/door.c)
target_include_directories(bench_door PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_door PRIVATE anysize_spec anysize_synthesis anysize_maxwell anysize_soup)
