/* The SIGPROC reader and the overview, against values that are known and loops that are plain. */
#include <string.h>

#include "anysize/filterbank.h"
#include "base/sizes.h"
#include "support/random.h"
#include "support/scratch.h"

typedef struct {
    int64_t rows, planes, channels;
    int bits;
    bool is_signed;
    float *values; /* [row][plane][channel] */
} sample;

static void put_key(FILE *file, const char *key, const void *value, size_t bytes) {
    const int32_t length = (int32_t)strlen(key);
    assert_true(fwrite(&length, 4, 1, file) == 1 && fputs(key, file) >= 0 &&
                fwrite(value, 1, bytes, file) == bytes);
}

static float random_float(uint64_t *seed, bool with_gaps) {
    static const float gaps[] = {NAN, INFINITY, -INFINITY};
    if (with_gaps && random_between(seed, 0, 3) == 0)
        return gaps[random_between(seed, 0, 2)];
    return (float)random_between(seed, -300, 1000); /* whole, so that sums are exact in any order */
}

/* Packs bit by bit, from the lowest of each byte. */
static asz_filterbank_file *make(sample *self, bool with_gaps, uint64_t *seed) {
    const int64_t count = self->rows * self->planes * self->channels;
    const size_t bytes = (size_t)asz_ceil_div(count * self->bits, 8);
    uint8_t *packed = test_calloc(bytes, 1);
    self->values = test_malloc((size_t)count * sizeof(float));
    for (int64_t i = 0; i < count && self->bits == 32; i++)
        self->values[i] = random_float(seed, with_gaps);
    if (self->bits == 32)
        memcpy(packed, self->values, bytes);
    for (int64_t i = 0; i < count && self->bits < 32; i++) {
        const int64_t levels = INT64_C(1) << self->bits, code = random_between(seed, 0, levels - 1);
        self->values[i] = (float)(self->is_signed && code >= levels / 2 ? code - levels : code);
        for (int64_t bit = 0, at = i * self->bits; bit < self->bits; bit++, at++)
            packed[at / 8] |= (uint8_t)((code >> bit & 1) << at % 8);
    }
    (void)remove("sample");
    FILE *file = fopen("sample", "wb");
    assert_non_null(file);
    put_key(file, "HEADER_START", "", 0);
    put_key(file, "nchans", &(int32_t){(int32_t)self->channels}, 4);
    put_key(file, "nifs", &(int32_t){(int32_t)self->planes}, 4);
    put_key(file, "nbits", &self->bits, 4);
    put_key(file, "signed", &(int8_t){self->is_signed ? -1 : 1}, 1);
    put_key(file, "HEADER_END", packed, bytes);
    assert_int_equal(fclose(file), 0);
    test_free(packed);
    asz_filterbank_file *opened = NULL;
    assert_int_equal(asz_filterbank_open("sample", NULL, &opened), ASZ_OK);
    return opened;
}

static sample random_shape(uint64_t *seed, int64_t most_values) {
    sample self = {.planes = random_between(seed, 1, 3), .is_signed = random_between(seed, 0, 1)};
    self.channels = random_length(seed, 1, most_values / self.planes);
    self.rows = random_length(seed, 1, most_values / self.planes / self.channels);
    return self;
}

static asz_filterbank_box random_box(const sample *self, uint64_t *seed) {
    asz_filterbank_box box = {0, self->rows, (int)random_between(seed, 0, self->planes - 1), 0,
                              self->channels};
    if (random_between(seed, 0, 1)) {
        box.first_row = random_between(seed, 0, self->rows - 1);
        box.row_count = random_between(seed, 1, self->rows - box.first_row);
    }
    if (random_between(seed, 0, 1)) {
        box.first_channel = random_between(seed, 0, self->channels - 1);
        box.channel_count = random_between(seed, 1, self->channels - box.first_channel);
    }
    return box;
}

static const float *row_of(const sample *self, const asz_filterbank_box *box, int64_t row) {
    return self->values + ((box->first_row + row) * self->planes + box->plane) * self->channels +
           box->first_channel;
}

static void reads_any_box_at_every_depth(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int trial = 0; trial < 90; trial++) {
        const int bits = 1 << trial % 6;
        sample self = random_shape(&seed, trial < 30 ? 1500000 / bits : 3000);
        self.bits = bits;
        asz_filterbank_file *file = make(&self, false, &seed);
        const int64_t row_bits = self.planes * self.channels * bits;
        assert_int_equal(asz_filterbank_file_info(file)->rows,
                         asz_round_up(self.rows * row_bits, 8) / row_bits);
        for (int i = 0; i < 4; i++) {
            const asz_filterbank_box box = random_box(&self, &seed);
            const size_t row_bytes = (size_t)box.channel_count * sizeof(float);
            float *found = test_malloc((size_t)box.row_count * row_bytes);
            assert_int_equal(asz_filterbank_read(file, &box, found), ASZ_OK);
            for (int64_t row = 0; row < box.row_count; row++)
                assert_memory_equal(found + row * box.channel_count, row_of(&self, &box, row), row_bytes);
            test_free(found);
        }
        asz_filterbank_close(file);
        test_free(self.values);
    }
}

static float mean_of(const sample *self, const asz_filterbank_box *box, int64_t channel) {
    double sum = 0, count = 0;
    for (int64_t row = 0; row < box->row_count; row++)
        if (isfinite(row_of(self, box, row)[channel])) {
            sum += row_of(self, box, row)[channel];
            count++;
        }
    return count > 0 ? (float)(sum / count) : NAN;
}

static asz_overview_column plain_column(const sample *self, const asz_filterbank_box *box,
                                        int64_t dc_period) {
    asz_overview_column column = {{NAN, NAN}, 0, -1, -1};
    double count = 0;
    for (int64_t i = 0, channel = box->first_channel; i < box->channel_count; i++, channel++) {
        const float mean = mean_of(self, box, i);
        if (isnan(mean) || (dc_period > 0 && channel % dc_period == dc_period / 2))
            continue;
        column.lowest_channel = mean >= column.range.lowest ? column.lowest_channel : channel;
        column.highest_channel = mean <= column.range.highest ? column.highest_channel : channel;
        column.range =
            (asz_overview_cell){fminf(column.range.lowest, mean), fmaxf(column.range.highest, mean)};
        column.mean += mean;
        count++;
    }
    column.mean = count > 0 ? column.mean / count : NAN;
    return column;
}

static void assert_close(double found, double expected) {
    if (!(fabs(found - expected) < 1e-4) && !(isnan(found) && isnan(expected)))
        fail_msg("found %.9g, not %.9g", found, expected);
}

static void check_column(const sample *self, const asz_overview_request *request,
                         const asz_overview *overview, int column) {
    asz_filterbank_box part = request->box;
    const int64_t before = column * overview->column_channels;
    part.first_channel += before;
    part.channel_count =
        column + 1 < overview->columns ? overview->column_channels : part.channel_count - before;
    const asz_overview_column whole = plain_column(self, &part, request->dc_period);
    const asz_overview_column *found = &overview->spectrum[column];
    assert_close(found->range.lowest, whole.range.lowest);
    assert_close(found->range.highest, whole.range.highest);
    assert_close(found->mean, whole.mean);
    assert_int_equal(found->lowest_channel, whole.lowest_channel);
    assert_int_equal(found->highest_channel, whole.highest_channel);
    for (int line = 0; line < overview->lines; line++, part.first_row += overview->line_rows) {
        part.row_count = line + 1 < overview->lines ? overview->line_rows
                                                    : request->box.row_count - line * overview->line_rows;
        const asz_overview_cell expected = plain_column(self, &part, request->dc_period).range;
        assert_close(overview->cells[line * overview->columns + column].lowest, expected.lowest);
        assert_close(overview->cells[line * overview->columns + column].highest, expected.highest);
    }
}

static asz_context *open_context(int threads, int64_t memory) {
    asz_context *context = NULL;
    const asz_context_options options = {.device = ASZ_DEVICE_CPU, .threads = threads, .memory = memory};
    assert_int_equal(asz_context_open(&options, &context), ASZ_OK);
    return context;
}

/* Small budgets make many tiles, bands and stretches of a small file. */
static void overview_is_the_same_for_any_budget_and_threads(void **state) {
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 120; trial++) {
        sample self = random_shape(&seed, trial % 4 == 0 ? 2000 : 300000);
        self.bits = 32;
        asz_filterbank_file *file = make(&self, trial % 3 == 0, &seed);
        asz_context *context = open_context(1 + trial % 5, random_length(&seed, 64 << 10, 2 << 20));
        const asz_overview_request request = {random_box(&self, &seed), (int)random_length(&seed, 1, 30),
                                              (int)random_length(&seed, 1, 40),
                                              trial % 2 * random_length(&seed, 1, 5000)};
        asz_overview overview;
        assert_int_equal(asz_filterbank_overview(context, file, &request, NULL, &overview), ASZ_OK);
        assert_in_range(overview.lines, asz_min(request.most_lines / 2, request.box.row_count),
                        request.most_lines);
        assert_in_range(overview.columns, asz_min(request.most_columns / 2, request.box.channel_count),
                        request.most_columns);
        for (int column = 0; column < overview.columns; column++)
            check_column(&self, &request, &overview, column);
        asz_overview_free(&overview);
        asz_context_close(context);
        asz_filterbank_close(file);
        test_free(self.values);
    }
}

static void interrupt_midway(void *user, int64_t done, int64_t total) {
    assert_int_equal(total, 4 * 50 * 4000);
    if (done > total / 2)
        asz_context_interrupt(user);
}

static void failures_name_their_cause(void **state) {
    (void)state;
    sample self = {.rows = 50, .planes = 2, .channels = 4000, .bits = 32};
    asz_filterbank_file *file = make(&self, false, &(uint64_t){3});
    const asz_filterbank_box outside[] = {{0, 51, 0, 0, 1}, {-1, 1, 0, 0, 1},        {0, 1, 2, 0, 1},
                                          {0, 1, 0, 0, 0},  {0, 1, 0, 1, INT64_MAX}, {0, 1, 0, 4000, 1}};
    for (int i = 0; i < ASZ_COUNT_OF(outside); i++)
        assert_int_equal(asz_filterbank_read(file, &outside[i], self.values), ASZ_BAD_ARGUMENT);

    const asz_overview_request request = {{0, 50, 1, 0, 4000}, 10, 10};
    asz_overview overview;
    asz_context *context = open_context(1, 10000);
    assert_int_equal(asz_filterbank_overview(context, file, &request, NULL, &overview), ASZ_NO_MEMORY);
    asz_context_close(context);
    context = open_context(1, 1 << 18);
    const asz_observer observer = {.progress = interrupt_midway, .user = context};
    assert_int_equal(asz_filterbank_overview(context, file, &request, &observer, &overview), ASZ_INTERRUPTED);
    assert_null(overview.cells);
    asz_context_close(context);

    assert_int_equal(truncate("sample", 100000), 0);
    assert_int_equal(asz_filterbank_read(file, &request.box, self.values), ASZ_IO_ERROR);
    assert_non_null(strstr(asz_error_message(), "sample was cut short"));
    asz_filterbank_close(file);
    test_free(self.values);
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(reads_any_box_at_every_depth),
                                       SCRATCH_TEST(overview_is_the_same_for_any_budget_and_threads),
                                       SCRATCH_TEST(failures_name_their_cause)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
