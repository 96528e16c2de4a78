target_sources(fft_objects PRIVATE choice.c executor.c layout.c passes.c)
asz_embed(fft_objects asz_cufft_headers fft/cufft/arguments.h fft/cufft/kernels.h)
