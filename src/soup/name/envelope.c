#include "soup/name/envelope.h"

#include <stdlib.h>

#include "soup/name/board.h"

typedef struct {
    asz_board phase, all;
    asz_pattern marks; /* the cluster's own cells are among them */
    asz_sets pieces;
} envelope;

static asz_status mark(asz_life_rule rule, const asz_pattern *cluster, int64_t period, envelope *found) {
    ASZ_TRY(asz_board_load(&found->phase, cluster));
    for (int64_t generation = 0; generation < period; generation++) {
        if (generation > 0)
            ASZ_TRY(asz_board_step(&found->phase, rule));
        ASZ_TRY(asz_board_unite(&found->all, &found->phase));
    }
    return asz_board_cells(&found->all, &found->marks);
}

/* Joins each mark to those near it that come before it. */
static void join_marks(const asz_pattern *marks, asz_sets *pieces) {
    for (int rows = 0; rows <= 2; rows++) {
        const int columns = rows < 2 ? 2 : 1;
        for (int32_t i = 0, first = 0; i < marks->count; i++) {
            const int64_t middle = asz_place_of(marks->cells[i]) - rows * ASZ_PLACE_ROW;
            while (asz_place_of(marks->cells[first]) < middle - columns)
                first++;
            for (int32_t j = first; j < i && asz_place_of(marks->cells[j]) <= middle + columns; j++)
                asz_sets_join(pieces, i, j);
        }
    }
}

static asz_status cut(asz_life_rule rule, const asz_pattern *cluster, int64_t period, envelope *found,
                      asz_sets *groups) {
    ASZ_TRY(mark(rule, cluster, period, found));
    ASZ_TRY(asz_sets_reset(&found->pieces, found->marks.count));
    join_marks(&found->marks, &found->pieces);
    /* The marks are numbered after the cells, so that a cell names each group and they can be left off. */
    ASZ_TRY(asz_sets_reset(groups, cluster->count + found->marks.count));
    for (int32_t cell = 0, at = 0; cell < cluster->count; cell++) {
        while (asz_place_of(found->marks.cells[at]) < asz_place_of(cluster->cells[cell]))
            at++;
        asz_sets_join(groups, cell, (int32_t)cluster->count + asz_sets_find(&found->pieces, at));
    }
    groups->count = cluster->count;
    groups->distinct = found->pieces.distinct;
    return ASZ_OK;
}

asz_status asz_envelope_cut(asz_life_rule rule, const asz_pattern *cluster, int64_t period,
                            asz_sets *groups) {
    envelope found = {0};
    const asz_status status = cut(rule, cluster, period, &found, groups);
    asz_board_free(&found.phase);
    asz_board_free(&found.all);
    asz_pattern_free(&found.marks);
    free(found.pieces.items);
    return status;
}
