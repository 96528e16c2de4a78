# asz_add_library(NAME FOLDERS folder... [USES library...] [LINKS system-library...])
#
# Makes libanysize-NAME, static (target anysize_NAME) and shared (anysize_NAME_shared). Each folder under
# src/ adds its files to the target NAME_objects.
function(asz_add_library name)
  cmake_parse_arguments(arg "" "" "FOLDERS;USES;LINKS" ${ARGN})
  add_library(${name}_objects OBJECT)
  target_include_directories(${name}_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

  add_library(anysize_${name} STATIC $<TARGET_OBJECTS:${name}_objects>)
  add_library(anysize_${name}_shared SHARED $<TARGET_OBJECTS:${name}_objects>)
  foreach(suffix "" _shared)
    set(target anysize_${name}${suffix})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME anysize-${name})
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(${target} PUBLIC ${arg_LINKS})
    foreach(used ${arg_USES})
      target_link_libraries(${target} PUBLIC anysize_${used}${suffix})
    endforeach()
  endforeach()
  # Our threads and NVIDIA's exit handlers may outlive a dlclose.
  target_link_options(anysize_${name}_shared PRIVATE LINKER:-z,nodelete)

  foreach(folder ${arg_FOLDERS})
    add_subdirectory(src/${folder})
  endforeach()
endfunction()
