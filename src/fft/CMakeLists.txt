target_sources(fft_objects PRIVATE numbers.c sweeps.c)
target_sources(fft_objects PRIVATE cache.c cache_life.c calls.c choice.c graphs.c layout.c operands.c plan.c request.c scratch.c)
add_subdirectory(cpu)
add_subdirectory(gpu)
