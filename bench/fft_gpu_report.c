#include "fft_gpu_report.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/sizes.h"
#include "fft/fft.h"

typedef struct {
    int count;
    double logarithms, least;
    const char *least_at;
} ratios;

typedef struct {
    ratios to_cufft, to_better;
    double most_scratch; /* as a share of cuFFT's, where that has any */
    int scratch_alone;   /* cases in which it has none, and we do */
} summary;

/* Relative, in the sum of squares; NaN without both results. */
static double difference(const fft_case *job, const fft_entry *entry, const fft_entry *cufft) {
    double error = 0, size = 0;
    for (int64_t i = 0; i < (int64_t)sizeof entry->sample / job->real_bytes; i++) {
        const double got = job->double_precision ? entry->sample.doubles[i] : entry->sample.singles[i];
        const double wanted = job->double_precision ? cufft->sample.doubles[i] : cufft->sample.singles[i];
        error += (got - wanted) * (got - wanted);
        size += wanted * wanted;
    }
    return entry->speed > 0 && cufft->speed > 0 ? sqrt(error / size) : NAN;
}

static bool is_wrong(const fft_case *job, const fft_entry *entry, const fft_entry *cufft) {
    return entry->speed > 0 && cufft->speed > 0 &&
           !(difference(job, entry, cufft) < (job->double_precision ? 1e-12 : 2e-5));
}

static void print_figure(double value, int decimals) {
    if (value > 0 && isfinite(value))
        printf(" %.*f |", decimals, value);
    else
        printf(" - |");
}

/* Returns the speed if it counts, and otherwise 0. */
static double print_speed(const fft_case *job, const fft_entry *entries, int who) {
    if (is_wrong(job, &entries[who], &entries[CUFFT])) {
        printf(" %.0f WRONG by %.0e |", entries[who].speed, difference(job, &entries[who], &entries[CUFFT]));
        return 0;
    }
    print_figure(entries[who].speed, 0);
    return entries[who].speed;
}

static void note_ratio(ratios *all, const fft_case *job, double ratio) {
    print_figure(ratio, 2);
    if (!(ratio > 0 && isfinite(ratio)))
        return;
    if (all->count++ == 0 || ratio < all->least) {
        all->least = ratio;
        all->least_at = job->name;
    }
    all->logarithms += log(ratio);
}

static void print_heading(case_part part) {
    printf("\nPart %s\n\n| Case | Largest prime | anysize | Engine | Own engine | cuFFT |", part_names[part]);
    for (int i = FIRST_VKFFT; i < ENTRIES; i++)
        printf(" VkFFT %d |", i - FIRST_VKFFT);
    printf(" To cuFFT | To the better | Scratch, MiB | cuFFT's | Planning, s | Difference |\n|");
    for (int i = 0; i < 12 + BENCH_VKFFTS; i++)
        printf("---|");
    printf("\n");
}

static void print_case(const fft_case *job, const fft_entry *entries, summary *sums) {
    const fft_entry *ours = &entries[DEFAULT_ENGINE], *cufft = &entries[CUFFT];
    printf("| %s | %" PRId64 " |", job->name, asz_largest_prime_factor(job->points));
    const double speed = print_speed(job, entries, DEFAULT_ENGINE);
    printf(" %s |", ours->took_cufft ? "cuFFT" : "own");
    (void)print_speed(job, entries, OWN_ENGINE);
    print_figure(cufft->speed, 0);
    double better = cufft->speed;
    for (int i = FIRST_VKFFT; i < ENTRIES; i++)
        better = fmax(better, print_speed(job, entries, i));
    note_ratio(&sums->to_cufft, job, speed / cufft->speed);
    note_ratio(&sums->to_better, job, speed / better);
    printf(" %" PRId64 " | %" PRId64 " | %.2f | %.0e |\n", asz_ceil_div(ours->scratch_bytes, ASZ_MIB),
           asz_ceil_div(cufft->scratch_bytes, ASZ_MIB),
           ours->planning_seconds + entries[OWN_ENGINE].planning_seconds, difference(job, ours, cufft));
    if (cufft->scratch_bytes > 0)
        sums->most_scratch =
            fmax(sums->most_scratch, (double)ours->scratch_bytes / (double)cufft->scratch_bytes);
    else if (cufft->speed > 0 && ours->scratch_bytes > 0)
        sums->scratch_alone++;
}

static void print_ratios(const char *peer, const ratios *all) {
    printf(" to %s, geometric mean %.2f and least %.2f (%s);", peer, exp(all->logarithms / all->count),
           all->least, all->least_at);
}

static void print_summary(const char *precision, const summary *sums) {
    if (sums->to_cufft.count == 0)
        return;
    printf("\n%s precision, %d cases:", precision, sums->to_cufft.count);
    print_ratios("cuFFT", &sums->to_cufft);
    print_ratios("the better", &sums->to_better);
    printf(" scratch at most %.2f of cuFFT's, and in %d cases where it has none\n", sums->most_scratch,
           sums->scratch_alone);
}

int report(const case_list *list, const case_results *results) {
    int wrong = 0;
    for (int first = 0, i = 0; first < list->count; first = i) {
        summary sums[2] = {0};
        print_heading(list->cases[first].part);
        for (; i < list->count && list->cases[i].part == list->cases[first].part; i++) {
            const fft_case *job = &list->cases[i];
            const fft_entry *entries = results[i].entries;
            print_case(job, entries, &sums[job->double_precision]);
            wrong += is_wrong(job, &entries[OWN_ENGINE], &entries[CUFFT]) +
                     is_wrong(job, &entries[DEFAULT_ENGINE], &entries[CUFFT]);
        }
        print_summary("Single", &sums[0]);
        print_summary("Double", &sums[1]);
    }
    return wrong;
}
