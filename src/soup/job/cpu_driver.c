#include <stdlib.h>

#include "base/sizes.h"
#include "soup/job/driver.h"
#include "soup/job/relay.h"

typedef struct {
    asz_life_driver driver;
    asz_life_driver_setup setup;
    asz_life_plan plan;
    int64_t end, reached;
    asz_life_range waiting;
    asz_life_relay *relay;
} cpu_driver;

/* The last runs are short, so that the threads end together. */
static asz_status take_soups(void *shared, asz_life_run *run) {
    const cpu_driver *self = shared;
    const int64_t share = asz_ceil_div(self->end - run->first, asz_life_crew_size(self->setup.crew));
    run->count = asz_min(run->count, share);
    return ASZ_OK;
}

static asz_status run_soups(void *shared, const asz_life_run *run, asz_life_worker *worker) {
    const cpu_driver *self = shared;
    for (int64_t i = 0; i < run->count; i++)
        ASZ_TRY(asz_life_worker_run_soup(worker, &self->plan, run->first + i));
    return ASZ_OK;
}

static asz_status begin(asz_life_driver *driver, const asz_life_plan *plan, int64_t first, int64_t end) {
    cpu_driver *self = (cpu_driver *)driver;
    asz_life_relay_stop(self->relay);
    self->plan = *plan;
    self->end = end;
    self->reached = first;
    self->waiting = (asz_life_range){0};
    return asz_life_relay_start(self->setup.crew, asz_context_pool(self->setup.context),
                                (asz_life_feed){take_soups, run_soups, self}, first, self->setup.batch,
                                &self->relay);
}

static asz_status extend(asz_life_driver *driver, asz_life_range range) {
    cpu_driver *self = (cpu_driver *)driver;
    self->waiting = range;
    return self->reached == self->end ? begin(driver, &self->plan, range.first, range.end) : ASZ_OK;
}

static asz_status next(asz_life_driver *driver, asz_census *census, int64_t *reached) {
    cpu_driver *self = (cpu_driver *)driver;
    ASZ_TRY(asz_life_relay_next(self->relay, census, reached, &(bool){false}));
    self->reached = *reached;
    return self->waiting.first < self->waiting.end ? extend(driver, self->waiting) : ASZ_OK;
}

static void close_driver(asz_life_driver *driver) {
    asz_life_relay_stop(((cpu_driver *)driver)->relay);
    free(driver);
}

asz_status asz_life_cpu_driver_open(const asz_life_driver_setup *setup, asz_life_driver **driver) {
    cpu_driver *self = malloc(sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for a search");
    *self = (cpu_driver){{begin, extend, next, close_driver}, *setup};
    *driver = &self->driver;
    return ASZ_OK;
}
