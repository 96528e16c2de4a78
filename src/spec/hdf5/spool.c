#include "spec/hdf5/spool.h"

#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"

struct asz_spool_piece {
    asz_spool_piece *next;
    int64_t offset, bytes;
    char data[];
};

typedef struct {
    H5FD_t base;
    asz_spool *spool;
} handle;

static asz_spool *spool_of(const H5FD_t *file) {
    return ((const handle *)file)->spool;
}

static H5FD_t *open_handle(const char *name, unsigned flags, hid_t file_access, haddr_t limit) {
    (void)name, (void)flags, (void)limit;
    asz_spool *const *spool = H5Pget_driver_info(file_access);
    handle *self = spool != NULL ? calloc(1, sizeof *self) : NULL;
    if (self != NULL)
        self->spool = *spool;
    else if (spool != NULL)
        asz_failure_keep(&(*spool)->failure, ASZ_FAIL(ASZ_NO_MEMORY, "no memory to open an .h5 file"));
    return (H5FD_t *)self;
}

static herr_t close_handle(H5FD_t *file) {
    free(file);
    return 0;
}

static haddr_t get_size(const H5FD_t *file, H5FD_mem_t kind) {
    (void)kind;
    return (haddr_t)spool_of(file)->size;
}

static herr_t set_size(H5FD_t *file, H5FD_mem_t kind, haddr_t size) {
    (void)kind;
    spool_of(file)->size = (int64_t)size;
    return 0;
}

/* HDF5 reads back the parts of the chunks' index that have left its cache. */
static herr_t read_back(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t address, size_t bytes,
                        void *data) {
    (void)kind, (void)transfer;
    asz_spool *spool = spool_of(file);
    const int64_t offset = (int64_t)address;
    if (asz_failure_keep(&spool->failure, asz_outputs_read(spool->outputs, spool->file, offset, data,
                                                           (int64_t)bytes)) != ASZ_OK)
        return -1;
    for (const asz_spool_piece *piece = spool->pieces; piece != NULL; piece = piece->next) {
        const int64_t first = asz_max(offset, piece->offset);
        const int64_t end = asz_min(offset + (int64_t)bytes, piece->offset + piece->bytes);
        if (first < end)
            memcpy((char *)data + (first - offset), piece->data + (first - piece->offset),
                   (size_t)(end - first));
    }
    return 0;
}

static herr_t keep(H5FD_t *file, H5FD_mem_t kind, hid_t transfer, haddr_t address, size_t bytes,
                   const void *data) {
    (void)kind, (void)transfer;
    asz_spool *spool = spool_of(file);
    if (data == spool->payload) {
        spool->payload_offset = (int64_t)address;
        return 0;
    }
    asz_spool_piece *piece = malloc(sizeof *piece + bytes), **last = &spool->pieces;
    if (piece == NULL) {
        asz_failure_keep(&spool->failure, ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the index of an .h5 file"));
        return 0;
    }
    *piece = (asz_spool_piece){.offset = (int64_t)address, .bytes = (int64_t)bytes};
    memcpy(piece->data, data, bytes);
    while (*last != NULL)
        last = &(*last)->next;
    *last = piece;
    return 0;
}

/* It claims no features, so HDF5 neither merges writes nor sets space aside. */
hid_t asz_spool_register(void) {
    static const H5FD_class_t driver = {
#ifdef H5FD_CLASS_VERSION
        .version = H5FD_CLASS_VERSION,
        .value = H5_VFD_RESERVED + 165, /* among the numbers for private use */
#endif
        .name = "anysize",
        .maxaddr = INT64_MAX,
        .fc_degree = H5F_CLOSE_WEAK,
        .fapl_size = sizeof(asz_spool *),
        .open = open_handle,
        .close = close_handle,
        .get_eoa = get_size,
        .set_eoa = set_size,
        .get_eof = get_size,
        .read = read_back,
        .write = keep,
        .fl_map = H5FD_FLMAP_DICHOTOMY,
    };
    return H5FDregister(&driver);
}

herr_t asz_spool_attach(asz_spool *spool, hid_t driver, hid_t file_access) {
    return H5Pset_driver(file_access, driver, (const void *)&spool);
}

/* A piece that cannot be written stays, so that HDF5 still reads what it wrote. */
static asz_status write_from(asz_spool *spool, int64_t lowest_offset) {
    ASZ_TRY(asz_failure_raise(&spool->failure));
    for (asz_spool_piece **link = &spool->pieces; *link != NULL;) {
        asz_spool_piece *piece = *link;
        if (piece->offset < lowest_offset) {
            link = &piece->next;
            continue;
        }
        ASZ_TRY(asz_outputs_write(spool->outputs, spool->file, piece->offset, piece->data, piece->bytes));
        *link = piece->next;
        free(piece);
    }
    return ASZ_OK;
}

asz_status asz_spool_drain(asz_spool *spool) {
    return write_from(spool, 1);
}

/* A file that is shorter than its superblock says counts as cut, and HDF5 need not write all that it allots.
 */
asz_status asz_spool_seal(asz_spool *spool) {
    ASZ_TRY(asz_spool_drain(spool));
    char last;
    ASZ_TRY(asz_outputs_read(spool->outputs, spool->file, spool->size - 1, &last, 1));
    ASZ_TRY(asz_outputs_write(spool->outputs, spool->file, spool->size - 1, &last, 1));
    return write_from(spool, 0);
}

void asz_spool_discard(asz_spool *spool) {
    while (spool->pieces != NULL) {
        asz_spool_piece *piece = spool->pieces;
        spool->pieces = piece->next;
        free(piece);
    }
}
