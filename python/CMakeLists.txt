# What pip builds. It compiles the libraries and the command too, unless ANYSIZE_BUILD names a build folder that
# has them.
cmake_minimum_required(VERSION 3.21)
project(anysize_python LANGUAGES C)

if(ANYSIZE_BUILD)
  include(${ANYSIZE_BUILD}/libraries.cmake)
  set(built ${ANYSIZE_BUILD})
else()
  add_subdirectory(.. libraries EXCLUDE_FROM_ALL)
  set(built ${PROJECT_BINARY_DIR}/libraries)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
add_subdirectory(native)
foreach(target anysize anysize_manual)
  if(TARGET ${target})
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL OFF)
  endif()
endforeach()

install(TARGETS python_native LIBRARY DESTINATION anysize)
install(PROGRAMS $<TARGET_FILE:anysize::command> DESTINATION anysize)
install(DIRECTORY ${built}/share DESTINATION ${SKBUILD_DATA_DIR} OPTIONAL)
include(../cmake/Documents.cmake)
asz_install_documents(${SKBUILD_DATA_DIR}/share/doc/anysize)
# The extension and the command find these by looking in their own folder.
foreach(plugin anysize::casacore anysize::mpi)
  if(TARGET ${plugin})
    install(FILES $<TARGET_FILE:${plugin}> DESTINATION anysize)
  endif()
endforeach()
