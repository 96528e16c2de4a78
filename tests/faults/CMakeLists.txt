# The command's own objects, with the calls of the C library wrapped. rig/rig.h says what that allows.
add_executable(fault_rig $<TARGET_OBJECTS:anysize> rig/heap.c rig/main.c rig/wrappers.c)
target_link_libraries(fault_rig PRIVATE $<TARGET_PROPERTY:anysize,LINK_LIBRARIES>)
add_dependencies(fault_rig anysize simgpu)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS rig/wrappers.c)
file(STRINGS rig/wrappers.c wrapped REGEX "^WRAP")
list(TRANSFORM wrapped REPLACE "^[^,]*, ([a-z0-9_]+),.*" "LINKER:--wrap=\\1")
target_link_options(fault_rig PRIVATE LINKER:--wrap=main ${wrapped})
# It is called before a sanitizer is ready, and relies on tail calls.
set_source_files_properties(rig/heap.c PROPERTIES COMPILE_OPTIONS "-O2;-fno-sanitize=all")

set(built_with "")
foreach(library hdf5 fits casacore)
  string(TOUPPER ASZ_${library} found)
  if(${found})
    string(APPEND built_with " ${library}")
  endif()
endforeach()
set(tests ${PROJECT_SOURCE_DIR}/tests)
set(for_jobs "ANYSIZE_TEST_BUILT_WITH=${built_with}"
             PYTHONPATH=${tests}/cli:${tests}/maxwell:${tests}/maxwell/job:${tests}/synthesis:${tests}/synthesis/mapper)
set(environment ANYSIZE_FAULT_RIG=$<TARGET_FILE:fault_rig> ${for_jobs} ${ASZ_SIMGPU_ENVIRONMENT} ${ASZ_OTHERS_LEAKS})
set(unittest ${ASZ_H5PY_PYTHON} -m unittest)

# A sanitizer makes each run and each kernel several times dearer, so it gets only each tool's usual job.
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  list(APPEND environment "ANYSIZE_TEST_JOBS=[a-z]+" ANYSIZE_TEST_CASES=4 ANYSIZE_TEST_FRAMES=1)
endif()

get_directory_property(locales DIRECTORY ../spec/raw DEFINITION locales)
asz_add_script_test(faults_calls_sim COMMAND ${unittest} test_calls ENVIRONMENT ${environment})
asz_add_gpu_script_test(faults_card COMMAND ${unittest} -v test_card.FullCard ENVIRONMENT ${for_jobs})
asz_add_gpu_script_test(faults_sanitizer COMMAND ${unittest} -v test_card.Sanitizer ENVIRONMENT ${for_jobs})
asz_add_script_test(faults_disks COMMAND ./with-own-mounts ${unittest} test_disks ENVIRONMENT ${environment})
asz_add_script_test(faults_limits COMMAND ${unittest} test_limits ENVIRONMENT ${environment})
asz_add_sim_test(faults_library_limits test_library_limits.c)
asz_add_script_test(faults_other_runs COMMAND ${unittest} test_other_runs ENVIRONMENT ${environment})
asz_add_script_test(faults_surroundings_sim COMMAND ${unittest} test_surroundings
                    ENVIRONMENT ${environment} ANYSIZE_TEST_LOCALES=${locales})

if(ASZ_FITS)
  asz_add_test(faults_locale_change test_locale_change.c)
  target_link_libraries(test_faults_locale_change PRIVATE anysize_synthesis)
  set_property(TEST faults_locale_change APPEND PROPERTY ENVIRONMENT LOCPATH=${locales} ${ASZ_OTHERS_LEAKS})
endif()
