/* Any bytes, as a GUPPI RAW recording in a file and in a pipe. If both are accepted they give the same rows.
 * The word NEXTFILE divides an input into two files. */
#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "anysize/spec.h"
#include "fuzz.h"

/* Lost blocks can make a few bytes stand for a long recording. */
enum { MOST_VALUES = 1 << 14 };

static const char divider[] = "NEXTFILE";

typedef struct {
    int64_t values;
    double sum;
} digest;

static asz_status add_rows(void *user, const asz_spec_rows *rows) {
    digest *found = user;
    const int64_t count = rows->row_count * rows->planes * rows->channel_count * 4;
    found->values += count;
    for (int64_t i = 0; i < count && found->values <= MOST_VALUES; i++)
        found->sum += isfinite(rows->values[i]) ? rows->values[i] : 0;
    return found->values <= MOST_VALUES ? ASZ_OK : ASZ_INTERRUPTED;
}

static bool is_small(const asz_spec_info *info) {
    const asz_spec_input *input = &info->input;
    const int64_t samples = info->samples != ASZ_SPEC_UNKNOWN ? info->samples : input->block_samples;
    return (double)samples * (double)input->channels * (double)input->antennas <= MOST_VALUES;
}

static bool reduces(const char *name, digest *found) {
    static const asz_spec_product product = {.length = 4, .summed = 1, .mode = ASZ_SPEC_POWER};
    const asz_spec_request request = {.products = &product, .product_count = 1};
    asz_spec_recording *recording = NULL;
    if (asz_spec_recording_open_with(name, NULL, NULL, &recording) != ASZ_OK) {
        REQUIRE(recording == NULL && asz_error_message()[0] != '\0');
        return false;
    }
    const asz_spec_info *info = asz_spec_recording_info(recording);
    const bool reduced = is_small(info) && asz_spec_reduce(small_context(), recording, &request,
                                                           (asz_spec_sink){add_rows, found}, NULL) == ASZ_OK;
    if (reduced && info->samples != ASZ_SPEC_UNKNOWN)
        REQUIRE(found->values == info->samples / 4 * 4 * info->input.channels * info->input.antennas);
    asz_spec_recording_close(recording);
    return reduced;
}

/* False if the pipe cannot hold them. */
static bool pipe_to_stdin(const uint8_t *data, size_t bytes) {
    int ends[2];
    REQUIRE(pipe(ends) == 0 && dup2(ends[0], STDIN_FILENO) == STDIN_FILENO && close(ends[0]) == 0);
    const bool fits = (int64_t)bytes <= fcntl(ends[1], F_GETPIPE_SZ);
    REQUIRE((!fits || write(ends[1], data, bytes) == (ssize_t)bytes) && close(ends[1]) == 0);
    return fits;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    const uint8_t *second = memmem(data, bytes, divider, strlen(divider));
    const size_t first_bytes = second != NULL ? (size_t)(second - data) : bytes;
    save("input.0000.raw", data, first_bytes);
    if (second != NULL)
        save("input.0001.raw", second + strlen(divider), bytes - first_bytes - strlen(divider));
    else
        (void)remove("input.0001.raw");
    digest from_files = {0}, from_pipe = {0};
    const bool files_reduce = reduces("input", &from_files);
    if (second == NULL && pipe_to_stdin(data, bytes) && reduces("-", &from_pipe) && files_reduce)
        REQUIRE(from_pipe.values == from_files.values &&
                fabs(from_pipe.sum - from_files.sum) <= 1e-5 * from_files.sum);
    return 0;
}
