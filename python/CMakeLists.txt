# What pip builds. It compiles the libraries too, unless ANYSIZE_BUILD names a build folder that has them.
cmake_minimum_required(VERSION 3.21)
project(anysize_python LANGUAGES C)

if(ANYSIZE_BUILD)
  find_package(Threads REQUIRED)
  find_package(ZLIB QUIET)
  include(${ANYSIZE_BUILD}/libraries.cmake)
else()
  add_subdirectory(.. libraries EXCLUDE_FROM_ALL)
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
add_subdirectory(native)
install(TARGETS python_native LIBRARY DESTINATION anysize)
# The extension finds these by looking in its own folder.
foreach(plugin anysize_casacore anysize_mpi)
  if(TARGET ${plugin})
    install(FILES $<TARGET_FILE:${plugin}> DESTINATION anysize)
  endif()
endforeach()
