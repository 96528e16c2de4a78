/* A build without HDF5 says what to install. */
#include <string.h>

#include "anysize/spec.h"
#include "spec/format/fbh5.h"
#include "support/scratch.h"

static void assert_names_packages(asz_status status) {
    assert_int_equal(status, ASZ_BAD_ARGUMENT);
    assert_non_null(strstr(asz_error_message(), "libhdf5-dev and liblz4-dev"));
}

static void every_way_in_names_the_packages(void **state) {
    (void)state;
    asz_filterbank_header header = {0};
    asz_fbh5_shape chunk = {1, 1};
    asz_fbh5_writer *writer;
    asz_fbh5_reader *reader;
    int64_t rows;
    assert_names_packages(asz_spec_hdf5_version(NULL));
    assert_names_packages(asz_fbh5_create(NULL, 0, &header, chunk, &writer));
    assert_names_packages(asz_fbh5_reader_open("scan.h5", &header, &rows, &chunk, &reader));
    assert_true(writer == NULL && reader == NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_way_in_names_the_packages)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
