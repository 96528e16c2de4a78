target_sources(fft_objects PRIVATE choose.c isa.c lanes.c plain.c plan.c run.c tables.c)
asz_add_cpu_kernels(fft kernels.c single)
asz_add_cpu_kernels(fft kernels.c double -DASZ_DOUBLE)
