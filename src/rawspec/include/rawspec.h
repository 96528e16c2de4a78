/* anysize's spectrometer behind the names and layouts of librawspec 3.2.0.
 *
 * A caller fills the Nb places of a buffer from a ring of blocks, starts the buffer, and hears of the rows
 * through a callback. Calls that return an int give 0 on success; otherwise the cause is on stderr. */
#ifndef ASZ_RAWSPEC_H
#define ASZ_RAWSPEC_H

#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MAX_OUTPUTS 4

#define RAWSPEC_FORWARD_FFT 1
#define RAWSPEC_INVERSE_FFT (-1)

#define RAWSPEC_CALLBACK_PRE_DUMP 0
#define RAWSPEC_CALLBACK_POST_DUMP 1

/* Bytes in a block. */
#define RAWSPEC_BLOCSIZE(ctx) ((size_t)(ctx)->Nc * (ctx)->Ntpb * (ctx)->Np * (ctx)->Nbps / 4)

typedef struct rawspec_context_s rawspec_context;

/* Comes before a product's buffers are overwritten, and again when they hold Nds new rows. The calls come
 * from the library's threads, one at a time, between a start and its completion. So on its own context
 * a callback is refused every call that would wait for that. */
typedef void (*rawspec_dump_callback_t)(rawspec_context *ctx, int product, int when);

/* Zero it first, and do not move it between rawspec_initialize and rawspec_cleanup. */
struct rawspec_context_s {         /* NOLINT(clang-analyzer-optin.performance.Padding): the layout is given */
    unsigned int No;               /* products */
    unsigned int Np;               /* polarisations: 1 or 2 */
    unsigned int Nant;             /* antennas; 0 becomes 1 */
    unsigned int Nc;               /* coarse channels of all antennas together */
    unsigned int Ntpb;             /* samples of one channel in a block */
    unsigned int exit_soon;        /* not used */
    unsigned int Nbc;              /* no effect; 0 becomes Nc */
    unsigned int Nbps;             /* bits of a real number: 2, 4, 8 or 16; 0 becomes 8 */
    int Npolout[MAX_OUTPUTS];      /* 1 total power, 4 cross products, -4 Stokes; 0 becomes 1 */
    unsigned int Nts[MAX_OUTPUTS]; /* FFT lengths */
    unsigned int Nas[MAX_OUTPUTS]; /* spectra summed in a row */
    rawspec_dump_callback_t dump_callback; /* may be null */
    void *user_data;
    unsigned int Nb;      /* places in the buffer; 0 becomes enough for the longest FFT */
    unsigned int Nb_host; /* blocks in the ring; 0 becomes Nb */
    char **h_blkbufs;     /* the ring; if null, the library's own stands here until the cleanup */
    int gpu_index;
    int input_conjugated; /* negates Im X conj(Y), as a negative bandwidth needs */
    int incoherently_sum; /* asks for h_icsbuf as well */
    int Naws;             /* weights of that sum: one for all antennas, or one each */
    float *Aws;

    /* rawspec_initialize fills in the rest. */
    float *h_pwrbuf[MAX_OUTPUTS];      /* [row][plane][antenna][channel][bin] */
    size_t h_pwrbuf_size[MAX_OUTPUTS]; /* bytes */
    float *h_icsbuf[MAX_OUTPUTS];      /* [row][plane][channel][bin], or null */
    unsigned int Nds[MAX_OUTPUTS];     /* rows in a dump */
    unsigned int Ntmax;                /* the longest FFT */
    void *gpu_ctx;                     /* private */
};

typedef enum { RAWSPEC_FILE, RAWSPEC_NET } rawspec_output_mode_t;

const char *get_librawspec_version(void);
const char *get_cufft_version(void);

/* Takes the GPU, or the CPU if there is no usable one. Only the callback and its data, and the pointers in a
 * caller's ring, may change afterwards. */
int rawspec_initialize(rawspec_context *ctx);

/* Lets a started buffer finish. The context can then be initialised again. */
void rawspec_cleanup(rawspec_context *ctx);

/* Copies `count` blocks from the ring's index `from` to the buffer's place `to`. Both wrap, and the blocks
 * may be reused on return. Like every call that changes the buffer, it first waits for a started one. */
int rawspec_copy_blocks_to_gpu(rawspec_context *ctx, off_t from, off_t to, size_t count);

/* Likewise for blocks of 4-bit numbers. Nbps is 4 or 8. */
int rawspec_copy_blocks_to_gpu_expanding_complex4(rawspec_context *ctx, off_t from, off_t to, size_t count);

int rawspec_zero_blocks_to_gpu(rawspec_context *ctx, off_t to, size_t count);

/* Returns at once. The transform is forward if `direction` is above 0, and otherwise inverse. A place that
 * was not filled since the last start or reset counts as zeros. */
int rawspec_start_processing(rawspec_context *ctx, int direction);

/* Copies from the start of the ring to the start of the buffer, and starts it. */
int rawspec_copy_blocks_to_gpu_and_start_processing(rawspec_context *ctx, size_t count, char expand,
                                                    int direction);

/* Drops unfinished sums, and blocks that were not started. */
int rawspec_reset_integration(rawspec_context *ctx);

/* `No` once the started buffer's last callback has returned, and 0 until then. */
unsigned int rawspec_check_for_completion(rawspec_context *ctx);

int rawspec_wait_for_completion(rawspec_context *ctx);

#ifdef __cplusplus
}
#endif

#endif
