#include <ctype.h>
#include <locale.h>
#include <sys/stat.h>

#include "files.h"

#define HEADER "x = 3, y = 3, rule = B3/S23"
#define GLIDER "1,0 2,1 0,2 1,2 2,2;"

/* Each pattern as its rule, if it has one, and its cells. */
static asz_status read_all(const char *text, char *found) {
    asz_rle_reader *reader;
    asz_rle_entry entry;
    asz_pattern pattern = {0};
    asz_status status;
    put_text("in.rle", text);
    asz_assert_ok(asz_rle_open("in.rle", NULL, &reader));
    *found = '\0';
    while ((status = asz_rle_next(reader, &pattern, &entry)) == ASZ_OK && entry.found) {
        if (entry.rule[0] != '\0')
            found += sprintf(found, "%s ", entry.rule);
        for (int64_t i = 0; i < pattern.count; i++)
            found += sprintf(found, "%s%d,%d", i > 0 ? " " : "", pattern.cells[i].x, pattern.cells[i].y);
        found = stpcpy(found, ";");
    }
    asz_rle_close(reader);
    asz_pattern_free(&pattern);
    return status;
}

static void reads_what_people_write(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"#N Glider\n#C 3o!\n" HEADER "\nbo$2bo$3o!\n", "B3/S23 " GLIDER},
        {"\xEF\xBB\xBF" HEADER "\r\nbo$2b\r\n\r\no$3\r\no!\r\n", "B3/S23 " GLIDER},
        {"x=1,y=99999999999999999999\rbo$2bo$3o!", GLIDER},
        {"x = 1, y = 3\nbo$2bo$3o", GLIDER},
        {"x = 3, y = 3, rule = Day & Night bo$2bo$3o!", "Day & Night " GLIDER},
        {"rule = B3/S 23, x = 3, y = 3\nbo$2bo$3o!", "B3/S 23 " GLIDER},
        {HEADER " b2o\no!", "B3/S23 1,0 2,0 3,0;"},
        {"x = 3, y = 3, rule = LifeSuper\n.A$2.C$3A!", "Life " GLIDER},
        {"Code: Select all" HEADER "\nbo$2bo$3o!", "B3/S23 " GLIDER},
        {"\xE2\x80\x8B" HEADER "\n\xE2\x80\x8B"
         "bo$2bo$3o!",
         "B3/S23 " GLIDER},
        {"     1\t2o!\n2. bo$2bo$3o!\n3 o!\n- o!\n", "0,0 1,0;" GLIDER "0,0;0,0;"},
        {"A\nbob\n***\no!\n[[ THEME 6\nLABEL 3 3 1 \"3o!\"\n]] 2o!", "0,0;0,0 1,0;"},
        {"\"code\",\"count\"\n\"xs1_1\",\"12\"\n* xs1_1, xs2_11 (a domino)", "0,0;0,0;0,0 1,0;"},
        {"X = 0, Y = 0, Rule = 23/3\n b o $ 2b o $ 3o $ !", "23/3 " GLIDER},
        {HEADER " bo$2bo$3o!", "B3/S23 " GLIDER},
        {"x\xC2\xA0= 3, y = 3\n\xC2\xA0.A$2.A$3A!", GLIDER},
        {"x = 3, y = 3, rule = LifeHistory\nBCB$2DA$AEC!", "Life " GLIDER},
        {"#r 23/36\nx = 3, y = 3\nbo$2bo$\n#C a remark\n3o! By Bob.\n[[ ZOOM 4 ]]", "23/36 " GLIDER},
        {"Look, for $5 and 2 boats:\n[code]" HEADER "\nbo$2bo$3o\n[/code]\nAnd `2o$o!` too!",
         "B3/S23 " GLIDER "0,0 1,0 0,1;"},
        {"Code: Select all " HEADER "\nbo$2bo$3o!", "B3/S23 " GLIDER},
        {"> " HEADER "\n> bo$2bo$\n> 3o!\nAt x = 3, y = 4 it hits.", "B3/S23 " GLIDER},
        {"```\nbo$2bo$3o\n```\n3o! 2o!\no$o!x = 1, y = 3\no2$o",
         GLIDER "0,0 1,0 2,0;0,0 1,0;0,0 0,1;0,0 0,2;"},
        {HEADER "\no\nx = 1, y = 1\nbo\nxs1_1\n", "B3/S23 0,0;1,0;0,0;"},
        {"Depth 12: 3 found.\n...\nxs2_11 40\nIs xs4_33 a block?\nxs1_1\n", "0,0 1,0;0,0;"},
        {"12,xs1_1\n**xs1_1**\n<b>xs1_1</b>\n\x1B[31mxs1_1\x1B[0m\nobject/xs1_1/b3s23\nexp2.rle",
         "0,0;0,0;0,0;0,0;0,0;"},
        {"x = 0, y = 0, rule = B3/S23:T10,10\n!", "B3/S23:T10,10 ;"},
        {"1048575b o1048575$o!", "1048575,0 0,1048575;"},
    };
    char found[256];
    for (int i = 0; i < ASZ_COUNT_OF(cases); i++) {
        asz_assert_ok(read_all(cases[i][0], found));
        assert_string_equal(found, cases[i][1]);
    }
}

static void refuses_by_line_and_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"3o!\n" HEADER "\nbo$\n2bq$3o!", "in.rle:4: 'q' cannot"},
        {"3o!\r\nbo$2bq$3o!", "in.rle:2: 'q' cannot"},
        {"3o!\n3q!", "in.rle:2: 'q' cannot"},
        {"3o!\n-3o$o!", "in.rle:2: '-' cannot"},
        {HEADER "\n.A$2.B!", "in.rle:2: 'B' is a state above 1"},
        {"999999999999o!", "in.rle:1: the pattern passes the limit of 1048576 cells a side"},
        {"o1048576$o!", "cells a side"},
        {"1048576o$o!", "1048576 live cells"},
        {"o0b2o!", "length 0"},
        {HEADER "\nbo$2bo$3", "in.rle:2: the pattern of line 1 ends in a count"},
        {HEADER "\n" HEADER "\n3o!", "no cells follow the header of line 1"},
        {"2o$2o\n\n3o", "in.rle:3: the pattern of line 1 has no header and no !"},
        {"3o!\n\nxs4_3?", "in.rle:3: "},
        {"yl144_1_16_afb5f3db909e60548f086e22ee3353ac", "in.rle:1: "},
        {"", "in.rle has no pattern"},
        {"!Name: Glider\n.O.\n..O\nOOO\n", "in.rle:2: '.O.' is a drawing"},
        {"3o!\n.oo.\no..o\n.oo.\n", "in.rle:2: '.oo.' is a drawing"},
        {"2o$2o\n3o", "whether its lines are one pattern"},
        {HEADER "\nbo$2bo$", "fewer rows than its header says"},
        {"1 " HEADER "\n2 bo$2bo$3o!", "in.rle:2: a blank follows 2"},
        {"3o!\nBO$2BO$3O!", "in.rle:2: 'B'"},
        {"xs4_33\nzz_LINEAR", "in.rle:2: 'zz_LINEAR'"},
        {"@ROOT a\n@CENSUS TABLE\nxs4_33 4", "in.rle:2: @CENSUS TABLE starts a haul"},
        {"3o!\n[[ ZOOM 4\n2o!", "the script that [[ starts on line 2 has no ]]"},
        {"3o!\n[[ ZOOM 4\n" HEADER "\n2o!\n[[ ZOOM 2 ]]", "in.rle:3: the script"},
    };
    char found[256];
    for (int i = 0; i < ASZ_COUNT_OF(cases); i++)
        refused(read_all(cases[i][0], found), cases[i][1]);
}

static void names_files_that_are_no_text(void **state) {
    (void)state;
    static const char cases[][2][16] = {
        {"\xFF\xFEo\0!\0", "UTF-16"}, {"\x1f\x8b\x08", "gzip"}, {"3o!", "zero bytes"}};
    asz_rle_reader *reader;
    for (int i = 0; i < ASZ_COUNT_OF(cases); i++) {
        put_bytes("in.rle", cases[i][0], sizeof cases[i][0]);
        asz_assert_ok(asz_rle_open("in.rle", NULL, &reader));
        refused(asz_rle_next(reader, &(asz_pattern){0}, &(asz_rle_entry){0}), cases[i][1]);
        asz_rle_close(reader);
    }
    refused(asz_rle_open("absent.rle", NULL, &reader), "absent.rle: No such file");
}

static bool after_two_waits(void *asked) {
    return ++*(int *)asked > 2;
}

static void a_silent_pipe_can_be_left(void **state) {
    (void)state;
    asz_rle_reader *reader;
    int asked = 0;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    asz_assert_ok(asz_rle_open("pipe", NULL, &reader));
    const asz_stopper stopper = {after_two_waits, &asked};
    asz_thread_set_stopper(&stopper);
    assert_int_equal(asz_rle_next(reader, &(asz_pattern){0}, &(asz_rle_entry){0}), ASZ_INTERRUPTED);
    asz_thread_set_stopper(NULL);
    asz_rle_close(reader);
}

static void writes_what_golly_does(void **state) {
    (void)state;
    asz_cell cells[] = {{-1, 5}, {0, 2}, {1, 3}, {1, 5}, {0, 5}};
    char *text;
    asz_assert_ok(asz_rle_write(&(asz_pattern){cells, 5, 5}, (asz_life_rule){0x48, 0xC}, "A\n3o!", &text));
    assert_string_equal(text, "#C A\nx = 3, y = 4, rule = B36/S23\nbo$2bo2$3o!\n");
    free(text);
}

static void what_is_written_is_read(void **state) {
    (void)state;
    uint64_t random = 2;
    asz_pattern pattern = {0}, back = {0};
    for (int i = 0; i < 200; i++) {
        const int64_t width = random_length(&random, 1, 3000), height = random_length(&random, 1, 3000);
        pattern.count = 0;
        for (int k = 0; k < 20 * i; k++)
            asz_assert_ok(asz_pattern_add(&pattern, (int32_t)random_between(&random, -width, 0),
                                          (int32_t)random_between(&random, -9, height)));
        char *text;
        asz_assert_ok(asz_rle_write(&pattern, (asz_life_rule){0}, NULL, &text));
        for (const char *line = text; *line != '\0'; line = strchr(line, '\n') + 1)
            assert_in_range(strcspn(line, "\n"), 1, 70);
        read_pattern(i % 2 == 0 ? text : strchr(text, '\n'), &back);
        asz_pattern_sort(&pattern);
        assert_true(same_shape(&pattern, &back));
        free(text);
    }
    asz_pattern_free(&pattern);
    asz_pattern_free(&back);
}

static void capitals_are_read_in_a_turkish_locale(void **state) {
    (void)state;
    assert_int_equal(setenv("LOCPATH", LOCALES, 1), 0);
    if (setlocale(LC_CTYPE, "dotless") == NULL)
        skip(); /* the build makes this locale where it has localedef */
    assert_int_not_equal(tolower('I'), 'i');
    char found[256];
    const asz_status status = read_all("x = 3, y = 3, rule = LIFEHISTORY\nBCB$2DA$AEC!", found);
    assert_non_null(setlocale(LC_CTYPE, "C"));
    asz_assert_ok(status);
    assert_string_equal(found, "LIFE " GLIDER);
}

int main(void) {
    const struct CMUnitTest tests[] = {SCRATCH_TEST(reads_what_people_write),
                                       SCRATCH_TEST(refuses_by_line_and_cause),
                                       SCRATCH_TEST(names_files_that_are_no_text),
                                       SCRATCH_TEST(a_silent_pipe_can_be_left),
                                       cmocka_unit_test(writes_what_golly_does),
                                       SCRATCH_TEST(what_is_written_is_read),
                                       SCRATCH_TEST(capitals_are_read_in_a_turkish_locale)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
