/* Writing SIGPROC filterbank headers, under librawspec's names. */
#ifndef ASZ_RAWSPEC_FBUTILS_H
#define ASZ_RAWSPEC_FBUTILS_H

#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The fields have the names of SIGPROC's keys. */
typedef struct {
    int machine_id, telescope_id, data_type;
    int barycentric, pulsarcentric; /* not written */
    double src_raj, src_dej;        /* decimal hours and degrees */
    double az_start, za_start;
    double fch1, foff; /* MHz */
    int nchans, nbeams, ibeam, nbits;
    double tstart, tsamp; /* MJD; seconds */
    int nifs;             /* its sign is dropped, so that it may be an Npolout */
    char source_name[81], rawdatafile[81];
    int nfpc, refbeam; /* not written: readers stop at these keys */
} fb_hdr_t;

/* Returns the number of bytes written, or -1. */
ssize_t fb_fd_write_header(int fd, const fb_hdr_t *header);

/* Writes at most 512 bytes, and returns their end. */
void *fb_buf_write_header(void *buffer, const fb_hdr_t *header);

/* Returns the next 32-bit integer, or 0 if there is none. It is also stored, unless `value` is null. */
int32_t fb_fd_read_int(int fd, int32_t *value);

/* -1 for a telescope that has no number. */
int fb_telescope_id(const char *name);

#ifdef __cplusplus
}
#endif

#endif
