target_sources(fft_objects PRIVATE numbers.c sweeps.c)
add_subdirectory(cpu)
add_subdirectory(gpu)
