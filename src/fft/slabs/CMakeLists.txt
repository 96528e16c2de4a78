target_sources(fft_objects PRIVATE plan.c turn.c)
