/* rawspec_rawutils.h and rawspec_fbutils.h. test_recorder.py holds their usual results against the command's.
 */
#include <fcntl.h>
#include <math.h>
#include <sys/mman.h>

#include "rawspec.h"
#include "rawspec/stderr.h"
#include "rawspec_fbutils.h"
#include "rawspec_rawutils.h"

#if __SIZEOF_POINTER__ == 8 /* programs that were compiled against librawspec 3.2.0 have these built in */
_Static_assert(sizeof(rawspec_context) == 264 && offsetof(rawspec_context, h_pwrbuf) == 136, "layout");
_Static_assert(sizeof(rawspec_raw_hdr_t) == 288 && offsetof(rawspec_raw_hdr_t, pktidx) == 32, "layout");
_Static_assert(sizeof(fb_hdr_t) == 280 && offsetof(fb_hdr_t, source_name) == 108, "layout");
#endif

#define WHOLE_BLOCK                                                                                          \
    "BLOCSIZE= 512", "OBSNCHAN= 4", "NPOL    = 4", "OBSFREQ = 1.4D3", "OBSBW   = '-8'", "TBIN    = 0.5"
#define HEADER(...) header_of((const char *[]){__VA_ARGS__, "END", NULL})

/* Without a terminator, and the caller's to free. */
static char *header_of(const char *const *cards) {
    size_t count = 0;
    while (cards[count] != NULL)
        count++;
    char *text = malloc(80 * count + 1);
    assert_non_null(text);
    memset(text, ' ', 80 * count + 1);
    for (size_t i = 0; i < count; i++)
        memcpy(text + 80 * i, cards[i], strlen(cards[i])); /* NOLINT(bugprone-not-null-terminated-result) */
    return text;
}

static rawspec_raw_hdr_t parse(char *cards, const char *warning) {
    rawspec_raw_hdr_t header;
    catch_stderr();
    rawspec_raw_parse_header(cards, &header);
    free(cards);
    assert_printed(warning);
    return header;
}

static void absent_keys_have_defaults(void **state) {
    (void)state;
    const rawspec_raw_hdr_t raw = parse(HEADER(WHOLE_BLOCK, "PKTIDX  = 0"), NULL);
    assert_true(raw.blocsize == 512 && raw.obsnchan == 4 && raw.npol == 2 && raw.hdr_size == 640);
    assert_true(raw.obsfreq == 1400 && raw.obsbw == -8 && raw.tbin == 0.5 && raw.mjd == 51545);
    assert_true(raw.nbits == 8 && raw.nants == 1 && !raw.directio && !raw.float_data);
    assert_true(raw.beam_id == -1 && raw.nbeam == -1 && raw.nbeams == -1 && raw.refbeam == -1);
    assert_string_equal(raw.src_name, "Unknown");
}

static void the_time_is_that_of_the_block(void **state) {
    (void)state;
    rawspec_raw_hdr_t raw = parse(HEADER(WHOLE_BLOCK, "PKTIDX  = 5000000030", "PKTSTART= 5000000000",
                                         "PIPERBLK= 10", "STT_IMJD= 60000", "STT_SMJD= 100", "STT_OFFS= 0.5"),
                                  NULL);
    assert_true(raw.pktidx == 5000000030 && fabs((raw.mjd - 60000) * 86400 - (100.5 + 3 * 32 * 0.5)) < 1e-5);
    raw =
        parse(HEADER("STT_IMJD= 60000", "STT_SMJD= 43200", "SRC_NAME= 'a/b ''c'''", "DEC_STR = '-00:30:00'"),
              "ignores PKTIDX");
    assert_true(raw.mjd == 60000.5 && raw.dec == -0.5 && raw.pktidx == -1);
    assert_string_equal(raw.src_name, "a/b 'c'");
}

static void single_values(void **state) {
    (void)state;
    char *cards = HEADER("BIG     = 3000000000", "MINUS   = '-2  '", "TELESCOP= 'MeerKAT '", "EMPTY   = ' '"),
         text[5];
    assert_int_equal(rawspec_raw_get_u32(cards, "BIG", 1), 3000000000);
    assert_int_equal(rawspec_raw_get_s32(cards, "MINUS", 1), -2);
    assert_int_equal(rawspec_raw_get_s64(cards, "BI", -7), -7);
    assert_int_equal(rawspec_raw_get_u64(cards, "ABSENT", UINT64_MAX), UINT64_MAX);
    assert_true(rawspec_raw_get_dbl(cards, "MINUS", 1) == -2);
    rawspec_raw_get_str(cards, "TELESCOPE", "none", text, sizeof text);
    assert_string_equal(text, "Meer");
    rawspec_raw_get_str(cards, "ABSENT", "none", text, sizeof text);
    assert_string_equal(text, "none");
    rawspec_raw_get_str(cards, "EMPTY", "none", text, sizeof text);
    assert_string_equal(text, "");
    catch_stderr();
    const int32_t narrow = rawspec_raw_get_s32(cards, "BIG", 1);
    assert_printed("BIG is 3000000000");
    assert_int_equal(narrow, 1);
    free(cards);
}

static void nothing_is_read_past_a_short_header(void **state) {
    (void)state;
    const size_t page = (size_t)getpagesize();
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + page, page, PROT_NONE), 0);
    char *cards = HEADER("NBITS   = 4");
    assert_int_equal(rawspec_raw_get_s32(memcpy(pages + page - 160, cards, 160), "NBITS", 8), 4);
    free(cards);
    munmap(pages, 2 * page);
}

static void assert_unread(int file, off_t position, const char *words) {
    rawspec_raw_hdr_t raw;
    lseek(file, position, SEEK_SET);
    catch_stderr();
    const off_t result = rawspec_raw_read_header(file, &raw);
    assert_printed(words);
    assert_int_equal(result, words == NULL ? 0 : -1);
}

static void a_header_is_read_up_to_its_data(void **state) {
    (void)state;
    char *cards = HEADER(WHOLE_BLOCK, "PKTIDX  = 0", "DIRECTIO= 1");
    const int file = open("scan.raw", O_RDWR | O_CREAT, 0600);
    assert_int_equal(pwrite(file, cards, 720, 512), 720);
    free(cards);
    rawspec_raw_hdr_t raw;
    lseek(file, 512, SEEK_SET);
    assert_int_equal(rawspec_raw_read_header(file, &raw), 1536);
    assert_true(lseek(file, 0, SEEK_CUR) == 1536 && raw.hdr_pos == 512 && raw.hdr_size == 720);
    assert_unread(file, 1536, NULL);
    assert_unread(file, 0, "not a GUPPI RAW header");
    assert_int_equal(ftruncate(file, 1000), 0);
    assert_unread(file, 512, "ends within");
    close(file);
    assert_unread(-1, 0, "Bad file descriptor");
}

static void filterbank_headers_are_readable_whatever_the_texts(void **state) {
    (void)state;
    fb_hdr_t header = {.nchans = 8};
    memset(header.source_name, 's', sizeof header.source_name);
    memset(header.rawdatafile, 'r', sizeof header.rawdatafile);
    char in_memory[512], in_file[512];
    const ssize_t bytes = (char *)fb_buf_write_header(in_memory, &header) - in_memory;
    assert_non_null(memmem(in_memory, (size_t)bytes, "source_name\x4f\0\0\0s", 16));

    const int file = open("scan.fil", O_RDWR | O_CREAT, 0600);
    assert_int_equal(fb_fd_write_header(file, &header), bytes);
    assert_int_equal(fb_fd_read_int(file, NULL), 0);
    assert_int_equal(pread(file, in_file, sizeof in_file, 0), bytes);
    assert_memory_equal(in_file, in_memory, bytes);
    int32_t length = 0;
    lseek(file, 0, SEEK_SET);
    assert_true(fb_fd_read_int(file, &length) == strlen("HEADER_START") && length == strlen("HEADER_START"));
    close(file);

    const int full = open("/dev/full", O_WRONLY);
    catch_stderr();
    const ssize_t result = fb_fd_write_header(full, &header);
    assert_printed("No space left");
    assert_int_equal(result, -1);
    close(full);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(absent_keys_have_defaults),
                                       cmocka_unit_test(the_time_is_that_of_the_block),
                                       cmocka_unit_test(single_values),
                                       cmocka_unit_test(nothing_is_read_past_a_short_header),
                                       SCRATCH_TEST(a_header_is_read_up_to_its_data),
                                       SCRATCH_TEST(filterbank_headers_are_readable_whatever_the_texts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
