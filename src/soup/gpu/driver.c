/* Keeps two batches on the GPU while the host finishes a third. */
#include "soup/job/driver.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/sizes.h"
#include "soup/gpu/finish.h"

enum { FLIGHTS = 2, FIRST_BATCH = 256, GROWTH = 4, REPORTS_FOR_EACH_FIRST_SOUP = 64 };
enum {
    USUAL_SOUPS = 1 << 22,
    MOST_SOUPS = 1 << 28,
    MOST_KEYS = 1 << 16,
    MOST_REPORTS = 1 << 18,
    LEAST_ROOM = 64
};

/* The host must finish a batch in this time, and its slowest soup may take a fifth of a second. */
static const double batch_seconds = 0.5;

typedef struct {
    asz_life_driver driver;
    asz_life_driver_setup setup;
    asz_gpu *gpu;
    asz_life_kernels kernels;
    asz_life_room room;
    asz_life_flight flights[FLIGHTS];
    asz_life_keys keys;
    asz_life_finisher finisher;

    asz_life_plan plan;
    int64_t next_soup, end, batch;
    asz_life_range waiting;
    int earlier_flight;
    double landed_at;
} gpu_driver;

static asz_status launch(gpu_driver *self, asz_life_flight *flight) {
    if (self->next_soup == self->end && self->waiting.first < self->waiting.end) {
        self->next_soup = self->waiting.first;
        self->end = self->waiting.end;
        self->waiting = (asz_life_range){0};
    }
    const int64_t soups = asz_min(self->batch, self->end - self->next_soup);
    if (soups == 0)
        return ASZ_OK;
    ASZ_TRY(asz_life_flight_launch(flight, &self->kernels, &self->plan, &self->keys, self->next_soup, soups));
    self->next_soup += soups;
    return ASZ_OK;
}

static asz_status extend(asz_life_driver *driver, asz_life_range range) {
    gpu_driver *self = (gpu_driver *)driver;
    self->waiting = range;
    for (int i = 0; i < FLIGHTS; i++) {
        asz_life_flight *flight = &self->flights[(self->earlier_flight + i) % FLIGHTS];
        if (flight->soups == 0)
            ASZ_TRY(launch(self, flight));
    }
    return ASZ_OK;
}

/* Batches start small, since every cluster is reported until its key is known. */
static asz_status begin(asz_life_driver *driver, const asz_life_plan *plan, int64_t first, int64_t end) {
    gpu_driver *self = (gpu_driver *)driver;
    self->plan = *plan;
    self->next_soup = self->end = first;
    self->batch = asz_clamp(self->room.reports / REPORTS_FOR_EACH_FIRST_SOUP, 1,
                            asz_min(FIRST_BATCH, self->room.soups));
    self->earlier_flight = 0;
    self->landed_at = asz_clock_seconds();
    asz_life_keys_forget(&self->keys);
    for (int i = 0; i < FLIGHTS; i++)
        self->flights[i].soups = 0;
    return extend(driver, (asz_life_range){first, end});
}

/* As many as take a batch's time, unless the caller chose, and leave half the room for reports free. */
static void choose_batch(gpu_driver *self) {
    const asz_life_landing *last = &self->finisher.landing;
    const double now = asz_clock_seconds(), rate = (double)last->soups / (now - self->landed_at + 1e-6);
    int64_t soups = asz_min(GROWTH * self->batch, last->soups * self->room.reports / (2 * last->reports + 1));
    if (self->setup.batch == 0)
        soups = asz_min(soups, asz_max((int64_t)(rate * batch_seconds), self->batch / 2));
    self->batch = asz_clamp(soups, asz_min(LEAST_ROOM, self->room.soups), self->room.soups);
    self->landed_at = now;
}

static asz_status next(asz_life_driver *driver, asz_census *census, int64_t *reached) {
    gpu_driver *self = (gpu_driver *)driver;
    asz_life_flight *flight = &self->flights[self->earlier_flight];
    const asz_life_landing *landing = &self->finisher.landing;
    *reached = self->end;
    if (flight->soups == 0)
        return ASZ_OK;
    ASZ_TRY(asz_pool_check(asz_context_pool(self->setup.context)));
    self->earlier_flight = (self->earlier_flight + 1) % FLIGHTS;
    ASZ_TRY(asz_life_flight_land(flight, &self->finisher.landing));
    choose_batch(self);
    ASZ_TRY(launch(self, flight));
    *reached = landing->first + landing->soups;
    return asz_life_finish(&self->finisher, self->setup.crew, &self->plan, &self->keys, census);
}

static void release(gpu_driver *self) {
    for (int i = 0; i < FLIGHTS; i++)
        asz_life_flight_close(self->gpu, &self->flights[i]);
    asz_life_keys_close(&self->keys);
    asz_life_finisher_close(&self->finisher);
}

static void close_driver(asz_life_driver *driver) {
    gpu_driver *self = (gpu_driver *)driver;
    release(self);
    asz_life_kernels_close(&self->kernels);
    free(self);
}

/* The crew has the other half of the host's budget. */
static asz_status allocate(gpu_driver *self) {
    asz_budgets *budgets = self->setup.budgets;
    const int64_t host_bytes =
        self->room.keys * ASZ_HOST_BYTES_FOR_EACH_KEY + asz_life_finisher_bytes(self->room);
    ASZ_TRY(asz_budget_check(&budgets->host, 2 * host_bytes));
    ASZ_TRY(asz_budget_check(&budgets->device, FLIGHTS * asz_life_flight_bytes(self->room)));
    for (int i = 0; i < FLIGHTS; i++)
        ASZ_TRY(asz_life_flight_open(self->gpu, &budgets->device, self->room, &self->flights[i]));
    ASZ_TRY(asz_life_keys_open(&budgets->host, self->room.keys, &self->keys));
    return asz_life_finisher_open(&budgets->host, self->room, &self->finisher);
}

/* Universes take nearly all the memory, so the rest shrinks only once they are few. False if nothing can. */
static bool shrink(gpu_driver *self) {
    asz_life_room *room = &self->room, rest = *room;
    rest.universes = 0;
    const int64_t rest_bytes = asz_life_flight_bytes(rest);
    const bool rest_can_shrink = room->soups > LEAST_ROOM || room->reports > LEAST_ROOM;
    const bool rest_is_large = asz_life_flight_bytes(*room) < 2 * rest_bytes ||
                               2 * rest_bytes > asz_budget_left(&self->setup.budgets->host);
    if (rest_can_shrink && (rest_is_large || room->universes == 1))
        *room = (asz_life_room){room->universes, asz_ceil_div(room->soups, 2),
                                asz_max(room->keys / 2, LEAST_ROOM), asz_max(room->reports / 2, LEAST_ROOM)};
    else if (room->universes > 1)
        room->universes = room->universes * 3 / 4;
    else
        return false;
    return true;
}

static asz_status prepare(gpu_driver *self) {
    ASZ_TRY(asz_context_need_gpu(self->setup.context, &self->gpu));
    ASZ_TRY(asz_life_kernels_open(self->gpu, self->setup.rule, &self->kernels));
    const int64_t soups = self->setup.batch > 0 ? asz_min(self->setup.batch, MOST_SOUPS) : USUAL_SOUPS;
    const int64_t warps =
        (int64_t)asz_gpu_limits_of(self->gpu)->multiprocessors * asz_life_resident_warps(self->gpu);
    self->room = (asz_life_room){asz_min(asz_min(warps, soups), ASZ_GPU_MOST_UNIVERSES), soups, MOST_KEYS,
                                 MOST_REPORTS};
    asz_status status;
    while ((status = allocate(self)) == ASZ_NO_MEMORY) {
        release(self);
        if (!shrink(self))
            break;
    }
    return status;
}

asz_status asz_life_gpu_driver_open(const asz_life_driver_setup *setup, asz_life_driver **driver) {
    gpu_driver *self = calloc(1, sizeof *self);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the search");
    self->driver = (asz_life_driver){begin, extend, next, close_driver};
    self->setup = *setup;
    const asz_status status = prepare(self);
    if (status == ASZ_OK)
        *driver = &self->driver;
    else
        close_driver(&self->driver);
    return status;
}
