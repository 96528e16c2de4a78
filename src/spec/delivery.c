#include "spec/delivery.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sizes.h"

enum {
    SINK_VALUES = 1 << 20,
    SLOT_VALUES_FOR_COURIER = 1 << 19, /* less is not worth a thread and its pinned buffer */
};

typedef struct lane lane;

typedef struct {
    lane *lane;
    pthread_t thread;
    asz_memory scratch;
} courier;

/* A product's. Its couriers share one parcel at a time. */
struct lane {
    asz_spec_delivery *delivery;
    int product;
    pthread_cond_t work_ready;
    int64_t posted, delivered;
    asz_spec_grid grids[ASZ_SPEC_SLOTS];
    int64_t tiles_taken, tiles_done; /* of the oldest parcel */
    asz_memory held;
    int64_t writer_bytes; /* that are charged to the budget */
    int couriers_started;
    courier couriers[ASZ_SPEC_MOST_COURIERS];
};

struct asz_spec_delivery {
    asz_spec_route route;
    asz_spec_tiler tiler;
    pid_t process;
    pthread_mutex_t lock;
    pthread_cond_t slot_freed;
    asz_failure failure;
    bool stopping;
    int lane_count;
    lane lanes[];
};

/* A sink is a tiler whose tiles are whole rows of the group. */
static asz_spec_tiling choose_rows(void *user, const asz_spec_plan *plan, int product, asz_spec_room room) {
    (void)user, (void)room;
    return asz_spec_flat_tiling(plan, product,
                                asz_max(SINK_VALUES, asz_spec_extent_of(plan, product).row_values));
}

static asz_status pass_rows(void *user, const asz_spec_tile *tile) {
    const asz_spec_route *route = user;
    int product = 0;
    while (route->plan->numbers[product] != tile->product)
        product++;
    const int64_t length = route->plan->products[product].length;
    const asz_spec_rows rows = {.product = tile->product,
                                .antenna = tile->antenna,
                                .first_row = tile->rows.first,
                                .row_count = tile->rows.count,
                                .first_channel = tile->channels.first / length,
                                .channel_count = tile->channels.count / length,
                                .planes = (int)tile->planes.count,
                                .values = tile->view.values};
    /* Stands unless a sink inside the library leaves its own. */
    asz_set_message("the caller's sink refused the rows of product %d", rows.product);
    return route->outlet.sink.take(route->outlet.sink.user, &rows);
}

static asz_status fetch(const courier *self, int slot, asz_spec_part *part) {
    const lane *own = self->lane;
    const asz_spec_route *route = &own->delivery->route;
    const asz_spec_tiler *tiler = &own->delivery->tiler;
    const int number = (int)(self - own->couriers);
    asz_spec_view *view = &part->tile.view;
    if (!route->plan->tilings[own->product].placed)
        return route->driver->fetch(route->driver_state, own->product, slot, number, part->patch, view);
    float *to = tiler->place(tiler->user, &part->tile, &view->pitch);
    view->values = to;
    return route->driver->fetch_to(route->driver_state, own->product, slot, number, part->patch, to,
                                   view->pitch);
}

static asz_status carry(const courier *self, int slot, int64_t index) {
    const lane *own = self->lane;
    const asz_spec_delivery *delivery = own->delivery;
    const asz_spec_route *route = &delivery->route;
    asz_spec_part part = asz_spec_part_at(&own->grids[slot], index);
    ASZ_TRY(asz_pool_check(route->pool));
    if (part.patch.lines > 0)
        ASZ_TRY(fetch(self, slot, &part));
    if (part.is_held)
        part.tile.view = asz_spec_hold(&own->grids[slot], &part, part.tile.view, own->held.data);
    part.tile.scratch = self->scratch.data;
    return part.finishes ? delivery->tiler.take(delivery->tiler.user, &part.tile) : ASZ_OK;
}

/* These three are called with the lock held. */
static bool has_tile(const lane *own) {
    const asz_spec_grid *grid = &own->grids[own->delivered % ASZ_SPEC_SLOTS];
    return own->delivered < own->posted &&
           own->tiles_taken < (own->tiles_done < grid->first_late ? grid->first_late : grid->count);
}

static void count_tile(lane *own, const asz_spec_grid *grid) {
    if (++own->tiles_done == grid->first_late || own->tiles_done == grid->count)
        pthread_cond_broadcast(&own->work_ready);
    if (own->tiles_done == grid->count) {
        own->tiles_taken = own->tiles_done = 0;
        own->delivered++;
        pthread_cond_broadcast(&own->delivery->slot_freed);
    }
}

static void stop(asz_spec_delivery *delivery) {
    delivery->stopping = true;
    pthread_cond_broadcast(&delivery->slot_freed);
    for (int i = 0; i < delivery->lane_count; i++)
        pthread_cond_broadcast(&delivery->lanes[i].work_ready);
}

static void *run_courier(void *argument) {
    const courier *self = argument;
    lane *own = self->lane;
    asz_spec_delivery *delivery = own->delivery;
    pthread_mutex_lock(&delivery->lock);
    while (!delivery->stopping) {
        if (!has_tile(own)) {
            pthread_cond_wait(&own->work_ready, &delivery->lock);
            continue;
        }
        const int slot = (int)(own->delivered % ASZ_SPEC_SLOTS);
        const int64_t index = own->tiles_taken++;
        pthread_mutex_unlock(&delivery->lock);
        const asz_status status = carry(self, slot, index);
        pthread_mutex_lock(&delivery->lock);
        if (asz_failure_keep(&delivery->failure, status) != ASZ_OK)
            stop(delivery);
        count_tile(own, &own->grids[slot]);
    }
    pthread_mutex_unlock(&delivery->lock);
    return NULL;
}

asz_status asz_spec_delivery_open(asz_spec_route route, asz_spec_delivery **delivery) {
    const int products = route.plan->product_count;
    asz_spec_delivery *self = *delivery = malloc(sizeof *self + (size_t)products * sizeof(lane));
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the delivery of rows");
    const asz_spec_tiler of_sink = {choose_rows, NULL, pass_rows, &self->route, .in_order = true};
    *self = (asz_spec_delivery){.route = route,
                                .tiler = route.outlet.tiler != NULL ? *route.outlet.tiler : of_sink,
                                .process = getpid(),
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .slot_freed = PTHREAD_COND_INITIALIZER,
                                .lane_count = products};
    for (int i = 0; i < products; i++)
        self->lanes[i] = (lane){.delivery = self, .product = i, .work_ready = PTHREAD_COND_INITIALIZER};
    return ASZ_OK;
}

static void release(asz_spec_delivery *delivery) {
    for (lane *own = delivery->lanes; own < delivery->lanes + delivery->lane_count; own++) {
        asz_budget_refund(delivery->route.host_budget, own->writer_bytes);
        own->writer_bytes = 0;
        asz_host_free(&own->held);
        for (int i = 0; i < ASZ_SPEC_MOST_COURIERS; i++)
            asz_host_free(&own->couriers[i].scratch);
    }
}

void asz_spec_delivery_close(asz_spec_delivery *delivery) {
    if (delivery == NULL)
        return;
    if (delivery->process == getpid()) {
        pthread_mutex_lock(&delivery->lock);
        stop(delivery);
        pthread_mutex_unlock(&delivery->lock);
        for (const lane *own = delivery->lanes; own < delivery->lanes + delivery->lane_count; own++)
            for (int i = 0; i < own->couriers_started; i++)
                pthread_join(own->couriers[i].thread, NULL);
    }
    release(delivery);
    free(delivery);
}

static asz_spec_tiling choose_tiling(const asz_spec_delivery *delivery, int product) {
    const asz_spec_route *route = &delivery->route;
    const int64_t half = asz_spec_spare_values(route->plan, route->host_budget->limit);
    const asz_spec_room room = asz_spec_room_of(route->plan, route->host_budget->limit);
    asz_spec_tiling tiling = delivery->tiler.choose(delivery->tiler.user, route->plan, product, room);
    const int64_t affordable =
        half / (asz_spec_tile_values(&tiling) + tiling.scratch_bytes / (int64_t)sizeof(float));
    const int64_t busy = asz_spec_extent_of(route->plan, product).slot_values / SLOT_VALUES_FOR_COURIER;
    const int64_t most =
        delivery->tiler.in_order ? 1 : asz_min(ASZ_SPEC_MOST_COURIERS, asz_pool_threads(route->pool));
    tiling.couriers = (int)asz_clamp(asz_min(tiling.couriers, asz_min(affordable, busy)), 1, most);
    return tiling;
}

asz_status asz_spec_delivery_allocate(asz_spec_delivery *delivery) {
    const asz_spec_route *route = &delivery->route;
    release(delivery);
    for (int product = 0; product < delivery->lane_count; product++)
        route->plan->tilings[product] = choose_tiling(delivery, product);
    ASZ_TRY(route->driver->allocate(route->driver_state));
    for (lane *own = delivery->lanes; own < delivery->lanes + delivery->lane_count; own++) {
        const asz_spec_tiling *tiling = &route->plan->tilings[own->product];
        const int64_t held_bytes =
            asz_size_mul(asz_spec_held_values(route->plan, own->product), sizeof(float));
        ASZ_TRY(asz_budget_charge(route->host_budget, tiling->writer_bytes));
        own->writer_bytes = tiling->writer_bytes;
        ASZ_TRY(asz_host_alloc(route->host_budget, held_bytes, &own->held));
        for (int i = 0; i < tiling->couriers; i++)
            ASZ_TRY(asz_host_alloc(route->host_budget, tiling->scratch_bytes, &own->couriers[i].scratch));
    }
    return ASZ_OK;
}

asz_status asz_spec_delivery_start(asz_spec_delivery *delivery) {
    const asz_spec_plan *plan = delivery->route.plan;
    for (lane *own = delivery->lanes; own < delivery->lanes + delivery->lane_count; own++) {
        if (delivery->tiler.begin != NULL)
            ASZ_TRY(delivery->tiler.begin(delivery->tiler.user, plan, own->product));
        for (; own->couriers_started < plan->tilings[own->product].couriers; own->couriers_started++) {
            courier *next = &own->couriers[own->couriers_started];
            next->lane = own;
            ASZ_TRY(asz_thread_start(&next->thread, run_courier, next));
        }
    }
    return ASZ_OK;
}

static asz_status wait_for_backlog(asz_spec_delivery *delivery, int product, int backlog) {
    if (delivery->process != getpid())
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a job cannot go on in a forked child");
    const lane *watched = &delivery->lanes[product];
    pthread_mutex_lock(&delivery->lock);
    while (watched->posted - watched->delivered > backlog && !delivery->stopping)
        pthread_cond_wait(&delivery->slot_freed, &delivery->lock);
    const asz_status status = asz_failure_raise(&delivery->failure);
    pthread_mutex_unlock(&delivery->lock);
    return status;
}

asz_status asz_spec_delivery_claim(asz_spec_delivery *delivery, int product, int *slot) {
    *slot = (int)(delivery->lanes[product].posted % ASZ_SPEC_SLOTS);
    return wait_for_backlog(delivery, product, ASZ_SPEC_SLOTS - 1);
}

static void post(lane *own, asz_spec_parcel parcel) {
    asz_spec_delivery *delivery = own->delivery;
    const asz_spec_grid grid =
        asz_spec_grid_of(delivery->route.plan, own->product, parcel, delivery->tiler.in_order);
    if (grid.count == 0)
        return;
    pthread_mutex_lock(&delivery->lock);
    own->grids[own->posted++ % ASZ_SPEC_SLOTS] = grid;
    pthread_cond_broadcast(&own->work_ready);
    pthread_mutex_unlock(&delivery->lock);
}

void asz_spec_delivery_post(asz_spec_delivery *delivery, int product, asz_spec_group group, asz_range rows) {
    const asz_spec_plan *plan = delivery->route.plan;
    const bool last = rows.first + rows.count == asz_spec_rows_in(&plan->products[product], plan->samples);
    post(&delivery->lanes[product], (asz_spec_parcel){group, rows, last});
}

asz_status asz_spec_delivery_drain(asz_spec_delivery *delivery) {
    for (int product = 0; product < delivery->lane_count; product++)
        ASZ_TRY(wait_for_backlog(delivery, product, 0));
    return ASZ_OK;
}

/* An endless plan could not tell which parcel was its last, so an empty one follows. */
asz_status asz_spec_delivery_finish(asz_spec_delivery *delivery) {
    ASZ_TRY(asz_spec_delivery_drain(delivery));
    for (lane *own = delivery->lanes; own < delivery->lanes + delivery->lane_count; own++) {
        if (own->posted == 0)
            continue;
        const asz_spec_parcel latest = own->grids[(own->posted - 1) % ASZ_SPEC_SLOTS].parcel;
        if (!latest.last)
            post(own, (asz_spec_parcel){latest.group, {latest.rows.first + latest.rows.count, 0}, true});
    }
    return asz_spec_delivery_drain(delivery);
}
