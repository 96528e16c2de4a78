#include "synthesis/data/scan.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/list.h"
#include "base/sizes.h"

typedef struct {
    asz_vis_file *file;
    int window;
    bool baselines;
    asz_row_visitor *visit;
    void *user;
    pthread_mutex_t lock;
} scan;

typedef struct {
    double uvw[3 * ASZ_SCAN_ROWS], times[ASZ_SCAN_ROWS];
    int32_t stations[2 * ASZ_SCAN_ROWS], fields[ASZ_SCAN_ROWS];
} coordinates;

static asz_status scan_rows(void *shared, int64_t item, int worker) {
    (void)worker;
    scan *self = shared;
    coordinates *room = malloc(sizeof *room);
    if (room == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to read %s", self->file->path);
    const int64_t first = item * ASZ_SCAN_ROWS;
    const asz_vis_rows rows = {.window = self->window,
                               .first_row = first,
                               .rows = asz_min(ASZ_SCAN_ROWS, self->file->windows[self->window].rows - first),
                               .uvw = self->baselines ? room->uvw : NULL,
                               .stations = self->baselines ? room->stations : NULL,
                               .times = room->times,
                               .fields = room->fields};
    asz_status status = self->file->read(self->file, &rows);
    if (status == ASZ_OK)
        status = self->visit(self->user, &rows, &self->lock);
    free(room);
    return status;
}

asz_status asz_scan_window(asz_pool *pool, asz_vis_file *file, int window, bool baselines,
                           asz_row_visitor *visit, void *user) {
    scan self = {file, window, baselines, visit, user, PTHREAD_MUTEX_INITIALIZER};
    const asz_status status = asz_parallel_for(pool, asz_ceil_div(file->windows[window].rows, ASZ_SCAN_ROWS),
                                               asz_pool_threads(pool), scan_rows, &self);
    pthread_mutex_destroy(&self.lock);
    return status;
}

static int compare_times(const void *a, const void *b) {
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

void asz_time_set_settle(asz_time_set *set) {
    if (set->count == 0)
        return;
    qsort(set->times, (size_t)set->count, sizeof(double), compare_times);
    int64_t kept = 1;
    for (int64_t i = 1; i < set->count; i++)
        if (set->times[i] != set->times[kept - 1])
            set->times[kept++] = set->times[i];
    set->count = kept;
}

static asz_status make_room(asz_time_set *set) {
    asz_time_set_settle(set);
    return ASZ_RESERVE_ARRAY(set->times, set->capacity, 2 * set->count + ASZ_SCAN_ROWS);
}

asz_status asz_time_set_add(asz_time_set *set, const asz_vis_rows *rows, const uint8_t *chosen) {
    double last = NAN;
    for (int64_t row = 0; row < rows->rows; row++) {
        const double time = rows->times[row];
        if (time == last || !isfinite(time) || (chosen != NULL && chosen[row] == 0))
            continue;
        if (set->count == set->capacity)
            ASZ_TRY(make_room(set));
        set->times[set->count++] = last = time;
    }
    return ASZ_OK;
}
