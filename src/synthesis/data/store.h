/* An observation's samples, read once, formed into what is imaged, and weighted. They are kept in blocks, in
 * memory as far as the budget allows and otherwise in a file without a name. */
#ifndef ASZ_SYNTHESIS_DATA_STORE_H
#define ASZ_SYNTHESIS_DATA_STORE_H

#include "synthesis/data/observation.h"
#include "synthesis/setting.h"

typedef struct asz_sample_store asz_sample_store;

/* Rows of one band, ready for an imager. Without A-terms it has a set of values and weights for each Stokes
 * parameter in turn, of one correlation, and may join several stretches. With them it has one set, in the
 * order of anysize/image.h, and comes from one window. */
typedef struct {
    const asz_stretch *stretch; /* its first */
    int64_t rows, channels;
    int sets, correlations;
    bool circular;
    const double *frequencies;
    double *uvw;
    uint8_t *mask;            /* [rows][channels]: whether any set uses the sample */
    asz_complex64 *values[4]; /* [rows][channels][correlations] */
    float *weights[4];        /* [rows][channels]: the imaging weights, and 0 for what is not used */
    int32_t *stations;        /* these two only with A-terms */
    double *times;
    bool stays; /* in memory, where it is, until the store closes; otherwise until the next is fetched */
} asz_sample_block;

/* All of the job's ranks open it. Each keeps its own rows, and has the counts and weights of all.
 * Fails, naming the cause, if no sample can be used. `bytes` is its share of the host's budget. */
asz_status asz_store_open(asz_setting *setting, const asz_observation *observation, int64_t bytes,
                          asz_sample_store **store);
void asz_store_close(asz_sample_store *store);

asz_sample_counts asz_store_counts(const asz_sample_store *store);

/* Of the imaging weights of the band's Stokes plane; 0 if it has no samples. */
double asz_store_weight(const asz_sample_store *store, int band, int plane);

/* Among the band's used samples, in wavelengths. */
double asz_store_longest_uv(const asz_sample_store *store, int band);

int64_t asz_store_blocks(const asz_sample_store *store, int band);

/* Values that the caller changes are kept only if the block stays. */
asz_status asz_store_fetch(asz_sample_store *store, int band, int64_t number, asz_sample_block *block);

#endif
