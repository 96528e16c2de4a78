/* Reducing this rank's portions. */
#include <stdlib.h>

#include "base/observer.h"
#include "base/paths.h"
#include "base/sizes.h"
#include "ranks/outputs.h"
#include "spec/team/team.h"

/* Shorter writes from many hosts into one file would fight over its blocks. */
enum { SHORTEST_DIRECT_BYTES = 256 << 10 };

typedef struct {
    const asz_spec_team *team;
    asz_ranks *ranks;
    asz_spec_split *splits;
    int passes;
    asz_spec_pooled *pooled; /* for each of the plan's products */
    char *pool_path;
    asz_outputs *pool;

    const asz_spec_split *split; /* of the pass in hand */
    asz_spec_portion portion;
    asz_observer observer;
    int64_t bytes_before, bytes_total;
} work;

static asz_spec_writer *writer_of(const work *self, int product) {
    return &self->team->writers[self->team->plan->numbers[product]];
}

static bool is_pooled(const work *self, const asz_spec_pooled *product) {
    const int64_t parts = product->split->channels;
    return writer_of(self, product->product)->format != &asz_spec_fil_format ||
           (parts > 1 && product->width / parts * (int64_t)sizeof(float) < SHORTEST_DIRECT_BYTES);
}

static asz_status open_pool(work *self) {
    const asz_spec_plan *plan = self->team->plan;
    const int64_t places = plan->own_rows.count + (plan->weights != NULL);
    int64_t bytes = 0;
    for (int i = 0; i < plan->product_count; i++) {
        const asz_spec_product *product = &plan->products[i];
        asz_spec_pooled *pooled = &self->pooled[i];
        *pooled = (asz_spec_pooled){&self->splits[self->passes > 1 ? i : 0],
                                    .product = i,
                                    .offset = bytes,
                                    .rows = asz_spec_rows_in(product, plan->samples),
                                    .planes = asz_spec_planes(&plan->input, product),
                                    .length = product->length,
                                    .width = plan->selected.channels.count * product->length};
        if (!is_pooled(self, pooled))
            continue;
        if (self->pool == NULL) {
            ASZ_TRY(asz_path_format(&self->pool_path, "%s.pool",
                                    asz_outputs_path(writer_of(self, i)->outputs, 0)));
            ASZ_TRY(asz_ranks_open_outputs(self->ranks, &self->pool_path, 1, false,
                                           asz_context_pool(self->team->context), &self->pool));
        }
        pooled->file = self->pool;
        bytes = asz_spec_pooled_line(pooled, places, (asz_range){0}, 0);
    }
    return ASZ_OK;
}

static asz_spec_tiling choose_tiles(void *user, const asz_spec_plan *plan, int product, asz_spec_room room) {
    const work *self = user;
    const asz_spec_writer *writer = writer_of(self, self->split->first_product + plan->numbers[product]);
    return asz_spec_fil_format.choose(writer, plan, product, room);
}

static asz_status take_tile(void *user, const asz_spec_tile *own) {
    const work *self = user;
    const asz_spec_plan *plan = self->team->plan;
    const asz_spec_pooled *pooled = &self->pooled[self->split->first_product + own->product];
    const asz_range rows = asz_spec_portion_rows(self->split, &self->portion, pooled->product);
    const asz_range coarse = {self->portion.group.channels.first - plan->selected.channels.first,
                              self->portion.group.channels.count};
    const int64_t place = asz_spec_place_of(plan, own);
    asz_spec_tile tile = *own;
    tile.rows =
        (asz_range){rows.first + own->rows.first, asz_min(own->rows.count, rows.count - own->rows.first)};
    if (tile.rows.count <= 0)
        return ASZ_OK;
    if (pooled->file != NULL)
        return asz_spec_write_flat(pooled->file, 0, asz_spec_pooled_line(pooled, place, coarse, 0),
                                   pooled->planes, coarse.count * pooled->length, &tile);
    tile.channels.first += coarse.first * pooled->length;
    return asz_spec_fil_format.take(writer_of(self, pooled->product), place, &tile);
}

static void pass_progress(void *user, int64_t done, int64_t total) {
    (void)total;
    const work *self = user;
    asz_report_progress(&self->observer, asz_min(self->bytes_before + done, self->bytes_total),
                        self->bytes_total);
}

static void pass_warning(void *user, const char *message) {
    asz_warn(&((const work *)user)->observer, "%s", message);
}

static int64_t bytes_of(const work *self, asz_spec_portion portion) {
    return asz_spec_bytes(&self->team->plan->input, portion.samples.count) * asz_spec_lines(portion.group);
}

static asz_status run_pass(work *self, const asz_spec_split *split) {
    const asz_spec_team *team = self->team;
    self->split = split;
    self->portion = asz_spec_portion_of(split, asz_ranks_own(self->ranks));
    if (self->portion.samples.count == 0)
        return ASZ_OK;
    asz_spec_request request = *team->request;
    request.products = team->plan->products + split->first_product;
    request.product_count = split->products;
    request.first_channel = self->portion.group.channels.first;
    request.channel_count = self->portion.group.channels.count;
    if (split->antennas > 1) {
        request.first_antenna = self->portion.group.antennas.first;
        request.antenna_count = self->portion.group.antennas.count;
    }
    const asz_spec_tiler tiler = {choose_tiles, NULL, take_tile, self};
    const asz_observer observer = {pass_progress, pass_warning, self};
    asz_raw_run_hooks hooks = team->hooks;
    hooks.outlet.tiler = &tiler;
    hooks.observer = &observer;
    hooks.samples = self->portion.samples;
    if (split != self->splits || !asz_ranks_leads(self->ranks))
        hooks.take_header = NULL;
    ASZ_TRY(asz_raw_reduce(team->context, team->recording, &request, &hooks, &(int64_t){0}));
    self->bytes_before += bytes_of(self, self->portion);
    return ASZ_OK;
}

static asz_status reduce(work *self) {
    const asz_spec_plan *plan = self->team->plan;
    if (self->splits == NULL || self->pooled == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of products");
    self->passes = asz_spec_split_plan(plan, asz_ranks_count(self->ranks), self->splits);
    ASZ_TRY(open_pool(self));
    self->observer = asz_ranks_sum_progress(self->ranks, self->team->hooks.observer);
    for (int pass = 0; pass < self->passes; pass++)
        self->bytes_total +=
            bytes_of(self, asz_spec_portion_of(&self->splits[pass], asz_ranks_own(self->ranks)));
    pass_progress(self, 0, 0);
    for (int pass = 0; pass < self->passes; pass++)
        ASZ_TRY(run_pass(self, &self->splits[pass]));
    if (self->pool != NULL)
        ASZ_TRY(asz_ranks_flush_outputs(self->ranks, self->pool));
    for (int i = 0; i < plan->product_count; i++)
        if (self->pooled[i].file != NULL)
            ASZ_TRY(asz_spec_retile(self->team, &self->pooled[i]));
    return asz_ranks_meet(self->ranks); /* before rank 0 removes the pool */
}

asz_status asz_spec_team_reduce(const asz_spec_team *team) {
    const size_t products = (size_t)team->plan->product_count;
    work self = {team, asz_context_ranks(team->context), calloc(products, sizeof(asz_spec_split)),
                 .pooled = calloc(products, sizeof(asz_spec_pooled))};
    const asz_status status = reduce(&self);
    asz_outputs_close(self.pool);
    free(self.pool_path);
    free(self.splits);
    free(self.pooled);
    return status;
}
