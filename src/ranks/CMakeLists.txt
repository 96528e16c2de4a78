target_sources(core_objects PRIVATE collectives.c gate.c joint.c letters.c open.c outputs.c progress.c stripes.c
                                    swap.c)

if(ASZ_MPI)
  asz_add_plugin(mpi core shim.c)
  target_include_directories(anysize_mpi PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(anysize_mpi PRIVATE MPI::MPI_C)
endif()
