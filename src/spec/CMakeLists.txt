target_sources(spec_objects PRIVATE plan.c source.c)
add_subdirectory(cpu)
add_subdirectory(format)
add_subdirectory(gpu)
