asz_add_gpu_test(launch launch.c fixture.c)
