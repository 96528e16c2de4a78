#include "spec/delivery.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sizes.h"

typedef struct {
    asz_spec_group group;
    asz_range rows;
} parcel;

typedef struct {
    asz_spec_delivery *delivery;
    int product;
    pthread_t thread;
    int64_t posted, delivered;
    parcel parcels[ASZ_SPEC_SLOTS];
} lane;

struct asz_spec_delivery {
    asz_spec_route route;
    pid_t process;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    asz_failure failure;
    atomic_bool stopping;
    int lanes_started;
    lane lanes[];
};

static asz_status hand_over(const asz_spec_route *route, const asz_spec_rows *rows) {
    /* Stands unless a sink inside the library leaves its own. */
    asz_set_message("the caller's sink refused the rows of product %d", rows->product);
    return route->outlet.sink.take(route->outlet.sink.user, rows);
}

/* `place` counts the slot's antennas, after which comes their sum. */
static asz_status deliver_antenna(const lane *own, int slot, int64_t place, int64_t antenna) {
    const asz_spec_route *route = &own->delivery->route;
    const parcel *posted = &own->parcels[slot];
    const asz_spec_product *product = &route->plan->products[own->product];
    asz_spec_rows rows = {.product = route->plan->numbers[own->product],
                          .antenna = antenna,
                          .first_channel =
                              posted->group.channels.first - route->plan->selected.channels.first,
                          .channel_count = posted->group.channels.count,
                          .planes = asz_spec_planes(&route->plan->input, product)};
    const int64_t row_values = rows.planes * rows.channel_count * product->length;
    const int64_t rows_at_once = asz_spec_extent_of(route->plan, own->product).fetch_values / row_values;
    for (int64_t row = 0; row < posted->rows.count && !own->delivery->stopping; row += rows_at_once) {
        rows.first_row = posted->rows.first + row;
        rows.row_count = asz_min(rows_at_once, posted->rows.count - row);
        const asz_range values = {(place * posted->rows.count + row) * row_values,
                                  rows.row_count * row_values};
        ASZ_TRY(asz_pool_check(route->pool));
        ASZ_TRY(route->driver->fetch(route->driver_state, own->product, slot, values, &rows.values));
        ASZ_TRY(hand_over(route, &rows));
    }
    return ASZ_OK;
}

static asz_status deliver_slot(const lane *own, int slot) {
    const asz_spec_plan *plan = own->delivery->route.plan;
    const asz_range antennas = own->parcels[slot].group.antennas;
    for (int64_t place = 0; place < antennas.count; place++) {
        const int64_t antenna = antennas.first + place;
        if (antenna >= plan->own_rows.first && antenna < plan->own_rows.first + plan->own_rows.count)
            ASZ_TRY(deliver_antenna(own, slot, place, antenna));
    }
    return plan->weights != NULL ? deliver_antenna(own, slot, antennas.count, ASZ_SPEC_ANTENNA_SUM) : ASZ_OK;
}

static void *run_lane(void *argument) {
    lane *own = argument;
    asz_spec_delivery *delivery = own->delivery;
    pthread_mutex_lock(&delivery->lock);
    while (!delivery->stopping) {
        if (own->delivered == own->posted) {
            pthread_cond_wait(&delivery->changed, &delivery->lock);
            continue;
        }
        pthread_mutex_unlock(&delivery->lock);
        const asz_status status = deliver_slot(own, (int)(own->delivered % ASZ_SPEC_SLOTS));
        pthread_mutex_lock(&delivery->lock);
        if (asz_failure_keep(&delivery->failure, status) != ASZ_OK)
            delivery->stopping = true;
        own->delivered++;
        pthread_cond_broadcast(&delivery->changed);
    }
    pthread_mutex_unlock(&delivery->lock);
    return NULL;
}

asz_status asz_spec_delivery_open(asz_spec_route route, asz_spec_delivery **delivery) {
    const int products = route.plan->product_count;
    asz_spec_delivery *opened = malloc(sizeof *opened + (size_t)products * sizeof(lane));
    *delivery = opened;
    if (opened == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the delivery of rows");
    *opened = (asz_spec_delivery){.route = route,
                                  .process = getpid(),
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER};
    for (; opened->lanes_started < products; opened->lanes_started++) {
        lane *next = &opened->lanes[opened->lanes_started];
        *next = (lane){.delivery = opened, .product = opened->lanes_started};
        ASZ_TRY(asz_thread_start(&next->thread, run_lane, next));
    }
    return ASZ_OK;
}

void asz_spec_delivery_close(asz_spec_delivery *delivery) {
    if (delivery != NULL && delivery->process == getpid()) {
        pthread_mutex_lock(&delivery->lock);
        delivery->stopping = true;
        pthread_cond_broadcast(&delivery->changed);
        pthread_mutex_unlock(&delivery->lock);
        for (int i = 0; i < delivery->lanes_started; i++)
            pthread_join(delivery->lanes[i].thread, NULL);
    }
    free(delivery);
}

static asz_status wait_for_backlog(asz_spec_delivery *delivery, int product, int backlog) {
    if (delivery->process != getpid())
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "a job cannot go on in a forked child");
    const lane *watched = &delivery->lanes[product];
    pthread_mutex_lock(&delivery->lock);
    while (watched->posted - watched->delivered > backlog && !delivery->stopping)
        pthread_cond_wait(&delivery->changed, &delivery->lock);
    const asz_status status = asz_failure_raise(&delivery->failure);
    pthread_mutex_unlock(&delivery->lock);
    return status;
}

asz_status asz_spec_delivery_claim(asz_spec_delivery *delivery, int product, int *slot) {
    *slot = (int)(delivery->lanes[product].posted % ASZ_SPEC_SLOTS);
    return wait_for_backlog(delivery, product, ASZ_SPEC_SLOTS - 1);
}

void asz_spec_delivery_post(asz_spec_delivery *delivery, int product, asz_spec_group group, asz_range rows) {
    lane *own = &delivery->lanes[product];
    pthread_mutex_lock(&delivery->lock);
    own->parcels[own->posted++ % ASZ_SPEC_SLOTS] = (parcel){group, rows};
    pthread_cond_broadcast(&delivery->changed);
    pthread_mutex_unlock(&delivery->lock);
}

asz_status asz_spec_delivery_drain(asz_spec_delivery *delivery) {
    for (int product = 0; product < delivery->lanes_started; product++)
        ASZ_TRY(wait_for_backlog(delivery, product, 0));
    return ASZ_OK;
}
