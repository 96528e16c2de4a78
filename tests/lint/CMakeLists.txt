# Headers that only kernels include reach the compiler's warnings and clang-tidy through these files, which
# are compiled as the simulated GPU would compile them, with and without ANYSIZE_CHECK.
foreach(check 0 1)
  add_library(lint_kernels_${check} OBJECT dialect.c)
  target_include_directories(lint_kernels_${check} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_definitions(lint_kernels_${check} PRIVATE ASZ_CHECK=${check} ASZ_KERNEL_NAME=linted ASZ_THREADS=64
                                                           ASZ_RESIDENT_BLOCKS=1 ASZ_SHARED_BYTES=4096)
  target_compile_options(lint_kernels_${check} PRIVATE -Wno-missing-prototypes
                         -include ${PROJECT_SOURCE_DIR}/tests/simgpu/builtins.h)
endforeach()
