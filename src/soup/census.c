#include "soup/census.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/list.h"
#include "base/sizes.h"

static asz_status no_memory(void) {
    return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the census");
}

/* A slot holds its line's index plus 1, or 0 if it is free. */
static int64_t *slot_of(const asz_census *census, const char *code) {
    for (uint64_t hash = asz_hash_bytes(code, strlen(code));; hash++) {
        int64_t *slot = &census->slots[hash & (uint64_t)(census->slot_count - 1)];
        if (*slot == 0 || strcmp(census->lines[*slot - 1].code, code) == 0)
            return slot;
    }
}

static asz_status grow(asz_census *census) {
    const int64_t capacity = asz_max(32, 2 * census->capacity);
    asz_census_line *lines = reallocarray(census->lines, (size_t)capacity, sizeof *lines);
    if (lines == NULL)
        return no_memory();
    census->lines = lines;
    int64_t *slots = calloc(2 * (size_t)capacity, sizeof *slots);
    if (slots == NULL)
        return no_memory();
    free(census->slots);
    census->slots = slots;
    census->slot_count = 2 * capacity;
    census->capacity = capacity;
    for (int64_t i = 0; i < census->count; i++)
        *slot_of(census, lines[i].code) = i + 1;
    return ASZ_OK;
}

static asz_status count_line(asz_census *census, const char *code, int64_t count, asz_census_line **line) {
    if (census->count == census->capacity)
        ASZ_TRY(grow(census));
    int64_t *slot = slot_of(census, code);
    if (*slot == 0) {
        const char *copy = strdup(code);
        if (copy == NULL)
            return no_memory();
        census->lines[census->count] = (asz_census_line){.code = copy};
        *slot = ++census->count;
    }
    *line = &census->lines[*slot - 1];
    int64_t sum;
    if (__builtin_add_overflow((*line)->count, count, &sum))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the count of %s passes 2^63", code);
    (*line)->count = sum;
    return ASZ_OK;
}

void asz_census_line_add_sample(asz_census_line *line, int64_t soup) {
    int place = line->sample_count;
    while (place > 0 && line->samples[place - 1] > soup)
        place--;
    if (place == ASZ_CENSUS_SAMPLES || (place > 0 && line->samples[place - 1] == soup))
        return;
    line->sample_count += line->sample_count < ASZ_CENSUS_SAMPLES;
    for (int i = line->sample_count - 1; i > place; i--)
        line->samples[i] = line->samples[i - 1];
    line->samples[place] = soup;
}

asz_status asz_census_add(asz_census *census, const char *code, int64_t count, int64_t soup) {
    asz_census_line *line;
    ASZ_TRY(count_line(census, code, count, &line));
    if (soup != ASZ_NO_SOUP)
        asz_census_line_add_sample(line, soup);
    return ASZ_OK;
}

asz_status asz_census_add_unsettled(asz_census *census, int64_t soup) {
    ASZ_TRY(ASZ_RESERVE_ARRAY(census->unsettled, census->unsettled_capacity, census->unsettled_count + 1));
    census->unsettled[census->unsettled_count++] = soup;
    return ASZ_OK;
}

asz_status asz_census_merge(asz_census *census, const asz_census *more) {
    for (int64_t i = 0; i < more->count; i++) {
        const asz_census_line *from = &more->lines[i];
        asz_census_line *line;
        ASZ_TRY(count_line(census, from->code, from->count, &line));
        for (int k = 0; k < from->sample_count; k++)
            asz_census_line_add_sample(line, from->samples[k]);
    }
    for (int64_t i = 0; i < more->unsettled_count; i++)
        ASZ_TRY(asz_census_add_unsettled(census, more->unsettled[i]));
    return ASZ_OK;
}

const asz_census_line *asz_census_find(const asz_census *census, const char *code) {
    const int64_t slot = census->count > 0 ? *slot_of(census, code) : 0;
    return slot > 0 ? &census->lines[slot - 1] : NULL;
}

void asz_census_free(asz_census *census) {
    for (int64_t i = 0; i < census->count; i++)
        free((void *)census->lines[i].code);
    free(census->lines);
    free(census->slots);
    free(census->unsettled);
    *census = (asz_census){0};
}
