/* A live recorder in miniature, which knows only librawspec's headers:
 *
 *     recorder RING_BLOCKS WEIGHT LENGTH,SUMMED,POLS... SCAN.raw...
 *
 * Each file stands for the network during one scan. Its blocks pass through a ring of the recorder's own, and
 * its spectra go to SCAN.raw.0.fil and so on: each antenna's side by side or, unless WEIGHT is 0, their sum.
 */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "rawspec.h"
#include "rawspec_fbutils.h"
#include "rawspec_rawutils.h"

typedef struct {
    int file, writing;
    pthread_t writer;
    const float *values;
    size_t bytes;
} output;

static void need(int holds, const char *what) {
    if (!holds) {
        (void)fprintf(stderr, "recorder: cannot %s\n", what);
        exit(1);
    }
}

static void *write_dump(void *argument) {
    const output *out = argument;
    need(write(out->file, out->values, out->bytes) == (ssize_t)out->bytes, "write a dump");
    return NULL;
}

static void finish_writing(output *out) {
    if (out->writing)
        pthread_join(out->writer, NULL);
    out->writing = 0;
}

static void on_dump(rawspec_context *ctx, int product, int when) {
    output *out = (output *)ctx->user_data + product;
    if (when == RAWSPEC_CALLBACK_PRE_DUMP) {
        finish_writing(out);
        return;
    }
    need(!out->writing && pthread_create(&out->writer, NULL, write_dump, out) == 0, "start a writer");
    out->writing = 1;
}

/* The first scan sets the shape, which the others share. */
static void set_up(rawspec_context *ctx, const rawspec_raw_hdr_t *raw) {
    ctx->Np = raw->npol;
    ctx->Nant = raw->nants;
    ctx->Nc = raw->obsnchan;
    ctx->Nbps = raw->nbits;
    ctx->Ntpb = (unsigned)(4 * raw->blocsize / ((size_t)ctx->Nc * ctx->Np * ctx->Nbps));
    ctx->input_conjugated = raw->obsbw < 0;
    for (unsigned i = 0; i < ctx->Nb_host; i++)
        need((ctx->h_blkbufs[i] = malloc(RAWSPEC_BLOCSIZE(ctx))) != NULL, "allocate the ring");
    need(rawspec_initialize(ctx) == 0, "initialise");
}

static void open_output(const rawspec_context *ctx, unsigned product, const char *scan,
                        const rawspec_raw_hdr_t *raw) {
    const unsigned length = ctx->Nts[product], zero_bin = length / 2, channels = ctx->Nc / ctx->Nant;
    const unsigned antennas = ctx->incoherently_sum ? 1 : ctx->Nant;
    const double width = raw->obsbw / channels;
    fb_hdr_t header = {.machine_id = 20,
                       .telescope_id = fb_telescope_id(raw->telescop),
                       .data_type = 1,
                       .src_raj = raw->ra,
                       .src_dej = raw->dec,
                       .fch1 = raw->obsfreq - width * ((channels - 1) / 2.0 + (double)zero_bin / length),
                       .foff = width / length,
                       .nchans = (int)(antennas * channels * length),
                       .nbeams = 1,
                       .ibeam = raw->beam_id,
                       .nbits = 32,
                       .tstart = raw->mjd,
                       .tsamp = raw->tbin * length * ctx->Nas[product],
                       .nifs = ctx->Npolout[product]};
    memcpy(header.source_name, raw->src_name, sizeof header.source_name);
    (void)snprintf(header.rawdatafile, sizeof header.rawdatafile, "%s", scan);

    char path[4096];
    (void)snprintf(path, sizeof path, "%s.%u.fil", scan, product);
    output *out = (output *)ctx->user_data + product;
    *out = (output){.file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644),
                    .values = ctx->incoherently_sum ? ctx->h_icsbuf[product] : ctx->h_pwrbuf[product],
                    .bytes = ctx->h_pwrbuf_size[product] / ctx->Nant * antennas};
    need(fb_fd_write_header(out->file, &header) > 0, "write a header");
}

/* A negative `slot` stands for a lost block. */
static void feed(rawspec_context *ctx, off_t slot, off_t *fed) {
    if (*fed % ctx->Nb == 0)
        need(rawspec_wait_for_completion(ctx) == 0, "finish a buffer");
    if (slot < 0)
        need(rawspec_zero_blocks_to_gpu(ctx, *fed, 1) == 0, "zero a block");
    else
        need(rawspec_copy_blocks_to_gpu(ctx, slot, *fed, 1) == 0, "copy a block");
    if (++*fed % ctx->Nb == 0)
        need(rawspec_start_processing(ctx, RAWSPEC_FORWARD_FFT) == 0, "start a buffer");
}

static void record_scan(rawspec_context *ctx, const char *scan, off_t *slot) {
    const int network = open(scan, O_RDONLY);
    rawspec_raw_hdr_t raw;
    char cards[MAX_RAW_HDR_SIZE];
    need(network >= 0 && rawspec_raw_read_header(network, &raw) > 0 &&
             pread(network, cards, sizeof cards, 0) > 0,
         "open a scan");
    const int64_t first = raw.pktidx, step = rawspec_raw_get_s64(cards, "PIPERBLK", 1);
    if (ctx->Nc == 0)
        set_up(ctx, &raw);
    rawspec_raw_parse_header(cards, &raw);
    for (unsigned i = 0; i < ctx->No; i++)
        open_output(ctx, i, scan, &raw);

    off_t fed = 0;
    do {
        char *block = ctx->h_blkbufs[*slot % ctx->Nb_host];
        need(read(network, block, raw.blocsize) == (ssize_t)raw.blocsize, "read a block");
        while (first + fed * step < raw.pktidx)
            feed(ctx, -1, &fed);
        feed(ctx, (*slot)++, &fed);
        memset(block, 0x55, raw.blocsize); /* the network takes the block back at once */
    } while (rawspec_raw_read_header(network, &raw) > 0);

    need(close(network) == 0 && rawspec_wait_for_completion(ctx) == 0, "finish a scan");
    for (output *out = ctx->user_data; out < (output *)ctx->user_data + ctx->No; out++) {
        finish_writing(out);
        need(close(out->file) == 0, "close an output");
    }
    need(rawspec_reset_integration(ctx) == 0, "reset");
}

static void add_product(rawspec_context *ctx, char *text) {
    need(ctx->No < MAX_OUTPUTS, "make so many products");
    ctx->Nts[ctx->No] = (unsigned)strtoul(text, &text, 10);
    ctx->Nas[ctx->No] = (unsigned)strtoul(text + 1, &text, 10);
    ctx->Npolout[ctx->No++] = (int)strtol(text + 1, NULL, 10);
}

int main(int argc, char **argv) {
    need(argc > 4, "run without a ring, a weight, a product and a scan");
    output outputs[MAX_OUTPUTS];
    char *ring[16] = {NULL};
    float weight = strtof(argv[2], NULL);
    rawspec_context ctx = {.dump_callback = on_dump,
                           .user_data = outputs,
                           .Nb_host = (unsigned)strtoul(argv[1], NULL, 10),
                           .h_blkbufs = ring,
                           .incoherently_sum = weight != 0,
                           .Naws = 1,
                           .Aws = &weight};
    need(ctx.Nb_host >= 1 && ctx.Nb_host <= sizeof ring / sizeof ring[0], "make such a ring");
    off_t slot = 0;
    for (int i = 3; i < argc; i++)
        if (strchr(argv[i], ',') != NULL)
            add_product(&ctx, argv[i]);
        else
            record_scan(&ctx, argv[i], &slot);
    rawspec_cleanup(&ctx);
    for (unsigned i = 0; i < ctx.Nb_host; i++)
        free(ring[i]);
    return 0;
}
