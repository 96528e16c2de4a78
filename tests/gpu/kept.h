/* The real NVRTC on a kernel that the simulated one has left in a folder under SIMGPU_KEEP. */
#ifndef ASZ_TESTS_GPU_KEPT_H
#define ASZ_TESTS_GPU_KEPT_H

#include "gpu/compile.h"

/* The value of one of the macros that the core defined for it, such as "ASZ_THREADS". */
int kept_macro(const char *folder, const char *name);

/* Gives the log, with ptxas's figures, for the caller to free. If the kernel does not compile, it prints the
 * log and gives null. */
char *kept_compile(const asz_compiler *compiler, const char *folder);

#endif
