target_sources(spec_objects PRIVATE file.c overview.c sigproc_header.c sigproc_values.c tally.c tiling.c)

# Their plain loops keep up with the page cache only as vectors, which GCC does not make at -O2.
set_source_files_properties(sigproc_values.c tally.c TARGET_DIRECTORY spec_objects
                            PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
