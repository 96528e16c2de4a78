target_sources(fft_objects PRIVATE choose.c isa.c lanes.c plan.c radices.c run.c tables.c)
target_sources(fft_objects PRIVATE executor.c folds.c lines.c long_lines.c packed_lines.c patches.c phases.c short_lines.c)
asz_add_cpu_kernels(fft kernels.c single)
asz_add_cpu_kernels(fft kernels.c double -DASZ_DOUBLE)
