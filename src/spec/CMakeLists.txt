target_sources(spec_objects PRIVATE delivery.c job.c plan.c source.c stream.c)
add_subdirectory(cpu)
add_subdirectory(format)
add_subdirectory(gpu)
