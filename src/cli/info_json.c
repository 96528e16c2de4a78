/* A sheet's facts, as one line of JSON. */
#include <math.h>
#include <stdio.h>

#include "cli.h"
#include "info.h"
#include "text.h"

#ifdef ASZ_HAVE_JANSSON
#include <jansson.h>

static void put(asz_cli_sheet *sheet, const char *key, json_t *value) {
    if (sheet->facts == NULL)
        json_decref(value);
    else if (json_object_set_new(sheet->facts, key, value) != 0)
        sheet->incomplete = true;
}

int asz_cli_facts_begin(asz_cli_sheet *sheet) {
    *sheet = (asz_cli_sheet){.facts = json_object()};
    return sheet->facts != NULL ? ASZ_EXIT_OK : ASZ_CLI_FAIL("no memory for the JSON");
}

int asz_cli_facts_end(asz_cli_sheet *sheet) {
    const bool failed = sheet->incomplete ||
                        (json_object_size(sheet->facts) > 0 &&
                         (json_dumpf(sheet->facts, stdout, JSON_ENSURE_ASCII) != 0 || putchar('\n') == EOF));
    json_decref(sheet->facts);
    sheet->facts = NULL;
    return failed ? ASZ_CLI_FAIL("cannot write the JSON: %m") : ASZ_EXIT_OK;
}

void asz_cli_fact_text(asz_cli_sheet *sheet, const char *key, const char *bytes) {
    asz_cli_words words;
    put(sheet, key, bytes != NULL ? json_string(asz_cli_valid_text(bytes, &words)) : json_null());
}

void asz_cli_fact_integer(asz_cli_sheet *sheet, const char *key, int64_t value) {
    put(sheet, key, json_integer(value));
}

void asz_cli_fact_real(asz_cli_sheet *sheet, const char *key, double value) {
    put(sheet, key, isfinite(value) ? json_real(value) : json_null());
}

void asz_cli_fact_flag(asz_cli_sheet *sheet, const char *key, bool value) {
    put(sheet, key, json_boolean(value));
}

#else

int asz_cli_facts_begin(asz_cli_sheet *sheet) {
    (void)sheet;
    return ASZ_CLI_FAIL(
        "--json needs Jansson, which this build lacks; install libjansson-dev and build again");
}

int asz_cli_facts_end(asz_cli_sheet *sheet) {
    (void)sheet;
    return ASZ_EXIT_OK;
}

void asz_cli_fact_text(asz_cli_sheet *sheet, const char *key, const char *bytes) {
    (void)sheet, (void)key, (void)bytes;
}

void asz_cli_fact_integer(asz_cli_sheet *sheet, const char *key, int64_t value) {
    (void)sheet, (void)key, (void)value;
}

void asz_cli_fact_real(asz_cli_sheet *sheet, const char *key, double value) {
    (void)sheet, (void)key, (void)value;
}

void asz_cli_fact_flag(asz_cli_sheet *sheet, const char *key, bool value) {
    (void)sheet, (void)key, (void)value;
}

#endif
