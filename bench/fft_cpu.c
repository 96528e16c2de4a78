/* Times the public FFT and a measured FFTW plan on the same host arrays. fft_cpu.py draws the cases and
 * prints the tables.
 *
 *     bench_fft_cpu plan|time THREADS PLANNING_SECONDS WISDOM_FILE KIND single|double SHAPE AXES
 *
 * KIND is fft, rfft or irfft, and SHAPE and AXES are lists such as 64,1000. Both verbs leave FFTW's plan in
 * the file. `plan` prints the seconds that it took, and `time` those of our planning, of our run and of
 * FFTW's. */
#include <fftw3.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "anysize/fft.h"
#include "base/budget.h"
#include "base/clock.h"
#include "base/sizes.h"
#include "support/random.h"

enum { MOST_RANK = 4, LEAST_SAMPLES = 3 };
static const double SAMPLE_SECONDS = 1e-4, TIMING_SECONDS = 0.03, AGREEMENT = 1e-4;

typedef struct {
    asz_fft_options options;
    int64_t shape[MOST_RANK];
    int axes[MOST_RANK];
    fftw_iodim64 transformed[MOST_RANK], repeated[MOST_RANK];
    int64_t input_scalars, output_scalars;
    void *input, *output, *theirs;
    asz_fft_plan *ours;
    asz_fft_call call;
} job;

static void require(bool holds, const char *message) {
    if (holds)
        return;
    (void)fprintf(stderr, "bench_fft_cpu: %s\n", message);
    exit(1);
}

static int read_list(char *text, int64_t *numbers) {
    int count = 0;
    for (char *word = strtok(text, ","); word != NULL && count < MOST_RANK; word = strtok(NULL, ","))
        numbers[count++] = strtoll(word, NULL, 10);
    return count;
}

/* The axes come in rising order. */
static void lay_out(job *work) {
    const asz_fft_options *options = &work->options;
    int64_t from = 1, to = 1;
    int axis = options->axis_count - 1, repeats = options->rank - options->axis_count;
    for (int i = options->rank - 1; i >= 0; i--) {
        const int64_t count = work->shape[i];
        const bool halved = i == work->axes[options->axis_count - 1];
        const bool transformed = axis >= 0 && work->axes[axis] == i;
        *(transformed ? &work->transformed[axis--] : &work->repeated[--repeats]) =
            (fftw_iodim64){count, from, to};
        from *= halved && options->kind == ASZ_IRFFT ? count / 2 + 1 : count;
        to *= halved && options->kind == ASZ_RFFT ? count / 2 + 1 : count;
    }
    work->input_scalars = from * (options->kind == ASZ_RFFT ? 1 : 2);
    work->output_scalars = to * (options->kind == ASZ_IRFFT ? 1 : 2);
}

static void *new_bytes(int64_t bytes) {
    static asz_budget budget = {"host", ASZ_TOO_LARGE};
    asz_memory memory;
    require(asz_host_alloc(&budget, bytes, &memory) == ASZ_OK, asz_error_message());
    return memset(memory.data, 0, (size_t)bytes);
}

#define DEFINE_PLANNER(name, fftw)                                                                           \
    static void *name(const job *work, int threads, double seconds, const char *wisdom) {                    \
        const int rank = work->options.axis_count, repeats = work->options.rank - rank;                      \
        const fftw_iodim64 *dims = work->transformed, *loops = work->repeated;                               \
        void *from = work->input, *to = work->output;                                                        \
        require(fftw##_init_threads(), "FFTW cannot start its threads");                                     \
        fftw##_plan_with_nthreads(threads);                                                                  \
        fftw##_set_timelimit(seconds);                                                                       \
        fftw##_import_wisdom_from_filename(wisdom);                                                          \
        void *plan =                                                                                         \
            work->options.kind == ASZ_RFFT                                                                   \
                ? fftw##_plan_guru64_dft_r2c(rank, dims, repeats, loops, from, to, FFTW_MEASURE)             \
            : work->options.kind == ASZ_IRFFT                                                                \
                ? fftw##_plan_guru64_dft_c2r(rank, dims, repeats, loops, from, to, FFTW_MEASURE)             \
                : fftw##_plan_guru64_dft(rank, dims, repeats, loops, from, to, FFTW_FORWARD, FFTW_MEASURE);  \
        require(plan != NULL && fftw##_export_wisdom_to_filename(wisdom),                                    \
                "FFTW has no plan, or cannot save it");                                                      \
        return plan;                                                                                         \
    }
DEFINE_PLANNER(plan_single, fftwf)
DEFINE_PLANNER(plan_double, fftw)

static void run_theirs(const job *work) {
    if (work->options.double_precision)
        fftw_execute(work->theirs);
    else
        fftwf_execute(work->theirs);
}

static void run_ours(const job *work) {
    if (asz_fft_run(work->ours, work->input, work->output, &work->call) != ASZ_OK)
        require(false, asz_error_message());
}

static double seconds_of(void (*run)(const job *), const job *work, int64_t calls) {
    const double start = asz_clock_seconds();
    for (int64_t i = 0; i < calls; i++)
        run(work);
    return (asz_clock_seconds() - start) / (double)calls;
}

static double least_seconds(void (*run)(const job *), const job *work) {
    double least = seconds_of(run, work, 1);
    const double end = asz_clock_seconds() + TIMING_SECONDS;
    for (int sample = 1; sample < LEAST_SAMPLES || asz_clock_seconds() < end; sample++)
        least = fmin(least, seconds_of(run, work, (int64_t)ceil(SAMPLE_SECONDS / least)));
    return least;
}

static void fill_input(const job *work) {
    uint64_t seed = 1;
    for (int64_t i = 0; i < work->input_scalars; i++)
        if (work->options.double_precision)
            ((double *)work->input)[i] = random_fraction(&seed) - 0.5;
        else
            ((float *)work->input)[i] = (float)(random_fraction(&seed) - 0.5);
}

/* A sum that any wrong element changes, and in `norm` about how large it is. */
static double digest(const job *work, double *norm) {
    uint64_t seed = 2;
    double sum = 0, squares = 0;
    for (int64_t i = 0; i < work->output_scalars; i++) {
        const double value =
            work->options.double_precision ? ((double *)work->output)[i] : ((float *)work->output)[i];
        sum += value * (random_fraction(&seed) - 0.5);
        squares += value * value;
    }
    *norm = sqrt(squares);
    return sum;
}

/* FFTW comes last, since from complex to real it may spoil the input. */
static void time_both(job *work, int threads) {
    const asz_context_options options = {.device = ASZ_DEVICE_CPU, .threads = threads};
    asz_context *context;
    require(asz_context_open(&options, &context) == ASZ_OK, asz_error_message());
    fill_input(work);
    const double start = asz_clock_seconds();
    const asz_status status = asz_fft_open(context, &work->options, &work->ours);
    const double planning = asz_clock_seconds() - start;
    require(status == ASZ_OK, asz_error_message());
    work->call.scratch_bytes = asz_fft_scratch_bytes(work->ours);
    char *scratch = new_bytes(work->call.scratch_bytes + ASZ_SCRATCH_ALIGNMENT);
    work->call.scratch = scratch + -(uintptr_t)scratch % ASZ_SCRATCH_ALIGNMENT;
    const double ours = least_seconds(run_ours, work);
    asz_fft_close(work->ours);
    asz_context_close(context);
    double norm;
    const double our_digest = digest(work, &norm);
    run_theirs(work);
    const double difference = fabs(digest(work, &norm) - our_digest);
    require(difference <= AGREEMENT * norm, "the two results differ");
    printf("%g %g %g\n", planning, ours, least_seconds(run_theirs, work));
}

int main(int argc, char **argv) {
    require(argc == 9, "run bench/run fft_cpu");
    const int threads = (int)strtol(argv[2], NULL, 10);
    const asz_fft_kind kind = strcmp(argv[5], "rfft") == 0    ? ASZ_RFFT
                              : strcmp(argv[5], "irfft") == 0 ? ASZ_IRFFT
                                                              : ASZ_FFT;
    static job work;
    int64_t axes[MOST_RANK] = {0};
    work.options = (asz_fft_options){.rank = read_list(argv[7], work.shape),
                                     .shape = work.shape,
                                     .axis_count = read_list(argv[8], axes),
                                     .axes = work.axes,
                                     .kind = kind,
                                     .norm = kind == ASZ_IRFFT ? ASZ_NORM_FORWARD : ASZ_NORM_BACKWARD,
                                     .double_precision = strcmp(argv[6], "double") == 0};
    require(work.options.axis_count > 0 && work.options.axis_count <= work.options.rank,
            "the axes do not suit the shape");
    for (int i = 0; i < MOST_RANK; i++)
        work.axes[i] = (int)axes[i];
    lay_out(&work);
    const int scalar_bytes = work.options.double_precision ? 8 : 4;
    work.input = new_bytes(work.input_scalars * scalar_bytes);
    work.output = new_bytes(work.output_scalars * scalar_bytes);
    const double start = asz_clock_seconds();
    work.theirs = (work.options.double_precision ? plan_double : plan_single)(&work, threads,
                                                                              strtod(argv[3], NULL), argv[4]);
    if (strcmp(argv[1], "plan") == 0)
        printf("%g\n", asz_clock_seconds() - start);
    else
        time_both(&work, threads);
    return 0;
}
