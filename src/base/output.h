/* Files that take their names only when they are whole. Until then each is NAME.partial. */
#ifndef ASZ_BASE_OUTPUT_H
#define ASZ_BASE_OUTPUT_H

#include "base/pool.h"

/* The files of one job, in one folder, which are named together or not at all. */
typedef struct asz_outputs asz_outputs;

/* Refuses, without making anything, a path whose folder cannot be written or that is a folder, a device or a
 * pipe. */
asz_status asz_output_check(const char *path);

/* Makes the empty partial files, replacing those of a dead run, and fails if a living run is writing one.
 * `paths` must outlive the outputs, and an interrupt of `pool` stops them. Durable files are sent to the disk
 * as they grow, and are on it before they take their names. */
asz_status asz_outputs_open(char *const *paths, int64_t count, bool durable, const asz_pool *pool,
                            asz_outputs **outputs);

/* The same for more files than a process may hold open. Only the first is made now, and stays open to warn
 * other runs. Each is written between these two calls, and is dropped if it is never begun. */
asz_status asz_outputs_reserve(char *const *paths, int64_t count, const asz_pool *pool,
                               asz_outputs **outputs);
asz_status asz_outputs_begin(asz_outputs *outputs, int64_t file);
asz_status asz_outputs_end(asz_outputs *outputs, int64_t file);

/* For files that several processes write. One makes them, and names or removes them; the others join. */
asz_status asz_outputs_open_shared(char *const *paths, int64_t count, bool durable, const asz_pool *pool,
                                   asz_outputs **outputs);
asz_status asz_outputs_join(char *const *paths, int64_t count, bool durable, const asz_pool *pool,
                            asz_outputs **outputs);
asz_status asz_outputs_empty(asz_outputs *outputs, int64_t file);

/* Another host sees what was written here once this has flushed, and that has refreshed. */
asz_status asz_outputs_flush(asz_outputs *outputs);
void asz_outputs_refresh(const asz_outputs *outputs);

/* Stands an open descriptor in for one file, which one thread must write from start to end. Committing
 * only flushes it, and closing leaves it open. A terminal is refused. */
asz_status asz_outputs_borrow(int descriptor, bool durable, const asz_pool *pool, asz_outputs **outputs);

/* Safe from several threads at once. */
asz_status asz_outputs_write(asz_outputs *outputs, int64_t file, int64_t offset, const void *data,
                             int64_t bytes);

/* The file will not take its name, and an earlier one of that name stays. */
void asz_outputs_drop(asz_outputs *outputs, int64_t file);
bool asz_outputs_is_dropped(const asz_outputs *outputs, int64_t file);

/* What was never written reads as zeros. */
asz_status asz_outputs_read(const asz_outputs *outputs, int64_t file, int64_t offset, void *data,
                            int64_t bytes);

const char *asz_outputs_path(const asz_outputs *outputs, int64_t file);

asz_status asz_outputs_commit(asz_outputs *outputs);

/* Removes the files unless they were committed. Null is allowed. */
void asz_outputs_close(asz_outputs *outputs);

#endif
