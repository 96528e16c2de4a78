/* One sweep on the CPU: the engine's plan for its length, and how its lines get into tiles.
 *
 * A real line of even length is transformed as a complex one of half the length, and then mirrored. One of
 * odd length has passes of its own. No two lines ever share a transform, so a NaN stays in its own. */
#ifndef ASZ_FFT_CPU_LINES_H
#define ASZ_FFT_CPU_LINES_H

#include "fft/cpu/patches.h"
#include "fft/cpu/plan.h"
#include "fft/sweeps.h"

enum { ASZ_READING, ASZ_WRITING };
enum { ASZ_MOST_FLATTENED = 64 };

typedef struct {
    asz_port port;   /* without its data and args */
    int64_t count;   /* elements in a line */
    asz_spot axis;   /* to the next of them */
    asz_spot lane;   /* to the next line of the first loop */
    asz_spot turn;   /* and of the second */
    bool contiguous; /* the array is there, and each line is packed */
    bool direct;     /* and there is no step */
} asz_line_side;

typedef struct {
    asz_sweep sweep;
    asz_line_side sides[2];
    asz_tables tables;
    asz_cpu_fft *fft;
    asz_mirror mirror; /* its `half` is 0 if there is none */
    double scale;
    const int32_t *in_order, *place; /* of short lines' points, the mirror's last included */

    int64_t group;  /* lines that are loaded and stored together */
    bool flattened; /* a group runs on through the outer loops, since the first is too short to fill it */
    int64_t pitch;  /* points from one tile of a group to the next */
    int64_t stage_bytes;  /* for each worker */
    int64_t buffer_bytes; /* for the spectrum of a long real line, where the caller's arrays cannot hold it */
    int64_t tile_bytes;   /* for each worker unless the lines are long */
} asz_lines;

/* What the lines of one run share. */
typedef struct {
    const asz_lines *lines;
    asz_port ports[2];
} asz_lines_run;

/* `threads` guides the choice of method. asz_lines_close follows even a failure. */
asz_status asz_lines_open(asz_lines *lines, const asz_cpu_kernels *kernels, int threads, asz_budget *budget);
void asz_lines_close(asz_lines *lines);

static inline bool asz_lines_are_short(const asz_lines *lines) {
    return lines->fft->shape.method == ASZ_CPU_BATCHED;
}

/* Only these can be shared by several workers. */
static inline bool asz_lines_are_long(const asz_lines *lines) {
    return !asz_lines_are_short(lines) && lines->fft->shape.method != ASZ_CPU_PACKED;
}

/* The real part of the transform of the lower bins is half the line, if bin 0 is halved too. */
static inline bool asz_lines_omit_conjugates(const asz_lines *lines) {
    return lines->mirror.to_real && lines->mirror.half == 0 && !lines->fft->real;
}

/* For a crew on one long line at a time. Others have a crew of one. */
int64_t asz_lines_scratch_bytes(const asz_lines *lines, int workers);

/* Where a line starts on each side. Returns how many lines of the first loop are left, this one included. */
int64_t asz_lines_locate(const asz_lines *lines, int64_t line, asz_spot starts[2]);

/* Lines `first` to `end` - 1. */
void asz_run_short_lines(const asz_lines_run *run, int64_t first, int64_t end, char *scratch);
void asz_run_packed_lines(const asz_lines_run *run, int64_t first, int64_t end, char *scratch);
asz_status asz_run_long_lines(const asz_lines_run *run, int64_t first, int64_t end, const asz_cpu_crew *crew);

/* A line on one side of the engine. */
typedef struct {
    asz_port port;
    asz_spot start, stride;
    int64_t count;
    int64_t next_line; /* bytes on */
} asz_line_view;

/* A long line of odd length and the buffer. The first turns the bins of a real line into as many real numbers
 * as it has, and the second the engine's half matrix into the output. */
asz_status asz_fold_input(const asz_lines *lines, const asz_line_view *input, char *buffer,
                          const asz_cpu_crew *crew);
asz_status asz_fold_output(const asz_lines *lines, const asz_line_view *output, char *buffer,
                           const asz_cpu_crew *crew);

#endif
