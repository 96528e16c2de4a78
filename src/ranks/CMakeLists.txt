target_sources(core_objects PRIVATE collectives.c gate.c joint.c letters.c open.c outputs.c progress.c stripes.c
                                    swap.c)

if(ASZ_MPI)
  add_library(anysize_mpi MODULE shim.c)
  set_target_properties(anysize_mpi PROPERTIES OUTPUT_NAME anysize-mpi INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(anysize_mpi PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(anysize_mpi PRIVATE MPI::MPI_C)
  install(TARGETS anysize_mpi LIBRARY DESTINATION lib)
  add_dependencies(anysize_core anysize_mpi)
  add_dependencies(anysize_core_shared anysize_mpi)
endif()
