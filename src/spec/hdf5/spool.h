/* A file driver for HDF5 that writes nothing: it keeps what HDF5 hands it until asz_spool_drain. So no thread
 * waits for a disk while it holds HDF5's lock, and HDF5, which does not recover from a failed write, never
 * sees one. A spool serves one thread at a time. */
#ifndef ASZ_SPEC_HDF5_SPOOL_H
#define ASZ_SPEC_HDF5_SPOOL_H

#include "base/output.h"
#include "spec/hdf5/library.h"

typedef struct asz_spool_piece asz_spool_piece;

typedef struct {
    asz_outputs *outputs;
    int64_t file;

    /* A write from this address is not even kept. Its place is noted, and the owner writes it there. */
    const void *payload;
    int64_t payload_offset;

    int64_t size;            /* that HDF5 has allotted */
    asz_spool_piece *pieces; /* oldest first */
    asz_failure failure;     /* of the driver, whose messages HDF5 does not carry */
} asz_spool;

/* Both under HDF5's lock. The driver must outlive the files that use it, and is negative after a failure. */
hid_t asz_spool_register(void);
herr_t asz_spool_attach(asz_spool *spool, hid_t driver, hid_t file_access);

/* Writes what is kept, but for the superblock, without which no program takes the file for HDF5. */
asz_status asz_spool_drain(asz_spool *spool);

/* Writes all that is kept, and the superblock last. */
asz_status asz_spool_seal(asz_spool *spool);

void asz_spool_discard(asz_spool *spool);

#endif
