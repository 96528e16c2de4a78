/* Writing .h5 files from several threads, and reading them back. The linker routes pwrite through this file.
 */
#include <errno.h>
#include <hdf5.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include "base/sizes.h"
#include "spec/format/fbh5.h"
#include "spec/hdf5/library.h"
#include "support/random.h"
#include "support/scratch.h"

enum { FILES = 3, THREADS = 4 };

static atomic_llong writes, failing_write = -1;
static atomic_bool calls_hdf5_in_writes;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-named-parameter)
ssize_t __real_pwrite64(int, const void *, size_t, off_t), __wrap_pwrite64(int, const void *, size_t, off_t);

ssize_t __wrap_pwrite64(int descriptor, const void *data, size_t bytes, off_t offset) {
    if (calls_hdf5_in_writes) {
        asz_hdf5_enter();
        asz_hdf5_leave();
    }
    if (writes++ != failing_write)
        return __real_pwrite64(descriptor, data, bytes, offset);
    errno = ENOSPC;
    return -1;
}
// NOLINTEND(bugprone-reserved-identifier,readability-named-parameter)

static char *const paths[FILES] = {"a.h5", "b.h5", "c.h5"};
static asz_pool *pool;
static uint64_t seed = 5;

typedef struct {
    int files;
    int64_t rows;
    asz_fbh5_shape chunk;
    asz_filterbank_header header;
    asz_outputs *outputs;
    asz_fbh5_writer *writers[FILES];
    atomic_llong next;
    atomic_int wrong;
} job;

static float value_at(int64_t file, int64_t row, int64_t plane, int64_t channel) {
    uint64_t place = (uint64_t)(((row * FILES + file) * 4 + plane) << 24 | channel);
    return (float)random_fraction(&place);
}

static job job_of(int files, int64_t rows, int planes, int64_t channels, asz_fbh5_shape chunk) {
    return (job){files,
                 rows,
                 chunk,
                 {20,
                  6,
                  1,
                  1,
                  3,
                  2,
                  32,
                  planes,
                  channels,
                  5,
                  17.25,
                  -0.183,
                  12,
                  34,
                  8421.5,
                  -2.5e-6,
                  59000.125,
                  18.25,
                  "it's \"B0329\"/+54",
                  "scan.0000.raw"}};
}

static asz_status start(job *self) {
    ASZ_TRY(asz_outputs_open(paths, self->files, false, pool, &self->outputs));
    for (int file = 0; file < self->files; file++)
        ASZ_TRY(asz_fbh5_create(self->outputs, file, &self->header, self->chunk, &self->writers[file]));
    return ASZ_OK;
}

/* Takes chunks in a scattered order until none is left, whether or not they fail. */
static void *write_chunks(void *argument) {
    job *self = argument;
    const asz_fbh5_shape shape = self->chunk;
    const int64_t across = asz_ceil_div(self->header.channels, shape.channels),
                  down = asz_ceil_div(self->rows, shape.rows);
    const int64_t count = across * down * self->header.planes * self->files;
    float *values = malloc(sizeof(float) * (size_t)(shape.rows * shape.channels));
    void *scratch = malloc((size_t)asz_fbh5_scratch_bytes(shape));
    for (int64_t turn; (turn = self->next++) < count;) {
        const int64_t chunk = turn * 1000003 % count, file = chunk % self->files, place = chunk / self->files;
        const int64_t channel = place % across * shape.channels, row = place / across % down * shape.rows;
        const int plane = (int)(place / across / down);
        for (int64_t i = 0; i < shape.rows * shape.channels; i++)
            values[i] = value_at(file, row + i / shape.channels, plane, channel + i % shape.channels);
        self->wrong += asz_fbh5_write(self->writers[file], row, plane, channel, values, scratch) != ASZ_OK;
    }
    free(values), free(scratch);
    return NULL;
}

static void on_threads(void *(*work)(void *), void *argument) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, argument), 0);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
}

static asz_status finish(job *self, asz_status status) {
    for (int file = 0; file < self->files; file++) {
        if (status == ASZ_OK)
            status = asz_fbh5_finish(self->writers[file], self->rows);
        asz_fbh5_close(self->writers[file]);
    }
    if (status == ASZ_OK)
        status = asz_outputs_commit(self->outputs);
    asz_outputs_close(self->outputs);
    return status;
}

typedef struct {
    job *job;
    int file;
    asz_fbh5_reader *reader;
} reading;

/* The first box of each plane is all of it. */
static void *read_boxes(void *argument) {
    const reading *self = argument;
    const int64_t rows = self->job->rows, channels = self->job->header.channels,
                  planes = self->job->header.planes;
    float *values = malloc(sizeof(float) * (size_t)(rows * channels));
    for (int64_t turn; (turn = self->job->next++) < planes + THREADS;) {
        uint64_t state = (uint64_t)turn;
        asz_filterbank_box box = {0, rows, (int)(turn % planes), 0, channels};
        if (turn >= planes) {
            box.first_row = random_between(&state, 0, rows - 1);
            box.row_count = random_between(&state, 1, rows - box.first_row);
            box.first_channel = random_between(&state, 0, channels - 1);
            box.channel_count = random_between(&state, 1, channels - box.first_channel);
        }
        bool right = asz_fbh5_read(self->reader, &box, values) == ASZ_OK;
        for (int64_t i = 0; right && i < box.row_count * box.channel_count; i++)
            right = values[i] == value_at(self->file, box.first_row + i / box.channel_count, box.plane,
                                          box.first_channel + i % box.channel_count);
        self->job->wrong += !right;
    }
    free(values);
    return NULL;
}

static void assert_written(job *self) {
    for (reading each = {self}; each.file < self->files; each.file++) {
        asz_filterbank_header header;
        asz_fbh5_shape chunk;
        int64_t rows;
        assert_int_equal(asz_fbh5_reader_open(paths[each.file], &header, &rows, &chunk, &each.reader),
                         ASZ_OK);
        assert_true(rows == self->rows && chunk.rows == self->chunk.rows &&
                    chunk.channels == self->chunk.channels);
        assert_true(header.reference_beam == 2 && header.length == 5 && header.declination == -0.183);
        assert_string_equal(header.source, self->header.source);
        self->next = 0;
        if (rows > 0)
            on_threads(read_boxes, &each);
        asz_fbh5_reader_close(each.reader);
    }
    assert_int_equal(self->wrong, 0);
}

static void round_trip(job self) {
    assert_int_equal(start(&self), ASZ_OK);
    on_threads(write_chunks, &self);
    assert_int_equal(finish(&self, ASZ_OK), ASZ_OK);
    assert_written(&self);
}

static void any_shape_comes_back(void **state) {
    (void)state;
    round_trip(job_of(1, 0, 1, 10, (asz_fbh5_shape){4, 10}));
    for (int trial = 0; trial < 20; trial++) {
        const int64_t channels = random_length(&seed, 1, 3000);
        const asz_fbh5_shape chunk = {random_length(&seed, 1, 20),
                                      random_between(&seed, 1 + channels / 8, channels)};
        round_trip(
            job_of(1 + trial % FILES, random_length(&seed, 1, 30), trial % 2 ? 4 : 1, channels, chunk));
    }
}

/* The index outgrows its cache, so HDF5 reads parts of it back. */
static void memory_does_not_grow_with_the_index(void **state) {
    (void)state;
    job self = job_of(1, 4000, 1, 8, (asz_fbh5_shape){1, 2});
    assert_int_equal(H5open(), 0);
    const struct mallinfo2 before = mallinfo2();
    assert_int_equal(start(&self), ASZ_OK);
    write_chunks(&self);
    const struct mallinfo2 after = mallinfo2();
    assert_true(after.uordblks + after.hblkhd < before.uordblks + before.hblkhd + ASZ_FBH5_WRITER_BYTES);
    assert_int_equal(finish(&self, ASZ_OK), ASZ_OK);
    assert_written(&self);
}

/* It would wait for ever for a lock that its own thread holds. */
static void nothing_is_written_under_the_lock(void **state) {
    (void)state;
    alarm(120);
    calls_hdf5_in_writes = true;
    round_trip(job_of(1, 1500, 1, 2, (asz_fbh5_shape){1, 1}));
    calls_hdf5_in_writes = false;
    alarm(0);
}

static void an_unfinished_file_is_not_hdf5(void **state) {
    (void)state;
    job self = job_of(1, 1500, 1, 2, (asz_fbh5_shape){1, 1});
    assert_int_equal(start(&self), ASZ_OK);
    write_chunks(&self);
    assert_int_equal(H5Fis_hdf5("a.h5.partial"), 0);
    assert_int_equal(asz_fbh5_finish(self.writers[0], self.rows), ASZ_OK);
    assert_int_equal(H5Fis_hdf5("a.h5.partial"), 1);
    assert_int_equal(finish(&self, ASZ_INTERRUPTED), ASZ_INTERRUPTED);
}

static int printed;

static herr_t count_printing(hid_t stack, void *data) {
    (void)stack, (void)data;
    return printed++;
}

static void any_failed_write_fails_the_file_with_its_cause(void **state) {
    (void)state;
    int64_t total = 0;
    for (int trial = 0; trial <= 40; trial++) {
        job self = job_of(1, trial <= 30 ? 2 : 600, 1, 4, (asz_fbh5_shape){1, 2});
        const bool counting = trial == 0 || trial == 31;
        failing_write = counting ? -1 : trial < 31 ? trial % total : random_between(&seed, 0, total - 1);
        writes = 0;
        asz_status status = start(&self);
        if (status == ASZ_OK)
            write_chunks(&self);
        status = finish(&self, status);
        assert_int_equal(status, counting ? ASZ_OK : ASZ_IO_ERROR);
        if (counting) {
            total = writes;
            assert_int_equal(unlink(paths[0]), 0);
        } else
            assert_string_equal(asz_error_message(), "a.h5: cannot write: No space left on device");
        assert_int_equal(entries_in("."), 0);
        assert_int_equal(H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL), 0);
    }
    failing_write = -1;
}

static void impossible_shapes_are_refused(void **state) {
    (void)state;
    job huge = job_of(1, 1, 1, 1 << 30, (asz_fbh5_shape){1, 1 << 30}),
        cut = job_of(1, 5, 1, 4, (asz_fbh5_shape){2, 4});
    assert_int_equal(finish(&huge, start(&huge)), ASZ_BAD_ARGUMENT);
    assert_int_equal(start(&cut), ASZ_OK);
    write_chunks(&cut);
    cut.rows = 4;
    assert_int_equal(finish(&cut, ASZ_OK), ASZ_BAD_ARGUMENT);
    assert_int_equal(entries_in("."), 0);
}

/* Like the real filter, it puts three options in front. */
static herr_t set_options(hid_t creation, hid_t type, hid_t space) {
    (void)space;
    unsigned options[16] = {0, 3, (unsigned)H5Tget_size(type)}, flags;
    size_t count = 8;
    if (H5Pget_filter_by_id2(creation, 32008, &flags, &count, options + 3, 0, NULL, NULL) < 0)
        return -1;
    return H5Pmodify_filter(creation, 32008, flags, count + 3, options);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static size_t refuse(unsigned flags, size_t count, const unsigned *options, size_t bytes, size_t *room,
                     void **data) {
    (void)flags, (void)count, (void)options, (void)bytes, (void)room, (void)data;
    return 0;
}

static void a_program_that_uses_hdf5_too_is_left_alone(void **state) {
    (void)state;
    const H5Z_class2_t filter = {H5Z_CLASS_T_VERS, 32008, 1, 1, "bitshuffle", NULL, set_options, refuse};
    assert_true(H5close() >= 0 && H5Zregister(&filter) >= 0 &&
                H5Eset_auto2(H5E_DEFAULT, count_printing, NULL) >= 0);
    const hid_t own = H5Fcreate("own.h5", H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT);
    round_trip(job_of(1, 7, 1, 100, (asz_fbh5_shape){3, 50}));
    job self = {0};
    asz_fbh5_reader *reader;
    assert_int_equal(asz_fbh5_reader_open("/dev/null", &self.header, &self.rows, &self.chunk, &reader),
                     ASZ_BAD_INPUT);
    assert_int_equal(printed, 0);
    unsigned plugins = 0;
    assert_true(H5PLget_loading_state(&plugins) >= 0 && plugins != 0);
    assert_true(H5Fclose(own) >= 0);
    assert_true(H5Fclose(own) < 0);
    assert_int_equal(printed, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(any_shape_comes_back),
        SCRATCH_TEST(memory_does_not_grow_with_the_index),
        SCRATCH_TEST(nothing_is_written_under_the_lock),
        SCRATCH_TEST(an_unfinished_file_is_not_hdf5),
        SCRATCH_TEST(any_failed_write_fails_the_file_with_its_cause),
        SCRATCH_TEST(impossible_shapes_are_refused),
        SCRATCH_TEST(a_program_that_uses_hdf5_too_is_left_alone),
    };
    if (asz_pool_open(1, &pool) != ASZ_OK)
        return EXIT_FAILURE;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    asz_pool_close(pool);
    return failures;
}
