/* Reading GUPPI RAW headers, under librawspec's names. `cards` is a header in memory, through its END. */
#ifndef ASZ_RAWSPEC_RAWUTILS_H
#define ASZ_RAWSPEC_RAWUTILS_H

#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For callers' own buffers. The library reads longer headers too. */
#define MAX_RAW_HDR_SIZE 25600

/* Most fields have the names of keys. One whose key is absent is 0, or what stands beside it. */
typedef struct {
    int directio;
    size_t blocsize;
    unsigned int npol; /* 1 or 2, where NPOL may say 4 */
    unsigned int obsnchan;
    unsigned int nbits; /* 8 */
    int float_data;     /* DATATYPE is FLOAT */
    int64_t pktidx;     /* -1 */
    double obsfreq, obsbw, tbin;
    double ra, dec; /* hours and degrees */
    double mjd;     /* of the block's first sample */
    int beam_id;    /* -1 */
    __extension__ union { int nbeam, nbeams; /* -1; recorders use both names */ };
    int refbeam;                     /* -1 */
    unsigned int nants;              /* 1 */
    char src_name[81], telescop[81]; /* Unknown */
    off_t hdr_pos;                   /* in the file; only rawspec_raw_read_header sets it */
    size_t hdr_size;                 /* through END */
} rawspec_raw_hdr_t;

void rawspec_raw_parse_header(const char *cards, rawspec_raw_hdr_t *header);

/* Reads the header at the descriptor's position, which it moves to the block's data and returns. It gives 0
 * at the end of the file, and -1 on failure. */
off_t rawspec_raw_read_header(int fd, rawspec_raw_hdr_t *header);

/* These give `otherwise` for a key that is absent, or whose value is not of the type. */
int32_t rawspec_raw_get_s32(const char *cards, const char *key, int32_t otherwise);
uint32_t rawspec_raw_get_u32(const char *cards, const char *key, uint32_t otherwise);
int64_t rawspec_raw_get_s64(const char *cards, const char *key, int64_t otherwise);
uint64_t rawspec_raw_get_u64(const char *cards, const char *key, uint64_t otherwise);
double rawspec_raw_get_dbl(const char *cards, const char *key, double otherwise);
void rawspec_raw_get_str(const char *cards, const char *key, const char *otherwise, char *text, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif
