/* How much of the machine this process may use. */
#ifndef ASZ_BASE_MACHINE_H
#define ASZ_BASE_MACHINE_H

#include <stdint.h>

/* So many cpu_set_t hold the 8192 cores that Linux allows. */
enum { ASZ_CORE_SETS = 8 };

int asz_usable_cores(void);

/* Bytes that can be had without swapping, and without passing the limit of a container or a batch job. The
 * page cache counts as free. `root` goes before /proc and /sys, and is empty but in tests. */
int64_t asz_free_host_memory(const char *root);

#endif
