/* The FFT on a GPU beside cuFFT and VkFFT, in GB/s read plus written. Each contestant first plans all its
 * cases on all cores, and then runs them. VkFFT does so in a process of its own, where a crash costs only its
 * column. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/sizes.h"
#include "fft_gpu_report.h"
#include "gpu/cufft.h"
#include "measure.h"

static const char usage[] =
    "usage: bench_fft_gpu [--seed N] [--count N] [--kib N] [--no-vkfft] [--alone] [PART | SHAPE]...\n"
    "  PART     awkward, smooth, primes, convolution or calls; by default all\n"
    "  SHAPE    [fft: | ifft: | rfft: | irfft: | columns: | convolve:]LENGTH[xLENGTH]...[d], d for double\n"
    "  --count  of awkward lengths, by default 60\n"
    "  --kib    in a batch, by default a GiB\n"
    "  --alone  leaves out both peers, and so the check of the results\n";

typedef struct {
    case_list list;
    bool with_cufft, with_vkfft, with_calls;
    case_results *results; /* shared with the children */
    fft_rig rig;
    int first, end; /* the entries that this process makes */
    _Atomic int failures;
} bench;

static const contestant *contestant_of(int entry) {
    static const contestant *const all[] = {[CUFFT] = &plain_cufft,
                                            [OWN_ENGINE] = &own_engine,
                                            [DEFAULT_ENGINE] = &default_engine,
                                            [FIRST_VKFFT] = &plain_vkfft};
    return all[asz_min(entry, FIRST_VKFFT)];
}

static void note_failure(bench *state, int entry, const fft_case *job) {
    (void)fprintf(stderr, "%s at %s: %s\n", contestant_of(entry)->name, job->name, asz_error_message());
    state->failures += entry == OWN_ENGINE || entry == DEFAULT_ENGINE;
}

/* From the last case, since lengths ascend and long ones take longest. */
static asz_status plan_case(void *shared, int64_t item, int worker) {
    (void)worker;
    bench *state = shared;
    const int64_t number = state->list.count - 1 - item;
    for (int i = state->first; i < state->end; i++) {
        const contestant *who = contestant_of(i);
        fft_entry *entry = &state->results[number].entries[i];
        const double start = asz_clock_seconds();
        if (who->plan(who, &state->rig, &state->list.cases[number], entry) != ASZ_OK)
            note_failure(state, i, &state->list.cases[number]);
        entry->planning_seconds = asz_clock_seconds() - start;
    }
    return ASZ_OK;
}

static asz_status allocate(bench *state) {
    int64_t array_bytes = ASZ_KIB, scratch_bytes = 0;
    for (int number = 0; number < state->list.count; number++) {
        const fft_case *job = &state->list.cases[number];
        array_bytes = asz_max(array_bytes, asz_max(job->input_bytes, job->output_bytes));
        for (int i = state->first; i < state->end; i++)
            scratch_bytes = asz_max(scratch_bytes, state->results[number].entries[i].scratch_bytes);
    }
    return rig_allocate(&state->rig, array_bytes, scratch_bytes);
}

/* Only a fault of the device ends it early. */
static asz_status measure_all(bench *state) {
    for (int number = 0; number < state->list.count; number++) {
        for (int i = state->first; i < state->end; i++) {
            const fft_case *job = &state->list.cases[number];
            fft_entry *entry = &state->results[number].entries[i];
            if (entry->plans[0] != NULL && rig_measure(&state->rig, contestant_of(i), job, entry) != ASZ_OK)
                note_failure(state, i, job);
            ASZ_TRY(asz_stream_wait(state->rig.stream));
        }
    }
    return ASZ_OK;
}

static asz_status compete(bench *state, int first, int end) {
    state->first = first;
    state->end = end;
    const double start = asz_clock_seconds();
    asz_pool *pool = asz_context_pool(state->rig.context);
    ASZ_TRY(asz_parallel_for(pool, state->list.count, asz_pool_threads(pool), plan_case, state));
    const double planned = asz_clock_seconds();
    ASZ_TRY(allocate(state));
    ASZ_TRY(measure_all(state));
    printf("%s on %s: %.1f s to plan with %d threads, %.1f s to run\n", contestant_of(end - 1)->name,
           asz_gpu_name(state->rig.gpu), planned - start, asz_pool_threads(pool),
           asz_clock_seconds() - planned);
    return ASZ_OK;
}

static asz_status compete_as_vkfft(bench *state, int entry) {
    ASZ_TRY(rig_open(&state->rig));
    ASZ_TRY(load_vkfft(entry - FIRST_VKFFT));
    return compete(state, entry, entry + 1);
}

/* Must come before this process starts CUDA. */
static void run_vkfft_apart(bench *state, int entry) {
    const pid_t child = fork();
    if (child == 0) {
        if (compete_as_vkfft(state, entry) != ASZ_OK)
            printf("VkFFT %d stopped: %s\n", entry - FIRST_VKFFT, asz_error_message());
        _exit(0);
    }
    int ending = 0;
    if (child < 0 || waitpid(child, &ending, 0) < 0 || ending != 0)
        printf("VkFFT %d crashed, or did not start\n", entry - FIRST_VKFFT);
}

static asz_status run_all(bench *state) {
    state->results = mmap(NULL, MOST_CASES * sizeof *state->results, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (state->results == MAP_FAILED)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the results");
    for (int i = FIRST_VKFFT; i < ENTRIES && state->with_vkfft && state->list.count > 0; i++)
        run_vkfft_apart(state, i);
    ASZ_TRY(rig_open(&state->rig));
    if (BENCH_VKFFTS == 0 && state->with_vkfft)
        printf("VkFFT: skipped, since the build did not find it\n");
    if (state->with_cufft && asz_cufft_load() != ASZ_OK) {
        printf("cuFFT: skipped, since there is %s\n", asz_error_message());
        state->with_cufft = false;
    }
    const asz_status status = compete(state, state->with_cufft ? CUFFT : OWN_ENGINE, FIRST_VKFFT);
    state->failures += report(&state->list, state->results);
    ASZ_TRY(status);
    if (state->with_calls)
        ASZ_TRY(time_small_calls(&state->rig));
    return state->failures == 0
               ? ASZ_OK
               : ASZ_FAIL(ASZ_DEVICE_ERROR, "%d results are wrong or missing", state->failures);
}

static asz_status read_options(int argc, char **argv, bench *state) {
    static const struct option options[] = {
        {"seed", required_argument, NULL, 's'}, {"count", required_argument, NULL, 'c'},
        {"kib", required_argument, NULL, 'k'},  {"no-vkfft", no_argument, NULL, 'v'},
        {"alone", no_argument, NULL, 'a'},      {0}};
    for (int letter; (letter = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        char *end = "";
        const int64_t number = strchr("sck", letter) != NULL ? strtoll(optarg, &end, 0) : 0;
        if (letter == '?' || *end != '\0' || number < 0)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s", usage);
        if (letter == 's')
            state->list.seed = (uint64_t)number;
        if (letter == 'c')
            state->list.drawn = (int)asz_min(number, MOST_CASES);
        if (letter == 'k')
            state->list.batch_bytes = asz_size_mul(number, ASZ_KIB);
        state->with_vkfft = state->with_vkfft && letter != 'v' && letter != 'a';
        state->with_cufft = state->with_cufft && letter != 'a';
    }
    state->with_calls = optind == argc;
    for (case_part part = 0; part < SHAPES && optind == argc; part++)
        ASZ_TRY(cases_add(&state->list, part_names[part]));
    for (int i = optind; i < argc; i++) {
        if (strcmp(argv[i], "calls") == 0)
            state->with_calls = true;
        else
            ASZ_TRY(cases_add(&state->list, argv[i]));
    }
    return ASZ_OK;
}

int main(int argc, char **argv) {
    static bench state;
    state.list.batch_bytes = ASZ_GIB;
    state.list.seed = 1;
    state.list.drawn = 60;
    state.with_cufft = state.with_vkfft = true;
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    const asz_status status = read_options(argc, argv, &state);
    return device_exit_status("bench_fft_gpu", status == ASZ_OK ? run_all(&state) : status);
}
