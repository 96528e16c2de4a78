/* A recording in memory, run through the library and held against the model. */
#ifndef ASZ_TESTS_SPEC_SCENE_H
#define ASZ_TESTS_SPEC_SCENE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "anysize/spec.h"
#include "support/gpu.h"

typedef struct {
    asz_spec_input input;
    asz_spec_request request;
    int64_t blocks;
    uint64_t lost;    /* a bit for each of the first 64 blocks */
    uint64_t flushes; /* likewise: a stream is flushed after these */
    bool pushed;      /* through a stream, rather than read from a source */
    uint64_t seed;
    int constant; /* every byte, if not 0; otherwise they are random */
} scene;

typedef struct {
    asz_status status;
    double error; /* the largest, over the value plus the mean value; infinite for a wrong delivery */
    int64_t rows; /* that the model has, over all products */
    int64_t most_channels; /* in one call of the sink */
    int64_t bytes_read;
} outcome;

outcome scene_run(asz_context *context, const scene *plot);

/* Fails the test unless the run succeeds, has rows, and is within 1e-5. */
outcome scene_check(asz_context *context, const scene *plot);

#endif
