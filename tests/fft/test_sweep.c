/* Every length in a range, and random shapes with random strides, against the reference. Each may have three
 * times the error of a yardstick: the same kind of transform, on the same engine, along one axis whose length
 * is the power of two nearest to its number of points. Lengths of 1, 2 and 4 round next to nothing, so no
 * yardstick is shorter than 8. */
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/machine.h"
#include "base/sizes.h"
#include "fft/trial.h"
#include "fft/workers.h"

static const char usage[] =
    "usage: test_fft_sweep [--engine gpu|cufft|fastest|cpu] [--from 1] [--to 2000] [--stride 1]\n"
    "                      [--kinds fft,ifft,rfft,irfft,hfft,ihfft] [--precision single,double]\n"
    "                      [--shapes 300] [--seed 1] [--elements 262144] [--processes CORES] [--seconds "
    "LIMIT]\n"
    "The lengths take fft unless --kinds is given. The shapes take all kinds, and at most --elements;\n"
    "cuFFT declines many of them.\n";

/* With ENOUGH elements an error varies by about 1 % from one input to another. */
enum { MOST_RATIO = 3, SHORTEST_YARDSTICK = 8, ENOUGH = 8192, MOST_REPEATS = 64, WORST_SHOWN = 5 };

static struct {
    int64_t from, to, stride, shapes, seed, elements, processes, seconds;
    const char *engine, *kinds, *precisions;
} asked = {1, 2000, 1, 300, 1, 1 << 18, 0, INT32_MAX, "gpu", "fft", "single,double"};

typedef enum { YARDSTICK, LENGTH, SHAPE } item_role;

typedef struct {
    item_role role;
    int64_t number; /* a length, or a shape's seed */
    asz_fft_kind kind;
    bool double_precision;
    int64_t yardstick;
    double ratio;
} item;

static item *items;
static int64_t item_count;
static asz_fft_engine engine;

static void case_of(const item *what, fft_case *drawn) {
    if (what->role == SHAPE)
        fft_random_case(drawn, (uint64_t)what->number, asked.elements);
    else
        *drawn = (fft_case){{2, drawn->shape, 1, .kind = what->kind},
                            .shape = {(ENOUGH / asz_max(what->number, 1)) | 1, what->number}};
    drawn->options.double_precision = what->double_precision;
    drawn->options.engine = engine;
    drawn->options.on_device = engine != ASZ_ENGINE_CPU;
}

static int64_t append(item added) {
    items = reallocarray(items, (size_t)item_count + 1, sizeof *items);
    if (items == NULL)
        abort();
    items[item_count] = added;
    return item_count++;
}

static void append_with_yardstick(item added) {
    fft_case drawn;
    case_of(&added, &drawn);
    const int64_t points = asz_max(fft_points_of(&drawn.options), SHORTEST_YARDSTICK);
    const item yardstick = {YARDSTICK, INT64_C(1) << lround(log2((double)points)), drawn.options.kind,
                            added.double_precision};
    added.yardstick = -1;
    for (int64_t i = 0; i < item_count; i++)
        if (items[i].role == YARDSTICK && items[i].number == yardstick.number &&
            items[i].kind == yardstick.kind && items[i].double_precision == yardstick.double_precision)
            added.yardstick = i;
    if (added.yardstick < 0)
        added.yardstick = append(yardstick);
    append(added);
}

static bool lists(const char *list, const char *word) {
    char padded[128], wanted[32];
    (void)snprintf(padded, sizeof padded, ",%s,", list);
    (void)snprintf(wanted, sizeof wanted, ",%s,", word);
    return strstr(padded, wanted) != NULL;
}

static void append_in_each_precision(item added) {
    if (lists(asked.precisions, "single"))
        append_with_yardstick(added);
    added.double_precision = true;
    if (lists(asked.precisions, "double"))
        append_with_yardstick(added);
}

static void list_items(void) {
    for (int64_t i = 0; i < asked.shapes; i++)
        append_in_each_precision((item){SHAPE, asked.seed + i});
    for (int64_t length = asked.from; length <= asked.to; length += asked.stride)
        for (asz_fft_kind kind = ASZ_FFT; kind <= ASZ_IHFFT; kind++)
            if (lists(asked.kinds, fft_kind_name(kind)))
                append_in_each_precision((item){LENGTH, length, kind});
}

/* A small shape runs on several inputs. */
static asz_status measure(asz_context *context, int64_t job, double *rms) {
    fft_case drawn;
    case_of(&items[job], &drawn);
    const fft_layout output = fft_layout_of(&drawn.options, FFT_OUTPUT);
    const int64_t repeats = asz_clamp(ENOUGH / (output.count * output.reals), 1, MOST_REPEATS);
    asz_status status = ASZ_OK;
    for (int64_t i = 0; i < repeats && status == ASZ_OK; i++) {
        double error = 0;
        status = fft_measure(context, &drawn.options, (uint64_t)(items[job].number + i), drawn.shift, &error);
        *rms = hypot(*rms, error / sqrt((double)repeats));
    }
    return status;
}

static void show(const char *verdict, const item *what, const fft_job *job) {
    fft_case drawn;
    case_of(what, &drawn);
    printf("%s %s", verdict, fft_describe(&drawn.options).text);
    if (what->role == SHAPE)
        printf(" (seed %" PRId64 ")", what->number);
    if (job->state == FFT_DONE)
        printf(": error %.3g, ratio %.2f\n", job->result, what->ratio);
    else
        printf(": %s\n", job->state == FFT_FAILED ? job->message : "crashed");
}

/* The tolerance keeps a poor yardstick from excusing the rest. */
static bool passes(const item *what, const fft_job *job) {
    fft_case drawn;
    case_of(what, &drawn);
    return job->state == FFT_DONE && what->ratio <= MOST_RATIO &&
           job->result <= fft_tolerance(&drawn.options);
}

static void show_worst(const fft_job *jobs, item_role role, bool double_precision) {
    for (int shown = 0; shown < WORST_SHOWN; shown++) {
        item *worst = &(item){0};
        for (int64_t i = 0; i < item_count; i++)
            if (items[i].role == role && items[i].double_precision == double_precision &&
                items[i].ratio > worst->ratio)
                worst = &items[i];
        if (worst->ratio > 0)
            show("worst", worst, &jobs[worst - items]);
        worst->ratio = 0;
    }
}

static bool report(const fft_job *jobs) {
    int64_t passed = 0, failed = 0, not_run = 0;
    for (int64_t i = 0; i < item_count; i++) {
        item *what = &items[i];
        if (jobs[i].state == FFT_NOT_RUN) {
            if (what->role != YARDSTICK && not_run++ == 0)
                printf("OUT OF TIME at %s %" PRId64 "\n", what->role == SHAPE ? "seed" : "length",
                       what->number);
            continue;
        }
        if (jobs[i].state == FFT_DONE && what->role != YARDSTICK)
            what->ratio = jobs[i].result / jobs[what->yardstick].result;
        if (!passes(what, &jobs[i])) {
            show("FAILED", what, &jobs[i]);
            failed++;
        } else {
            passed += what->role != YARDSTICK;
        }
    }
    for (item_role role = LENGTH; role <= SHAPE; role++) {
        show_worst(jobs, role, false);
        show_worst(jobs, role, true);
    }
    printf("%" PRId64 " passed, %" PRId64 " failed, %" PRId64 " not run\n", passed, failed, not_run);
    return passed > 0 && failed == 0 && not_run == 0;
}

static bool read_arguments(int count, char **arguments) {
    static const struct option names[] = {{"from", 1},   {"to", 1},       {"stride", 1},    {"shapes", 1},
                                          {"seed", 1},   {"elements", 1}, {"processes", 1}, {"seconds", 1},
                                          {"engine", 1}, {"kinds", 1},    {"precision", 1}, {0}};
    static const char *const engines[] = {"fastest", "cpu", "gpu", "cufft"};
    int64_t *numbers[] = {&asked.from, &asked.to,       &asked.stride,    &asked.shapes,
                          &asked.seed, &asked.elements, &asked.processes, &asked.seconds};
    const char **words[] = {&asked.engine, &asked.kinds, &asked.precisions};
    asked.processes = asz_usable_cores();
    for (int which = 0, found = 0; (found = getopt_long(count, arguments, "", names, &which)) != -1;) {
        if (found != 0)
            return false;
        if (which < ASZ_COUNT_OF(numbers))
            *numbers[which] = strtoll(optarg, NULL, 10);
        else
            *words[which - ASZ_COUNT_OF(numbers)] = optarg;
    }
    while (engine <= ASZ_ENGINE_CUFFT && strcmp(asked.engine, engines[engine]) != 0)
        engine++;
    return optind == count && engine <= ASZ_ENGINE_CUFFT && asked.from > 0 && asked.stride > 0 &&
           asked.elements > 0 && asked.processes > 0;
}

int main(int count, char **arguments) {
    if (!read_arguments(count, arguments)) {
        (void)fputs(usage, stderr);
        return 2;
    }
    list_items();
    const fft_work work = {item_count, (int)asked.processes, asked.seconds,
                           engine == ASZ_ENGINE_CPU ? ASZ_DEVICE_CPU : ASZ_DEVICE_GPU, measure};
    const fft_job *jobs = NULL;
    const bool ended_well = fft_work_through(&work, &jobs);
    if (!ended_well)
        (void)puts("FAILED: a process ended badly outside any case");
    return report(jobs) && ended_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
