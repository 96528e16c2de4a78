add_test(NAME docs_c_sim COMMAND ${Python3_EXECUTABLE} -B -m unittest -v test_c
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_property(TEST docs_c_sim PROPERTY ENVIRONMENT ${ASZ_SIMGPU_ENVIRONMENT}
             ANYSIZE_LIBRARIES=${CMAKE_LIBRARY_OUTPUT_DIRECTORY} "CC=${CMAKE_C_COMPILER} ${CMAKE_C_FLAGS}")

if(ASZ_HDF5 AND ASZ_FITS AND ASZ_CASACORE AND ASZ_MPI)
  asz_add_script_test(docs_commands COMMAND ${ASZ_H5PY_PYTHON} -m unittest test_commands
                      ENVIRONMENT PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/synthesis CC=${CMAKE_C_COMPILER})
else()
  asz_add_script_test(docs_commands COMMAND sh -c "echo 'skipped: it needs HDF5, CFITSIO, casacore and MPI' && exit 77")
endif()
