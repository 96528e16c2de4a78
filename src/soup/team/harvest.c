#include "soup/team/harvest.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* A letter is this, the unsettled soups, and then each line followed by its code. */
typedef struct {
    asz_life_range soups;
    double rate;
    int64_t lines, unsettled;
} heading;

asz_status asz_life_harvest_post(asz_ranks *ranks, const asz_life_harvest *harvest) {
    const asz_census *census = &harvest->census;
    asz_text letter;
    asz_text_open(&letter);
    asz_text_add_bytes(&letter,
                       &(heading){harvest->soups, harvest->rate, census->count, census->unsettled_count},
                       sizeof(heading));
    for (int64_t i = 0; i < census->unsettled_count; i++)
        asz_text_add_bytes(&letter, &census->unsettled[i], sizeof(int64_t));
    for (const asz_census_line *line = census->lines; line != census->lines + census->count; line++) {
        asz_text_add_bytes(&letter, line, sizeof *line);
        asz_text_add_bytes(&letter, line->code, strlen(line->code) + 1);
    }
    char *bytes = NULL;
    ASZ_TRY(asz_text_take(&letter, &bytes));
    const asz_status status = asz_letter_post(ranks, 0, bytes, (int64_t)letter.size);
    free(bytes);
    return status;
}

static const char *copy_out(const char *from, void *to, size_t bytes) {
    memcpy(to, from, bytes);
    return from + bytes;
}

asz_status asz_life_harvest_read(const asz_letter *letter, asz_life_harvest *harvest) {
    heading head;
    const char *next = copy_out(letter->data, &head, sizeof head);
    *harvest = (asz_life_harvest){head.soups, head.rate};
    for (int64_t i = 0, soup = 0; i < head.unsettled; i++) {
        next = copy_out(next, &soup, sizeof soup);
        ASZ_TRY(asz_census_add_unsettled(&harvest->census, soup));
    }
    for (int64_t i = 0; i < head.lines; i++) {
        asz_census_line line;
        const char *code = copy_out(next, &line, sizeof line);
        line.code = code;
        next = code + strlen(code) + 1;
        ASZ_TRY(asz_census_merge(&harvest->census, &(asz_census){&line, 1}));
    }
    return ASZ_OK;
}

/* In the order of their soups. */
typedef struct asz_life_stack {
    struct asz_life_stack *next;
    asz_life_range soups;
    asz_census census;
} stack;

static void remove_stack(stack **link) {
    stack *gone = *link;
    *link = gone->next;
    asz_census_free(&gone->census);
    free(gone);
}

asz_status asz_life_barn_put(asz_life_barn *barn, asz_life_harvest *harvest) {
    stack **link = barn;
    while (*link != NULL && (*link)->soups.first < harvest->soups.first)
        link = &(*link)->next;
    stack *added = malloc(sizeof *added);
    if (added == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the census");
    *added = (stack){*link, harvest->soups, harvest->census};
    *link = added;
    harvest->census = (asz_census){0};
    for (stack *each = *barn; each != NULL; each = each->next)
        while (each->next != NULL && each->next->soups.first == each->soups.end) {
            ASZ_TRY(asz_census_merge(&each->census, &each->next->census));
            each->soups.end = each->next->soups.end;
            remove_stack(&each->next);
        }
    return ASZ_OK;
}

int64_t asz_life_barn_take(asz_life_barn *barn, int64_t first, asz_census *census) {
    if (*barn == NULL || (*barn)->soups.first != first)
        return first;
    const int64_t end = (*barn)->soups.end;
    *census = (*barn)->census;
    (*barn)->census = (asz_census){0};
    remove_stack(barn);
    return end;
}

void asz_life_barn_free(asz_life_barn *barn) {
    while (*barn != NULL)
        remove_stack(barn);
}
