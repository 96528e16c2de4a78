/* What the disk is asked for, and that every way of reading gives the same rows. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/uio.h>

#include "anysize/spec.h"
#include "base/sizes.h"
#include "spec/raw/disk.h"
#include "support/random.h"
#include "support/scratch.h"

enum { CHANNELS = 8, BLOCKS = 6, SAMPLES = 40000, CHANNEL_BYTES = 4 * SAMPLES, PAGE = 4096 };

/* The linker sends the fetcher's reads, and all questions and advice about the page cache, here. */
static struct {
    bool refuses_direct, seems_cold, slow;
    int64_t reads, bytes, end, backward, refusals, advised, dropped;
} disk;
static pthread_mutex_t disk_lock = PTHREAD_MUTEX_INITIALIZER;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-named-parameter)
ssize_t __real_pread64(int, void *, size_t, off_t);
ssize_t __wrap_pread64(int, void *, size_t, off_t);
ssize_t __wrap_preadv64v2(int, const struct iovec *, int, off_t, int);
int __wrap_posix_fadvise64(int, off_t, off_t, int);

ssize_t __wrap_pread64(int descriptor, void *to, size_t bytes, off_t offset) {
    if (disk.refuses_direct && (fcntl(descriptor, F_GETFL) & O_DIRECT) != 0) {
        disk.refusals++;
        errno = EINVAL;
        return -1;
    }
    if (disk.slow)
        (void)usleep(5000);
    disk.reads++;
    disk.bytes += (int64_t)bytes;
    disk.backward += offset < disk.end;
    disk.end = offset + (int64_t)bytes;
    return __real_pread64(descriptor, to, bytes, offset);
}

ssize_t __wrap_preadv64v2(int descriptor, const struct iovec *parts, int count, off_t offset, int flags) {
    (void)descriptor, (void)parts, (void)count, (void)offset, (void)flags;
    errno = EAGAIN;
    return disk.seems_cold ? -1 : 1;
}

int __wrap_posix_fadvise64(int descriptor, off_t offset, off_t bytes, int advice) {
    (void)descriptor;
    pthread_mutex_lock(&disk_lock);
    if (advice == POSIX_FADV_WILLNEED)
        disk.advised += bytes;
    if (advice == POSIX_FADV_DONTNEED)
        disk.dropped = asz_max(disk.dropped, offset + bytes);
    pthread_mutex_unlock(&disk_lock);
    return 0;
}
// NOLINTEND(bugprone-reserved-identifier,readability-named-parameter)

/* Each channel's rows come in order, however the channels are grouped. */
typedef struct {
    uint64_t of_channel[CHANNELS];
} digest;

static int64_t length;

static asz_status take_rows(void *user, const asz_spec_rows *rows) {
    for (int64_t line = 0; line < rows->row_count * rows->channel_count; line++) {
        uint64_t *sum = &((digest *)user)->of_channel[rows->first_channel + line % rows->channel_count];
        for (int64_t bin = 0; bin < length; bin++) {
            uint32_t bits;
            memcpy(&bits, &rows->values[line * length + bin], sizeof bits);
            *sum = *sum * 1000003 + bits;
        }
    }
    return ASZ_OK;
}

static asz_context *open_context(int64_t memory) {
    asz_context *context = NULL;
    assert_int_equal(
        asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU, .threads = 2, .memory = memory},
                         &context),
        ASZ_OK);
    return context;
}

static void record(int64_t block_samples) {
    asz_context *context = open_context(0);
    const asz_spec_simulation shape = {.channels = CHANNELS,
                                       .block_samples = block_samples,
                                       .blocks = (int64_t)BLOCKS * SAMPLES / block_samples,
                                       .blocks_per_file = 1000};
    assert_int_equal(asz_spec_simulate(context, "scan", &shape, NULL), ASZ_OK);
    asz_context_close(context);
    memset(&disk, 0, sizeof disk);
}

typedef struct {
    asz_spec_open_options options;
    int64_t length, channels, memory;
} job;

/* The disk's counts are of the job alone. */
static digest reduce(job wanted) {
    asz_context *context = open_context(wanted.memory);
    asz_spec_recording *recording = NULL;
    assert_int_equal(asz_spec_recording_open_with("scan", &wanted.options, NULL, &recording), ASZ_OK);
    disk.reads = disk.bytes = disk.end = disk.backward = disk.advised = disk.dropped = 0;
    length = wanted.length > 0 ? wanted.length : 8;
    const asz_spec_product product = {length, 2, ASZ_SPEC_POWER};
    const asz_spec_request request = {&product, 1, .channel_count = wanted.channels};
    digest found = {0};
    assert_int_equal(asz_spec_reduce(context, recording, &request, (asz_spec_sink){take_rows, &found}, NULL),
                     ASZ_OK);
    asz_spec_recording_close(recording);
    asz_context_close(context);
    return found;
}

static void assert_direct_is_like_cached(job wanted) {
    const digest cached = reduce(wanted);
    assert_true(disk.reads == 0 && disk.dropped == 0 && cached.of_channel[0] != 0);
    wanted.options.reading = ASZ_SPEC_READ_DIRECT;
    const digest direct = reduce(wanted);
    assert_memory_equal(&direct, &cached, sizeof direct);
}

static void small_blocks_make_long_ascending_reads(void **state) {
    (void)state;
    record(500);
    assert_direct_is_like_cached((job){.memory = 0});
    assert_true(disk.reads == 1 && disk.bytes >= (int64_t)BLOCKS * CHANNELS * CHANNEL_BYTES);
    assert_direct_is_like_cached((job){.memory = 16 * ASZ_MIB, .channels = 1});
    assert_in_range(disk.reads, 2, 12);
    assert_int_equal(disk.backward, 0);
}

static void only_the_needed_channels_and_blocks_are_read(void **state) {
    (void)state;
    record(SAMPLES);
    const double block_seconds = SAMPLES / 2.9296875e6;
    job few = {{.start = 1.5 * block_seconds, .duration = 2 * block_seconds}, .channels = 2};
    const int64_t needed = INT64_C(3) * 2 * CHANNEL_BYTES, slack = INT64_C(3) * 2 * PAGE;
    assert_direct_is_like_cached(few);
    assert_true(disk.reads == 3 && disk.backward == 0);
    assert_in_range(disk.bytes, needed, needed + slack);
    few.options.reading = ASZ_SPEC_READ_CACHED;
    reduce(few);
    assert_int_equal(disk.advised, 0);
    disk.seems_cold = true;
    reduce(few);
    assert_in_range(disk.advised, needed, needed + slack);
}

static void several_passes_read_each_channel_once(void **state) {
    (void)state;
    record(10000);
    assert_direct_is_like_cached((job){.length = 120000, .memory = 20 * ASZ_MIB});
    assert_in_range(disk.backward, 1, CHANNELS - 1);
    assert_in_range(disk.bytes, BLOCKS * CHANNELS * CHANNEL_BYTES, 2 * BLOCKS * CHANNELS * CHANNEL_BYTES);
}

static void pages_are_dropped_where_direct_reads_cannot_be_had(void **state) {
    (void)state;
    record(SAMPLES);
    disk.refuses_direct = true;
    assert_direct_is_like_cached((job){.memory = 0});
    assert_true(disk.refusals <= 1 && disk.dropped >= (int64_t)BLOCKS * CHANNELS * CHANNEL_BYTES);
    assert_direct_is_like_cached((job){.memory = ASZ_MIB});
    assert_true(disk.reads == 0 && disk.dropped >= (int64_t)BLOCKS * CHANNELS * CHANNEL_BYTES);
}

static void a_slow_disk_and_a_cached_file_stay_with_the_cache(void **state) {
    (void)state;
    record(SAMPLES);
    asz_raw_file file;
    assert_int_equal(asz_raw_file_look("scan.0000.raw", &file), ASZ_OK);
    void *buffer = aligned_alloc(PAGE, ASZ_RAW_TRIAL_BYTES);
    assert_false(asz_raw_outruns_cache(&file, 1, buffer));
    assert_int_equal(disk.reads, 0);
    disk.seems_cold = disk.slow = true;
    assert_false(asz_raw_outruns_cache(&file, 1, buffer));
    free(buffer);
}

/* The recording goes on for as long as its recorder has it open. */
static void end_recording(void *recorder, int64_t done, int64_t total) {
    assert_true(done > 0 && total == 0);
    if (*(int *)recorder >= 0)
        assert_int_equal(close(*(int *)recorder), 0);
    *(int *)recorder = -1;
}

static void a_stream_has_no_length_and_serves_one_job(void **state) {
    (void)state;
    record(SAMPLES);
    int recorder = open("scan.0000.raw", O_WRONLY);
    asz_context *context = open_context(0);
    asz_spec_recording *recording = NULL;
    assert_int_equal(
        asz_spec_recording_open_with("scan", &(asz_spec_open_options){.follow = 0.01}, NULL, &recording),
        ASZ_OK);
    const asz_spec_info *info = asz_spec_recording_info(recording);
    assert_true(info->samples == ASZ_SPEC_UNKNOWN && info->blocks == ASZ_SPEC_UNKNOWN);
    const asz_spec_request request = {&(asz_spec_product){length = 8, 2, ASZ_SPEC_POWER}, 1};
    digest found = {0};
    const asz_spec_sink sink = {take_rows, &found};
    assert_int_equal(asz_spec_check_files(recording, &request, NULL), ASZ_OK);
    assert_int_equal(asz_spec_reduce(context, recording, &request, sink,
                                     &(asz_observer){end_recording, .user = &recorder}),
                     ASZ_OK);
    assert_int_equal(asz_spec_reduce(context, recording, &request, sink, NULL), ASZ_BAD_ARGUMENT);
    asz_spec_recording_close(recording);
    asz_context_close(context);
    const digest expected = reduce((job){.memory = 0});
    assert_memory_equal(&found, &expected, sizeof found);
}

static digest push(const asz_spec_input *input, const uint32_t *block) {
    asz_context *context = open_context(0);
    const asz_spec_request request = {&(asz_spec_product){length = 8, 1, ASZ_SPEC_POWER}, 1,
                                      .first_channel = 1, .channel_count = CHANNELS};
    asz_spec_stream *stream = NULL;
    digest found = {0};
    assert_int_equal(
        asz_spec_stream_open(context, input, &request, (asz_spec_sink){take_rows, &found}, &stream), ASZ_OK);
    for (int i = 0; i < 3; i++)
        assert_int_equal(asz_spec_stream_push(stream, i == 1 ? NULL : block), ASZ_OK);
    assert_int_equal(asz_spec_stream_flush(stream), ASZ_OK);
    asz_spec_stream_close(stream);
    asz_context_close(context);
    return found;
}

static void pushed_blocks_may_be_time_major(void **state) {
    (void)state;
    enum { ANTENNAS = 2, EACH = 11, TIMES = 150 };
    uint32_t by_channel[ANTENNAS * EACH][TIMES], by_time[TIMES][ANTENNAS * EACH];
    uint64_t random = 1;
    for (int channel = 0; channel < ANTENNAS * EACH; channel++)
        for (int time = 0; time < TIMES; time++)
            by_time[time][channel] = by_channel[channel][time] = (uint32_t)random_bits(&random);
    asz_spec_input input = {ANTENNAS, EACH, TIMES, .overlap = 5, .polarisations = 2, .bits = 8};
    const digest expected = push(&input, (const uint32_t *)by_channel);
    input.time_major = true;
    const digest found = push(&input, (const uint32_t *)by_time);
    assert_memory_equal(&found, &expected, sizeof found);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(small_blocks_make_long_ascending_reads),
        SCRATCH_TEST(only_the_needed_channels_and_blocks_are_read),
        SCRATCH_TEST(several_passes_read_each_channel_once),
        SCRATCH_TEST(pages_are_dropped_where_direct_reads_cannot_be_had),
        SCRATCH_TEST(a_slow_disk_and_a_cached_file_stay_with_the_cache),
        SCRATCH_TEST(a_stream_has_no_length_and_serves_one_job),
        cmocka_unit_test(pushed_blocks_may_be_time_major),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
