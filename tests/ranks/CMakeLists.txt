set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(launch ${here}/launch)
set(unittest ${ASZ_H5PY_PYTHON} -m unittest)
set(helpers PYTHONPATH=${here}/../cli:${here}/../synthesis:${here}/../maxwell:${here}/../maxwell/job:${here}/../soup/job)
# Open MPI keeps much that it never frees, in libraries that it unloads before they could be named.
set(shared ${helpers} LSAN_OPTIONS=detect_leaks=0)
set(simulated ${ASZ_SIMGPU_ENVIRONMENT} ANYSIZE_TEST_DEVICE=gpu SIMGPU_DEVICES=2 ANYSIZE_CHECK=1)

function(asz_add_ranks_test name)
  asz_add_script_test(ranks_${name} ${ARGN} ENVIRONMENT ${shared})
endfunction()

asz_add_test_program(ranks_library test_library.c)
target_link_libraries(test_ranks_library PRIVATE MPI::MPI_C)
asz_add_ranks_test(library COMMAND ${launch} -n 3 $<TARGET_FILE:test_ranks_library>)

asz_add_test_program(ranks_slabs test_slabs.c)
set(slabs $<TARGET_FILE:test_ranks_slabs>)
asz_add_ranks_test(slabs_alone COMMAND ${slabs})
asz_add_ranks_test(slabs COMMAND ${launch} -n 3 ${slabs})
asz_add_ranks_test(slabs_sim COMMAND ${launch} -n 3 ${slabs} gpu ENVIRONMENT ${simulated})
asz_add_gpu_script_test(ranks_slabs COMMAND ${launch} -n 4 ${slabs} gpu ENVIRONMENT ${shared})

foreach(name spec image maxwell soup hosts)
  asz_add_ranks_test(${name} COMMAND ${unittest} test_${name})
endforeach()
asz_add_ranks_test(command COMMAND ${unittest} test_command.Launch)
asz_add_ranks_test(tools_sim ENVIRONMENT ${simulated}
                   COMMAND ${unittest} test_command.Gpus test_maxwell.Fields test_spec.Files.test_stems)
asz_add_gpu_script_test(ranks_tools COMMAND ${unittest} test_spec.Files test_image.Rows test_image.Cuts.test_aterms
                        test_image.Models.test_predict test_maxwell.Fields test_maxwell.Cuts.test_helmholtz_parts
                        test_maxwell.Restarts.test_other_counts_of_ranks test_soup.Hauls
                        ENVIRONMENT ${shared} ANYSIZE_TEST_RANKS=4 ANYSIZE_TEST_SOUPS=300000)

# A selection of each conformance check.
foreach(selection spec:pol image:vlba maxwell:1pt soup:D8)
  string(REPLACE ":" ";" selection ${selection})
  list(POP_FRONT selection tool cases)
  asz_add_ranks_test(${tool}_conformance COMMAND ${here}/../cli/conformance.sh ${Python3_EXECUTABLE} ${tool} --only ${cases}
                     ENVIRONMENT ANYSIZE_ALONE=$<TARGET_FILE:anysize> ANYSIZE_PROGRAM=${here}/on-ranks)
endforeach()
