# Stand-ins for libcuda.so.1 and libnvrtc.so.13, which a test finds through LD_LIBRARY_PATH.
add_library(simgpu_driver SHARED blocks.c builtins.c calls.c copies.c device.c fences.c fiber.c memory.c
                                 modules.c streams.c)
target_sources(simgpu_driver PRIVATE graphs.c pointers.c)
add_library(simgpu_nvrtc SHARED nvrtc.c nvrtc_log.c)
set_target_properties(simgpu_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
set_target_properties(simgpu_nvrtc PROPERTIES OUTPUT_NAME nvrtc SOVERSION 13)
foreach(target simgpu_driver simgpu_nvrtc)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${ASZ_SIMGPU_FOLDER})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  target_link_libraries(${target} PRIVATE Threads::Threads m ${CMAKE_DL_LIBS})
endforeach()
target_link_libraries(simgpu_nvrtc PRIVATE anysize_core)
add_custom_target(simgpu DEPENDS simgpu_driver simgpu_nvrtc)

# The stand-in for cuFFT goes by every name that the search tries, so that the real one never meets our driver.
add_library(simgpu_cufft SHARED cufft.c cufft_transform.c)
set_target_properties(simgpu_cufft PROPERTIES OUTPUT_NAME cufft SOVERSION 12 LIBRARY_OUTPUT_DIRECTORY ${ASZ_SIMGPU_FOLDER})
target_include_directories(simgpu_cufft PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(simgpu_cufft PRIVATE simgpu_driver m)
add_dependencies(simgpu simgpu_cufft)
file(MAKE_DIRECTORY ${ASZ_SIMGPU_FOLDER})
foreach(major 10 11)
  file(CREATE_LINK libcufft.so.12 ${ASZ_SIMGPU_FOLDER}/libcufft.so.${major} SYMBOLIC)
endforeach()

# Sanitizers must take a block's fibers for the one host thread that runs them. So the code that switches is
# not instrumented, and kernels keep no call stack for ThreadSanitizer.
set_source_files_properties(blocks.c builtins.c fiber.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all")
string(REGEX MATCHALL "-f(no-)?sanitize[^ ]*" sanitizers "${CMAKE_C_FLAGS}")
if(sanitizers)
  list(APPEND sanitizers -g1)
endif()
# With these checks -O1 takes twice as long to compile, which costs more than it saves.
if(sanitizers MATCHES address)
  list(APPEND sanitizers -Og)
endif()
if(sanitizers MATCHES thread AND CMAKE_C_COMPILER_ID MATCHES Clang)
  list(APPEND sanitizers -mllvm -tsan-instrument-func-entry-exit=0)
elseif(sanitizers MATCHES thread)
  list(APPEND sanitizers --param=tsan-instrument-func-entry-exit=0)
endif()

set(command ${CMAKE_C_COMPILER} -std=c17 -O1 -pipe -fPIC -shared -nostdlib -fno-math-errno
            -fno-semantic-interposition -Wl,-Bsymbolic -Werror=implicit-function-declaration
            -Werror=incompatible-pointer-types -Werror=vla ${sanitizers}
            -include ${CMAKE_CURRENT_SOURCE_DIR}/builtins.h)
# Its atomics would otherwise call libgcc, which kernels do not link.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  list(APPEND command -mno-outline-atomics)
endif()
# Like NVRTC and Clang, blame the line that uses a macro.
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  list(APPEND command -ftrack-macro-expansion=0)
endif()
list(JOIN command "\", \"" command)
file(CONFIGURE OUTPUT host_compiler.h
     CONTENT "#define SIMGPU_COMMAND \"${command}\"\n#define SIMGPU_SCRATCH \"${CMAKE_CURRENT_BINARY_DIR}\"\n")
target_include_directories(simgpu_nvrtc PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Kernels are cached under their compiler's date, so it must change with what they are compiled over.
set_source_files_properties(nvrtc.c PROPERTIES OBJECT_DEPENDS
                            "${CMAKE_CURRENT_SOURCE_DIR}/builtins.h;${CMAKE_CURRENT_SOURCE_DIR}/running.h")
