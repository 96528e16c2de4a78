/* Setting up the poles, and reading their current. */
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/observer.h"
#include "maxwell/matter/bodies.h"
#include "maxwell/matter/poles_state.h"

/* Layers of a medium are no faster than its bulk, but for the factor by which a point's permittivity may fall
 * short of theirs. */
double asz_mx_poles_squared_rate(const asz_mx_scene *scene) {
    double greatest = 1, most = 0;
    for (int m = 0; m < scene->medium_count; m++)
        greatest = fmax(greatest, scene->media[m].permittivity);
    const double shortfall = greatest * pow(asz_mx_fastest_speed(scene), 2);
    for (int m = 0; m < scene->medium_count; m++) {
        const asz_mx_medium *medium = &scene->media[m];
        double plasma = 0, resonance = 0;
        for (int p = 0; p < medium->pole_count; p++) {
            const asz_mx_pole *pole = &medium->poles[p];
            plasma += pole->strength * pole->plasma * pole->plasma / medium->permittivity;
            resonance = fmax(resonance, pole->resonance * pole->resonance);
        }
        most = fmax(most, shortfall * plasma + resonance);
    }
    return most;
}

static asz_mx_box plane_of(asz_mx_box box, int z) {
    box.first[2] = z;
    box.end[2] = z + 1;
    return box;
}

/* Returns whether another dispersive medium lies across the same surface. */
static bool lay_out_point(const asz_mx_scene *scene, int medium, const asz_mx_mix *mix,
                          double layout[ASZ_MX_LAYOUT]) {
    double inverse_permittivity = 1;
    bool shared = false;
    for (int i = 0; i < mix->count; i++) {
        const asz_mx_medium *layer = &scene->media[mix->media[i]];
        inverse_permittivity += mix->shares[i] * (1 / layer->permittivity - 1);
        if (mix->media[i] == medium)
            layout[ASZ_MX_SHARE] += mix->shares[i];
        else
            shared |= layer->pole_count > 0;
    }
    if (layout[ASZ_MX_SHARE] == 0)
        return false;
    layout[ASZ_MX_EXCESS] = 1 / (inverse_permittivity * scene->media[medium].permittivity) - 1;
    for (int i = 0; i < 3; i++)
        layout[ASZ_MX_NORMAL + i] = mix->normal[i];
    return shared;
}

typedef struct {
    const asz_mx_scene *scene;
    const asz_mx_bodies *bodies;
    int medium;
    asz_mx_box plane;
    double *layout;
    asz_mx_box *contacts; /* of each row */
} laying;

static asz_status lay_out_row(void *shared, int64_t row, int worker) {
    (void)worker;
    const laying *work = shared;
    const int width = asz_mx_side(work->plane, 0), y = work->plane.first[1] + (int)row,
              z = work->plane.first[2];
    work->contacts[row] = (asz_mx_box){0};
    for (int i = 0; i < width; i++) {
        const int x = work->plane.first[0] + i;
        const asz_mx_mix mix = asz_mx_mix_at(work->bodies, (const int[]){x, y, z});
        double layout[ASZ_MX_LAYOUT] = {0};
        if (lay_out_point(work->scene, work->medium, &mix, layout))
            work->contacts[row] =
                asz_mx_join(work->contacts[row], (asz_mx_box){{x, y, z}, {x + 1, y + 1, z + 1}});
        for (int c = 0; c < ASZ_MX_LAYOUT; c++)
            work->layout[c * asz_mx_volume(work->plane) + row * width + i] = layout[c];
    }
    return ASZ_OK;
}

static asz_status lay_out_plane(asz_mx_engine *engine, laying *work, asz_mx_dispersion *own) {
    asz_pool *pool = asz_context_pool(asz_mx_engine_device(engine)->context);
    const int rows = asz_mx_side(work->plane, 1);
    ASZ_TRY(asz_parallel_for(pool, rows, asz_pool_threads(pool), lay_out_row, work));
    for (int row = 0; row < rows; row++)
        own->contact = asz_mx_join(own->contact, work->contacts[row]);
    return asz_mx_sheet_write(engine, own->layout, work->plane, work->layout);
}

static asz_status join_ranks_boxes(asz_ranks *ranks, asz_mx_box *box) {
    int64_t ends[2][3];
    for (int axis = 0; axis < 3; axis++) {
        ends[0][axis] = asz_mx_volume(*box) > 0 ? -box->first[axis] : -INT32_MAX;
        ends[1][axis] = asz_mx_volume(*box) > 0 ? box->end[axis] : 0;
    }
    ASZ_TRY(asz_ranks_vote(ranks, (int64_t *)ends, 6));
    for (int axis = 0; axis < 3 && ends[1][axis] > 0; axis++) {
        box->first[axis] = (int)-ends[0][axis];
        box->end[axis] = (int)ends[1][axis];
    }
    return ASZ_OK;
}

static asz_status lay_out(asz_mx_engine *engine, const asz_mx_bodies *bodies, int medium,
                          asz_mx_dispersion *own) {
    const int64_t values = ASZ_MX_LAYOUT * asz_mx_volume(plane_of(own->box, 0));
    const int64_t bytes =
        values * (int64_t)sizeof(double) + asz_mx_side(own->box, 1) * (int64_t)sizeof(asz_mx_box);
    asz_memory memory;
    ASZ_TRY(asz_host_alloc(asz_mx_engine_host(engine), bytes, &memory));
    laying work = {asz_mx_engine_plan(engine)->scene, bodies, medium, .layout = memory.data,
                   .contacts = (asz_mx_box *)((double *)memory.data + values)};
    asz_status status = ASZ_OK;
    const asz_mx_window *held = asz_mx_held_planes(engine);
    for (int place = 0; status == ASZ_OK && place < asz_mx_window_count(held, own->box); place++) {
        work.plane = plane_of(own->box, asz_mx_window_plane(held, own->box, place));
        status = lay_out_plane(engine, &work, own);
    }
    asz_host_free(&memory);
    return status == ASZ_OK ? join_ranks_boxes(asz_mx_engine_ranks(engine), &own->contact) : status;
}

static int components_of(const asz_mx_pole *pole) {
    return pole->resonance != 0 ? 2 * ASZ_MX_POLARISATION : ASZ_MX_POLARISATION;
}

static asz_status open_sheet(asz_mx_engine *engine, const asz_mx_dispersion *own, const char *what,
                             asz_mx_sheet_kind kind, int components, asz_mx_sheet **sheet) {
    char name[ASZ_PATH_BYTES];
    (void)snprintf(name, sizeof name, "%s of %s", what, own->medium->name);
    return asz_mx_sheet_open(engine, (asz_mx_sheet_spec){name, kind, own->box, components}, sheet);
}

static void warn_of_ends_in_cpml(const asz_mx_engine *engine, const asz_mx_dispersion *own) {
    const asz_mx_scene *scene = asz_mx_engine_plan(engine)->scene;
    for (int face = 0; face < 6; face++) {
        const int axis = face / 2, index = face % 2 == 0 ? own->box.first[axis] : own->box.end[axis] - 1;
        if (scene->axes[axis].absorber != ASZ_MX_CPML || asz_mx_spans(&scene->inner, axis, index) ||
            index == 0 || index == scene->axes[axis].points - 1)
            continue;
        asz_warn(
            asz_mx_engine_observer(engine),
            "the dispersive medium '%s' ends within the CPML along %c, which can amplify the waves on that "
            "surface; let it end well before the layer, or run on past the box",
            own->medium->name, asz_mx_axis_name(scene->swap, axis));
        return;
    }
}

static asz_status open_medium(asz_mx_engine *engine, const asz_mx_bodies *bodies, int medium,
                              asz_mx_dispersion *own) {
    const asz_mx_scene *scene = asz_mx_engine_plan(engine)->scene;
    const asz_mx_points points = scene->media[medium].current_points;
    own->medium = &scene->media[medium];
    own->first_value = asz_mx_engine_reserve(engine, 3 * points.count);
    if (own->medium->pole_count > 0)
        own->box = asz_mx_body_box(bodies, medium);
    if (asz_mx_volume(own->box) == 0)
        return ASZ_OK;
    warn_of_ends_in_cpml(engine, own);
    if (points.count > 0)
        ASZ_TRY(asz_mx_engine_keep(engine, points.points, 3 * points.count, sizeof(int), &own->points));
    ASZ_TRY(open_sheet(engine, own, "surface charge", ASZ_MX_EVOLVING, 1, &own->charge));
    for (int p = 0; p < own->medium->pole_count; p++) {
        char what[32];
        (void)snprintf(what, sizeof what, "pole %d", p + 1);
        ASZ_TRY(open_sheet(engine, own, what, ASZ_MX_EVOLVING, components_of(&own->medium->poles[p]),
                           &own->states[p]));
    }
    ASZ_TRY(open_sheet(engine, own, "layout", ASZ_MX_FIXED, ASZ_MX_LAYOUT, &own->layout));
    ASZ_TRY(lay_out(engine, bodies, medium, own));
    if (!scene->waves_drive_poles && asz_mx_volume(own->contact) == 0)
        return ASZ_OK;
    return open_sheet(engine, own, "driver", ASZ_MX_SCRATCH, ASZ_MX_COMPONENTS, &own->driver);
}

static void close_part(asz_mx_part *part) {
    free(part);
}

asz_status asz_mx_poles_open(asz_mx_engine *engine, const asz_mx_bodies *bodies, asz_mx_waves *waves,
                             asz_mx_poles **poles) {
    const asz_mx_scene *scene = asz_mx_engine_plan(engine)->scene;
    bool wanted = false;
    for (int m = 0; m < scene->medium_count; m++)
        wanted |= scene->media[m].pole_count > 0 || scene->media[m].current_points.count > 0;
    *poles = NULL;
    if (!wanted)
        return ASZ_OK;
    asz_mx_poles *self = calloc(1, sizeof *self + (size_t)scene->medium_count * sizeof *self->media);
    if (self == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the poles");
    const asz_mx_part part = {.before_step = asz_mx_poles_damp,
                              .after_step = asz_mx_poles_calm,
                              .after_stage = asz_mx_poles_advance,
                              .measure = asz_mx_poles_measure,
                              .close = close_part};
    *self = (asz_mx_poles){part, engine, waves, scene->medium_count};
    ASZ_TRY(asz_mx_engine_add(engine, &self->part));
    for (int m = 0; m < self->count; m++)
        ASZ_TRY(open_medium(engine, bodies, m, &self->media[m]));
    *poles = self;
    return ASZ_OK;
}

int64_t asz_mx_poles_first_value(const asz_mx_poles *poles, int medium) {
    return poles != NULL ? poles->media[medium].first_value : -1;
}

/* `layout` and `state` are dense over the plane, which lies in the box that `current` is dense over. */
static void add_plane(asz_mx_box plane, const double *layout, const double *state, double unit,
                      asz_mx_box box, double *current) {
    const int64_t points = asz_mx_volume(plane), width = asz_mx_side(plane, 0);
    const double *normal = layout + ASZ_MX_NORMAL * points;
    for (int64_t i = 0; i < points; i++) {
        const int64_t row = (int64_t)(plane.first[2] - box.first[2]) * asz_mx_side(box, 1) + plane.first[1] -
                            box.first[1] + i / width;
        const int64_t place = row * asz_mx_side(box, 0) + plane.first[0] - box.first[0] + i % width;
        double across = 0;
        for (int c = 0; c < 3; c++)
            across += normal[c * points + i] * state[c * points + i];
        for (int c = 0; c < 3; c++)
            current[c * asz_mx_volume(box) + place] +=
                unit * asz_mx_mean_current(layout[ASZ_MX_SHARE * points + i],
                                           layout[ASZ_MX_EXCESS * points + i], normal[c * points + i],
                                           state[c * points + i], across);
    }
}

static asz_status add_medium(asz_mx_engine *engine, const asz_mx_dispersion *own, double *scratch,
                             asz_mx_box box, double *current) {
    const asz_mx_box within = asz_mx_overlap(own->box, box);
    for (int z = within.first[2]; asz_mx_volume(within) > 0 && z < within.end[2]; z++) {
        const asz_mx_box plane = plane_of(within, z);
        double *state = scratch + ASZ_MX_LAYOUT * asz_mx_volume(plane);
        ASZ_TRY(asz_mx_sheet_read(engine, own->layout, plane, scratch));
        for (int p = 0; p < own->medium->pole_count; p++) {
            ASZ_TRY(asz_mx_sheet_read(engine, own->states[p], plane, state));
            add_plane(plane, scratch, state,
                      asz_mx_pole_current_unit(asz_mx_engine_plan(engine), &own->medium->poles[p]), box,
                      current);
        }
    }
    return ASZ_OK;
}

asz_status asz_mx_poles_add_current(asz_mx_poles *poles, asz_mx_box box, double *current) {
    if (poles == NULL)
        return ASZ_OK;
    const int64_t values = (ASZ_MX_LAYOUT + 2 * ASZ_MX_POLARISATION) * asz_mx_volume(plane_of(box, 0));
    asz_memory scratch;
    ASZ_TRY(asz_host_alloc(asz_mx_engine_host(poles->engine), values * (int64_t)sizeof(double), &scratch));
    asz_status status = ASZ_OK;
    for (int m = 0; status == ASZ_OK && m < poles->count; m++)
        status = add_medium(poles->engine, &poles->media[m], scratch.data, box, current);
    asz_host_free(&scratch);
    return status;
}
