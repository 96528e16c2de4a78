#include "fft_gpu_cases.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "fft/fft.h"
#include "support/random.h"

enum { SHORTEST = 17, LONGEST = 1 << 22, DRAWN_PRIMES = 8 };

const char *const part_names[PARTS] = {"awkward", "smooth", "primes", "convolution", "shapes"};

static const char *const kind_names[KINDS] = {"fft", "ifft", "rfft", "irfft", "columns", "convolve"};

static const char smooth[] =
    "8 60 256 1000 4096 8192 16384 19683 32768 65536 100000 1048576 16777216 "
    "16d 343d 4096d 8192d 16384d 1048576d "
    "ifft:32 ifft:1024 ifft:16384 ifft:1048576 ifft:2048d ifft:100000d "
    "rfft:16 rfft:1000 rfft:2187 rfft:8192 rfft:32768 rfft:65536 rfft:1048576 rfft:1024d rfft:262144d "
    "irfft:16 irfft:1000 irfft:8192 irfft:32768 irfft:1048576 irfft:1024d irfft:262144d "
    "columns:64 columns:1024 columns:8192 columns:1000d "
    "32x32 512x512 1080x1920 8192x8192 1024x1024d ifft:2048x2048 rfft:4096x4096 irfft:1080x1920 "
    "irfft:512x512d "
    "32x32x32 512x512x512 200x200x200d ifft:256x256x256 rfft:256x256x256 irfft:360x360x360 rfft:128x128x128d";

static const char convolution[] =
    "convolve:256 convolve:1000 convolve:4096 convolve:16384 convolve:1048576 convolve:1024d "
    "convolve:2621 convolve:5240 convolve:5242 convolve:65537";

static bool read_shape(const char *text, fft_case *job) {
    for (case_kind kind = 0; kind < KINDS; kind++) {
        const size_t length = strlen(kind_names[kind]);
        if (strncmp(text, kind_names[kind], length) == 0 && text[length] == ':') {
            job->kind = kind;
            text += length + 1;
            break;
        }
    }
    char *end = NULL;
    do {
        const int64_t length = strtoll(text, &end, 10);
        if (length < 2 || job->rank == MOST_AXES)
            return false;
        job->lengths[job->rank++] = length;
        job->points = asz_size_mul(job->points, length);
        text = end + 1;
    } while (*end == 'x');
    job->double_precision = *end == 'd';
    return end[job->double_precision] == '\0' && job->points < INT64_C(1) << 40 &&
           (job->kind != COLUMNS || job->rank == 1);
}

/* The batch is measured on the real side, where there is one. */
static void fill_batch(fft_case *job, int64_t batch_bytes) {
    const bool is_real = job->kind == FROM_REAL || job->kind == TO_REAL;
    const int64_t last = job->lengths[job->rank - 1];
    job->real_bytes = job->double_precision ? 8 : 4;
    const int64_t whole = job->points * job->real_bytes * (is_real ? 1 : 2);
    const int64_t half = job->points / last * (last / 2 + 1) * 2 * job->real_bytes;
    job->batch = asz_max(batch_bytes / whole, 1);
    job->input_bytes = job->batch * (job->kind == TO_REAL ? half : whole);
    job->output_bytes = job->batch * (job->kind == FROM_REAL ? half : whole);
}

static asz_status add_shape(case_list *list, case_part part, const char *text, size_t length) {
    fft_case job = {.part = part, .points = 1};
    (void)snprintf(job.name, sizeof job.name, "%.*s", (int)length, text);
    if (length >= sizeof job.name || !read_shape(job.name, &job))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "'%s' is neither a part nor a shape such as 5242, rfft:512x512 or ifft:1000d", text);
    if (list->count == MOST_CASES)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "there are more than %d cases", MOST_CASES);
    fill_batch(&job, list->batch_bytes);
    list->cases[list->count++] = job;
    return ASZ_OK;
}

static asz_status add_shapes(case_list *list, case_part part, const char *text) {
    while (*text != '\0') {
        const size_t length = strcspn(text, " ");
        ASZ_TRY(add_shape(list, part, text, length));
        text += length + (text[length] == ' ');
    }
    return ASZ_OK;
}

static bool is_awkward(int64_t length) {
    return asz_largest_prime_factor(length) > 13;
}

static bool is_prime(int64_t length) {
    return asz_largest_prime_factor(length) == length;
}

static int by_value(const void *a, const void *b) {
    return (int)(*(const int64_t *)a - *(const int64_t *)b);
}

/* Moving down to a length that suits keeps the octaves equally likely, as drawing again would not. */
static void draw(uint64_t seed, bool (*suits)(int64_t), int count, int64_t *lengths) {
    for (int i = 0; i < count; i++)
        for (lengths[i] = random_length(&seed, SHORTEST, LONGEST); !suits(lengths[i]);)
            lengths[i]--;
    qsort(lengths, (size_t)count, sizeof *lengths, by_value);
}

static asz_status add_lengths(case_list *list, case_part part, case_kind kind, const char *precision,
                              const int64_t *lengths, int count) {
    for (int i = 0; i < count; i++) {
        char text[CASE_NAME_BYTES];
        (void)snprintf(text, sizeof text, "%s%s%" PRId64 "%s", kind == FORWARD ? "" : kind_names[kind],
                       kind == FORWARD ? "" : ":", lengths[i], precision);
        ASZ_TRY(add_shapes(list, part, text));
    }
    return ASZ_OK;
}

static asz_status add_awkward(case_list *list) {
    int64_t lengths[MOST_CASES];
    const int count = (int)asz_clamp(list->drawn, 0, MOST_CASES);
    draw(list->seed, is_awkward, count, lengths);
    ASZ_TRY(add_lengths(list, AWKWARD, FORWARD, "", lengths, count));
    return add_lengths(list, AWKWARD, FORWARD, "d", lengths, count);
}

static asz_status add_primes(case_list *list) {
    int64_t lengths[DRAWN_PRIMES];
    draw(~list->seed, is_prime, DRAWN_PRIMES, lengths);
    ASZ_TRY(add_shapes(list, PRIMES, "5999x5999 5999x5999d"));
    ASZ_TRY(add_lengths(list, PRIMES, FROM_REAL, "", lengths, DRAWN_PRIMES));
    return add_lengths(list, PRIMES, TO_REAL, "", lengths, DRAWN_PRIMES);
}

asz_status cases_add(case_list *list, const char *word) {
    if (strcmp(word, part_names[AWKWARD]) == 0)
        return add_awkward(list);
    if (strcmp(word, part_names[SMOOTH]) == 0)
        return add_shapes(list, SMOOTH, smooth);
    if (strcmp(word, part_names[PRIMES]) == 0)
        return add_primes(list);
    if (strcmp(word, part_names[CONVOLUTION]) == 0)
        return add_shapes(list, CONVOLUTION, convolution);
    return add_shapes(list, SHAPES, word);
}
