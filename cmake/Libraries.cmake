# A minor release may add fields to the public structs.
set(ASZ_SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# asz_add_library(NAME DESCRIPTION text FOLDERS folder... [USES library...] [LINKS system-library...])
#
# Makes libanysize-NAME, static (target anysize_NAME) and shared (anysize_NAME_shared), and adds NAME to
# ASZ_LIBRARIES. Each folder under src/ adds its files to the target NAME_objects.
function(asz_add_library name)
  cmake_parse_arguments(arg "" DESCRIPTION "FOLDERS;USES;LINKS" ${ARGN})
  set(ASZ_LIBRARIES ${ASZ_LIBRARIES} ${name} PARENT_SCOPE)
  add_library(${name}_objects OBJECT)
  target_include_directories(${name}_objects PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

  add_library(anysize_${name} STATIC $<TARGET_OBJECTS:${name}_objects>)
  add_library(anysize_${name}_shared SHARED $<TARGET_OBJECTS:${name}_objects>)
  foreach(suffix "" _shared)
    set(target anysize_${name}${suffix})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME anysize-${name})
    target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    foreach(used ${arg_USES})
      target_link_libraries(${target} PUBLIC anysize_${used}${suffix})
    endforeach()
  endforeach()
  asz_link_system_libraries(${name} ${arg_LINKS})

  set_target_properties(anysize_${name} PROPERTIES EXPORT_NAME ${name}_static ASZ_DESCRIPTION "${arg_DESCRIPTION}"
                                                   ASZ_USES "${arg_USES}")
  add_library(anysize::${name}_static ALIAS anysize_${name})
  set_target_properties(anysize_${name}_shared PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
                                                          SOVERSION ${ASZ_SOVERSION})
  asz_set_run_path(anysize_${name}_shared $ORIGIN)
  asz_export_own_names(anysize_${name}_shared)
  target_link_libraries(anysize_${name}_shared PRIVATE ${CMAKE_THREAD_LIBS_INIT} m)
  target_link_options(anysize_${name}_shared PRIVATE LINKER:--as-needed,--no-undefined)
  # Our threads and NVIDIA's exit handlers may outlive a dlclose.
  target_link_options(anysize_${name}_shared PRIVATE LINKER:-z,nodelete)

  foreach(folder ${arg_FOLDERS})
    add_subdirectory(src/${folder})
  endforeach()
endfunction()

# asz_link_system_libraries(NAME file-or-name...) takes no targets, so that the installed package files need none.
function(asz_link_system_libraries name)
  target_link_libraries(anysize_${name} PUBLIC ${ARGN})
  target_link_libraries(anysize_${name}_shared PRIVATE ${ARGN})
  set_property(TARGET anysize_${name} APPEND PROPERTY ASZ_SYSTEM_LIBRARIES ${ARGN})
endfunction()

# asz_add_plugin(NAME LIBRARY SOURCE) makes libanysize-NAME.so (target anysize_NAME), which LIBRARY opens on need.
function(asz_add_plugin name library source)
  add_library(anysize_${name} MODULE ${source})
  add_library(anysize::${name} ALIAS anysize_${name})
  set_target_properties(anysize_${name} PROPERTIES OUTPUT_NAME anysize-${name} EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY ASZ_PLUGINS anysize_${name})
  asz_set_run_path(anysize_${name})
  asz_export_own_names(anysize_${name})
  add_dependencies(anysize_${library} anysize_${name})
  add_dependencies(anysize_${library}_shared anysize_${name})
endfunction()

# asz_set_run_path(TARGET [FOLDER]) gives it that folder, and those of the libraries that the loader would not find.
# The build has the same path, since CMake would pad another with empty entries, which mean the current folder.
function(asz_set_run_path target)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH "${ARGN}" INSTALL_RPATH_USE_LINK_PATH ON
                                             BUILD_WITH_INSTALL_RPATH ON)
endfunction()

function(asz_export_own_names target)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
endfunction()
