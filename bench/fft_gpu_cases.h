/* The transforms that bench_fft_gpu times. */
#ifndef ASZ_BENCH_FFT_GPU_CASES_H
#define ASZ_BENCH_FFT_GPU_CASES_H

#include "anysize/anysize.h"

enum { MOST_CASES = 1024, MOST_AXES = 3, CASE_NAME_BYTES = 48 };

/* The inverses are scaled. COLUMNS has its batch as the fast axis. CONVOLVE multiplies each spectrum by one
 * filter and transforms back. */
typedef enum { FORWARD, INVERSE, FROM_REAL, TO_REAL, COLUMNS, CONVOLVE, KINDS } case_kind;

typedef enum { AWKWARD, SMOOTH, PRIMES, CONVOLUTION, SHAPES, PARTS } case_part;

typedef struct {
    char name[CASE_NAME_BYTES];
    case_part part;
    case_kind kind;
    bool double_precision;
    int rank;
    int64_t lengths[MOST_AXES], points, batch;
    int64_t real_bytes, input_bytes, output_bytes;
} fft_case;

typedef struct {
    int64_t batch_bytes;
    uint64_t seed;
    int drawn; /* awkward lengths */
    int count;
    fft_case cases[MOST_CASES];
} case_list;

extern const char *const part_names[PARTS];

/* `word` is a part's name, or a shape: [KIND:]LENGTH[xLENGTH]...[d], with d for double precision. */
asz_status cases_add(case_list *list, const char *word);

#endif
