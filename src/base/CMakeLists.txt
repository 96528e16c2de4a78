target_sources(core_objects PRIVATE budget.c error.c machine.c observer.c output.c paths.c pool.c version.c)
target_compile_definitions(core_objects PRIVATE ASZ_VERSION="${PROJECT_VERSION}")
target_sources(core_objects PRIVATE pipe.c)
target_sources(core_objects PRIVATE formats.c)
