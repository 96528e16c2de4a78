#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "base/sizes.h"
#include "plain_store.h"
#include "support/random.h"
#include "synthesis/data/store.h"

#include <cmocka.h>

static const int linear[] = {ASZ_XX, ASZ_XY, ASZ_YX, ASZ_YY};
static asz_context *contexts[2]; /* of one thread, and of several */
static int trials = 120;

static int open_contexts(void **state) {
    (void)state;
    for (int i = 0; i < 2; i++)
        if (asz_context_open(&(asz_context_options){ASZ_DEVICE_CPU, .threads = 1 + 3 * i}, &contexts[i]) !=
            ASZ_OK)
            return 1;
    return 0;
}

static int close_contexts(void **state) {
    (void)state;
    asz_context_close(contexts[0]);
    asz_context_close(contexts[1]);
    return 0;
}

typedef struct {
    asz_setting setting;
    asz_observation observation;
    asz_sample_store *store;
    int64_t bytes;
} rig;

/* Its cell leaves the longest of the mocks' baselines off the grid. */
static rig plain_rig(int files) {
    return (rig){.setting = {.context = contexts[1],
                             .images = {"host", ASZ_GIB},
                             .options = {.selection = {mock_paths, files},
                                         .scratch_folder = "./",
                                         .width = 40,
                                         .height = 32,
                                         .cell = 1.7e-4,
                                         .stokes = ASZ_STOKES_I,
                                         .channels_out = 1,
                                         .weighting = {.rank_filter = 3, .rank_window = 4}}},
                 .bytes = ASZ_GIB};
}

static asz_status open_rig(rig *self) {
    const asz_synthesis_options *options = &self->setting.options;
    assert_int_equal(asz_observation_open(self->setting.context, &options->selection, options->channels_out,
                                          &self->observation),
                     ASZ_OK);
    self->setting.end_band = options->channels_out;
    return asz_store_open(&self->setting, &self->observation, self->bytes, &self->store);
}

static void close_rig(rig *self) {
    asz_store_close(self->store);
    asz_observation_close(&self->observation);
    assert_int_equal(self->setting.images.used, 0);
}

static int by_place(const void *a, const void *b) {
    const plain_sample *first = a, *second = b;
    if (first->frequency != second->frequency)
        return first->frequency < second->frequency ? -1 : 1;
    return (first->uvw[0] > second->uvw[0]) - (first->uvw[0] < second->uvw[0]);
}

static void check_sample(const asz_sample_block *block, int64_t at, const plain_sample *wanted) {
    const int64_t row = at / block->channels;
    assert_memory_equal(block->uvw + 3 * row, wanted->uvw, sizeof wanted->uvw);
    if (block->correlations > 1)
        assert_true(block->times[row] == wanted->time &&
                    block->stations[2 * row] != block->stations[2 * row + 1]);
    for (int set = 0; set < block->sets; set++) {
        assert_true(fabs(block->weights[set][at] - wanted->weights[set]) <= 1e-5 * wanted->weights[set]);
        for (int i = 0; i < block->correlations && wanted->weights[set] > 0; i++) {
            const asz_complex64 value = block->values[set][at * block->correlations + i];
            assert_true(cabs(value.re + I * value.im - wanted->values[set + i]) < 1e-6);
        }
    }
}

/* Strikes off the samples that it finds, so that none can serve twice. -1 if one is not wanted. */
static int64_t check_block(const asz_sample_block *block, int band, plain_sample *wanted, int64_t count) {
    int64_t found = 0;
    for (int64_t at = 0; at < block->rows * block->channels; at++) {
        for (int set = 0; set < block->sets && block->mask[at] == 0; set++)
            assert_true(block->weights[set][at] == 0);
        if (block->mask[at] == 0)
            continue;
        const plain_sample key = {
            band, block->frequencies[at % block->channels], {block->uvw[3 * (at / block->channels)]}};
        plain_sample *match = bsearch(&key, wanted, (size_t)count, sizeof key, by_place);
        if (match == NULL || match->band != band)
            return -1;
        check_sample(block, at, match);
        match->band = -1;
        found++;
    }
    return found;
}

static void check_totals(const rig *self, int band, const plain_sample *wanted, int64_t count) {
    const asz_synthesis_options *options = &self->setting.options;
    double longest = 0, sums[4] = {0};
    for (const plain_sample *at = wanted; at < wanted + count; at++)
        for (int plane = 0; plane < 4 && at->band == band; plane++) {
            sums[plane] += at->weights[options->aterm_config != NULL ? 0 : plane];
            longest = fmax(longest, hypot(at->uvw[0], at->uvw[1]) * at->frequency / 299792458);
        }
    assert_true(fabs(asz_store_longest_uv(self->store, band) - longest) <= 1e-12 * longest);
    for (int plane = 0; plane < __builtin_popcount(options->stokes); plane++)
        assert_true(fabs(asz_store_weight(self->store, band, plane) - sums[plane]) <= 1e-6 * sums[plane]);
}

/* Returns the number of blocks that were spilled. */
static int check_store(rig *self) {
    asz_sample_counts counts;
    plain_sample *wanted = plain_store(&self->setting.options, &counts);
    qsort(wanted, (size_t)counts.used, sizeof *wanted, by_place);
    if (open_rig(self) != ASZ_OK)
        fail_msg("%s", asz_error_message());
    const asz_sample_counts counted = asz_store_counts(self->store);
    assert_memory_equal(&counted, &counts, sizeof counts);
    int64_t found = 0;
    int spilled = 0;
    for (int band = 0; band < self->observation.band_count; band++) {
        check_totals(self, band, wanted, counts.used);
        for (int64_t i = 0; i < asz_store_blocks(self->store, band); i++) {
            asz_sample_block block;
            assert_int_equal(asz_store_fetch(self->store, band, i, &block), ASZ_OK);
            found += check_block(&block, band, wanted, counts.used);
            spilled += !block.stays;
        }
    }
    assert_int_equal(found, counts.used);
    free(wanted);
    close_rig(self);
    return spilled;
}

static void draw_feeds(uint64_t *seed, const asz_synthesis_options *options, int codes[4]) {
    static const int feeds[][4] = {{ASZ_XX, ASZ_YY, ASZ_XY, ASZ_YX},
                                   {ASZ_RR, ASZ_LL, ASZ_RL, ASZ_LR},
                                   {ASZ_PLAIN_I, ASZ_PLAIN_Q, ASZ_PLAIN_U, ASZ_PLAIN_V}};
    const bool whole = options->aterm_config != NULL;
    const int *all = feeds[random_between(seed, 0, whole ? 1 : 2)];
    const int count = options->stokes == ASZ_STOKES_I ? 1 << random_between(seed, whole, 2) : 4;
    const int64_t turn = random_between(seed, 0, 3);
    for (int i = 0; i < 4; i++)
        codes[i] = i < count ? all[(i + turn) % count] : 0;
}

/* Windows rise or fall, and may overlap. Those with the same rows never have the same frequencies. */
static void draw_files(uint64_t *seed, const asz_synthesis_options *options) {
    const bool same_rows = random_one_in(seed, 2), same_channels = !same_rows && random_one_in(seed, 2);
    const int64_t steps = random_between(seed, 6, 9);
    for (int file = 0; file < options->selection.path_count; file++) {
        mock_file *mock = mock_reset(file);
        mock->damaged = true;
        mock->file.field_count = options->selection.field_count > 0 ? 3 : (int)random_between(seed, 1, 3);
        mock->first_field = mock->file.field_count == 3 && random_one_in(seed, 2);
        const bool declared = same_rows && random_one_in(seed, 2);
        for (int window = 0; window < 2; window++) {
            const int64_t place = 2 * file + window,
                          order = same_rows ? place * 5 % 6 : random_between(seed, 0, 5);
            int codes[4];
            draw_feeds(seed, options, codes);
            if (same_channels)
                mock_add_window(mock, steps + place, 5, 1000e6, 40e6, codes);
            else
                mock_add_window(mock, steps, random_between(seed, 5, 7), 1e6 * (double)(1000 + 11 * order),
                                random_one_in(seed, 2) ? 30e6 : -30e6, codes);
            mock->tracks[window] = same_rows ? 0 : (uint64_t)place;
            mock->windows[window].row_set = declared;
        }
        asz_vis_window *windows = mock->windows;
        if (declared && random_one_in(seed, 2)) {
            windows[0].channels = windows[1].channels = 5;
            windows[0].following = 1;
            windows[0].correlations = windows[1].correlations;
            memcpy(windows[0].codes, windows[1].codes, sizeof windows->codes);
        }
    }
}

static void draw_options(uint64_t *seed, asz_synthesis_options *options) {
    static const int64_t numbers[] = {1, 2};
    asz_selection *selection = &options->selection;
    selection->fields = selection->windows = numbers;
    selection->field_count = (int)random_between(seed, 0, 2) * random_one_in(seed, 2);
    selection->all_fields = random_one_in(seed, 4);
    selection->window_count = random_one_in(seed, 4);
    selection->channels = random_one_in(seed, 3) ? (asz_index_range){1, 4} : (asz_index_range){0};
    selection->steps = (asz_index_range){random_between(seed, 0, 1), random_one_in(seed, 3) ? 5 : 0};
    selection->least_uv = random_one_in(seed, 4) ? 300 : 0;
    selection->most_uv = random_one_in(seed, 4) ? 1500 : 0;
    selection->least_uvw = random_one_in(seed, 4) ? 80 : 0;
    selection->most_uvw = random_one_in(seed, 4) ? 700 : 0;
    options->stokes = random_one_in(seed, 3) ? ASZ_STOKES_I : (unsigned)random_between(seed, 1, 15);
    options->aterm_config = random_one_in(seed, 5) ? "screens" : NULL;
    options->channels_out = (int)random_between(seed, 1, 3);
    options->width = random_between(seed, 16, 70);
    options->weighting.scheme = (asz_weight_scheme)random_between(seed, ASZ_UNIFORM, ASZ_BRIGGS);
    options->weighting.robustness = 4 * random_fraction(seed) - 2;
    options->weighting.rank_filter = random_one_in(seed, 4) ? -1 : 1 + 2 * random_fraction(seed);
    options->weighting.rank_window = random_one_in(seed, 10) ? 16 : (int)random_between(seed, 2, 7);
    options->weighting.taper = random_one_in(seed, 3) ? 4e-4 : 0;
    options->weighting.joint = random_one_in(seed, 2) ? ASZ_YES : ASZ_NO;
}

static void holds_what_plain_loops_give(void **state) {
    (void)state;
    int spilled = 0;
    for (int trial = 0; trial < trials; trial++) {
        uint64_t seed = (uint64_t)trial;
        rig self = plain_rig((int)random_between(&seed, 1, MOCK_FILES));
        draw_options(&seed, &self.setting.options);
        draw_files(&seed, &self.setting.options);
        self.setting.context = contexts[trial % 2];
        self.bytes = random_length(&seed, 16 * ASZ_KIB, 512 * ASZ_KIB);
        spilled += check_store(&self) > 0;
    }
    assert_in_range(spilled, trials / 10, trials - trials / 10);
}

static void shares_much_work_among_threads(void **state) {
    (void)state;
    mock_add_window(mock_reset(0), 70, MOCK_CHANNELS, 1400e6, -20e6, (int[]){ASZ_RR, 0, 0, 0});
    for (int spill = 0; spill < 2; spill++) {
        rig self = plain_rig(1);
        self.bytes = spill ? ASZ_MIB : ASZ_GIB;
        mocks[0].samples_read = 0;
        assert_int_equal(check_store(&self), 2 * spill);
        assert_int_equal(mocks[0].samples_read, 70 * MOCK_BASELINES * MOCK_CHANNELS);
    }
}

static int64_t count_blocks(int files) {
    rig self = plain_rig(files);
    assert_int_equal(open_rig(&self), ASZ_OK);
    const int64_t blocks = asz_store_blocks(self.store, 0);
    close_rig(&self);
    return blocks;
}

static void joins_windows_with_the_same_rows_or_frequencies(void **state) {
    (void)state;
    for (int file = 0; file < 2; file++) {
        mock_add_window(mock_reset(file), 2, 4, 1e9 + file * 1e8, 1e6, linear);
        mock_add_window(&mocks[file], 2, 3, 1.05e9 + file * 1e8, 1e6, linear);
    }
    assert_int_equal(count_blocks(2), 1);
    mocks[1].tracks[0] = mocks[1].tracks[1] = 1;
    assert_int_equal(count_blocks(2), 2);
    memcpy(mocks[1].frequencies, mocks[0].frequencies, sizeof mocks[0].frequencies);
    assert_int_equal(count_blocks(2), 1);
}

static void check_refusal(rig *self, asz_status status, const char *words) {
    assert_int_equal(open_rig(self), status);
    if (strstr(asz_error_message(), words) == NULL)
        fail_msg("\"%s\" lacks \"%s\"", asz_error_message(), words);
    close_rig(self);
    *self = plain_rig(1);
    mock_add_window(mock_reset(0), 30, 8, 1e9, 1e6, linear);
}

static void names_why_nothing_can_be_imaged(void **state) {
    (void)state;
    rig self = plain_rig(1);
    asz_synthesis_options *options = &self.setting.options;
    mock_add_window(mock_reset(0), 2, 4, 1e9, 1e6, (int[]){ASZ_XY, 0, 0, 0});
    check_refusal(&self, ASZ_BAD_INPUT, "Stokes I cannot be formed from 0.mock, which has only XY");
    mocks[0].windows[0].correlations = 1;
    options->aterm_config = "screens";
    check_refusal(&self, ASZ_BAD_INPUT, "A-terms need XX and YY");
    mocks[0].weight = -1;
    check_refusal(&self, ASZ_BAD_INPUT, "all 7200 selected samples are flagged");
    mocks[0].weight = NAN;
    check_refusal(&self, ASZ_BAD_INPUT, "7200 are not finite");
    mocks[0].metres = 1e12;
    check_refusal(&self, ASZ_BAD_INPUT, "7200 lie off the uv grid");
    mocks[0].windows[0].rows = 1;
    check_refusal(&self, ASZ_BAD_INPUT, "autocorrelations");
    options->selection.least_uv = 1e6;
    check_refusal(&self, ASZ_BAD_INPUT, "uv range");
    options->selection.least_uv = 1000;
    options->weighting.taper = 1;
    check_refusal(&self, ASZ_BAD_INPUT, "taper");
}

static void names_the_folder_that_cannot_take_the_samples(void **state) {
    (void)state;
    rig self = plain_rig(1);
    mock_add_window(mock_reset(0), 30, 8, 1e9, 1e6, linear);
    self.bytes = 32 * ASZ_KIB;
    self.setting.options.scratch_folder = "no such folder";
    check_refusal(&self, ASZ_IO_ERROR, "no such folder: No such file");
    self.bytes = 100;
    check_refusal(&self, ASZ_NO_MEMORY, "budget");

    /* A limit on a file's size stands in for a full disk. */
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &before), 0);
    (void)signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 * ASZ_KIB, before.rlim_max}), 0);
    self.bytes = 32 * ASZ_KIB;
    check_refusal(&self, ASZ_IO_ERROR, "cannot be kept in ./: File too large");
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &before), 0);
}

int main(int argc, char **argv) {
    if (argc > 1)
        trials = (int)strtol(argv[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(holds_what_plain_loops_give),
        cmocka_unit_test(shares_much_work_among_threads),
        cmocka_unit_test(joins_windows_with_the_same_rows_or_frequencies),
        cmocka_unit_test(names_why_nothing_can_be_imaged),
        cmocka_unit_test(names_the_folder_that_cannot_take_the_samples),
    };
    return cmocka_run_group_tests(tests, open_contexts, close_contexts);
}
