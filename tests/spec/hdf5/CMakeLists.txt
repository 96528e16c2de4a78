if(NOT ASZ_HDF5)
  asz_add_test(hdf5_absent test_absent.c)
  foreach(name bitshuffle writer h5py)
    add_test(NAME hdf5_${name} COMMAND sh -c "echo 'skipped: this build has no HDF5'; exit 77")
    set_tests_properties(hdf5_${name} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  return()
endif()

asz_compile_cpu_kernels(wide_bit_planes ${PROJECT_SOURCE_DIR}/src/spec/hdf5/bit_planes.c wide
                        -DASZ_VECTOR_BYTES=64 -Wno-psabi)
asz_add_test(hdf5_bitshuffle test_bitshuffle.c)
target_link_libraries(test_hdf5_bitshuffle PRIVATE wide_bit_planes asz_hdf5)
asz_add_test(hdf5_writer test_writer.c)
target_link_libraries(test_hdf5_writer PRIVATE asz_hdf5)
target_link_options(test_hdf5_writer PRIVATE LINKER:--wrap=pwrite64)

asz_add_test_program(hdf5_tool tool.c)
add_test(NAME hdf5_h5py COMMAND ${ASZ_H5PY_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_h5py.py)
set_tests_properties(hdf5_h5py PROPERTIES SKIP_RETURN_CODE 77
                     ENVIRONMENT "ANYSIZE_HDF5_TOOL=$<TARGET_FILE:test_hdf5_tool>;OPENBLAS_NUM_THREADS=1")
