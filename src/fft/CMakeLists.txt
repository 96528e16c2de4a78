target_sources(fft_objects PRIVATE numbers.c sweeps.c)
target_sources(fft_objects PRIVATE calls.c choice.c layout.c request.c)
add_subdirectory(cpu)
add_subdirectory(gpu)
