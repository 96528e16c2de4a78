/* Where the libraries of a CUDA toolkit are looked for. */
#ifndef ASZ_GPU_TOOLKIT_H
#define ASZ_GPU_TOOLKIT_H

#include <stdbool.h>

enum { ASZ_OLDEST_TOOLKIT = 11 };

/* `folder` is empty, for the loader's path, or ends with a slash. */
typedef bool asz_folder_visit(void *user, const char *folder);

/* Visits the folders of $ANYSIZE_CUDA_LIBRARIES, where the Python package names NVIDIA's wheels, and then the
 * loader's path, $CUDA_HOME, $CUDA_PATH and /usr/local/cuda, until a visit gives true. */
bool asz_toolkit_search(asz_folder_visit *visit, void *user);

/* Opens NAME.so.MAJOR.MINOR, or NAME.so.MAJOR if `minor` is negative. Null if that fails. */
void *asz_toolkit_open(const char *folder, const char *name, int major, int minor);

#endif
