if(NOT ASZ_HDF5)
  target_sources(spec_objects PRIVATE absent.c)
  return()
endif()

target_sources(spec_objects PRIVATE attributes.c bitshuffle.c chunks.c keys.c library.c reader.c spool.c writer.c)
asz_add_cpu_kernels(spec bit_planes.c bytes)
target_link_libraries(spec_objects PRIVATE asz_hdf5)
asz_link_system_libraries(spec ${ASZ_HDF5_LIBRARIES})
