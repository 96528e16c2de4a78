target_sources(fft_objects PRIVATE convolution.c executor.c four_steps.c line.c packed.c pays.c view.c roots.c
                                   route_plan.c route_run.c staging.c transpose.c trip_plan.c trip_run.c nest.c)
