target_sources(spec_objects PRIVATE bands.c batched.c driver.c reducer.c split.c window.c)
asz_add_cpu_kernels(spec steps.c single)
