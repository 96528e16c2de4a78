target_sources(fft_objects PRIVATE numbers.c)
add_subdirectory(cpu)
add_subdirectory(gpu)
