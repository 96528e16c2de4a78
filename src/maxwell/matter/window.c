#include "maxwell/matter/window.h"

#include <string.h>

enum { LEVEL = ASZ_MX_WINDOWS, SLOPE, CURVATURE, FILTERS };

/* For each cell. The last three find the direction of a surface, over all the cells that the sharp window
 * sees. */
static const double filters[ASZ_MX_WINDOW][FILTERS] = {
    {0, -ASZ_MX_LOBE, 1.0 / 16, -0.125, 0.25},       {0.25, 0.25, 4.0 / 16, -0.25, 0},
    {0.5, 0.5 + 2 * ASZ_MX_LOBE, 6.0 / 16, 0, -0.5}, {0.25, 0.25, 4.0 / 16, 0.25, 0},
    {0, -ASZ_MX_LOBE, 1.0 / 16, 0.125, 0.25},
};

void asz_mx_vicinity_of(const asz_mx_bodies *bodies, int y, int z, asz_mx_vicinity *vicinity) {
    *vicinity = (asz_mx_vicinity){.bodies = bodies, .y = y, .z = z};
    const asz_mx_box *cells = &bodies->cells;
    for (int k = 0; k < ASZ_MX_WINDOW; k++)
        for (int j = 0; j < ASZ_MX_WINDOW; j++) {
            const int row = asz_mx_fold(&bodies->scene->axes[1], y + j - ASZ_MX_REACH);
            const int level = asz_mx_fold(&bodies->scene->axes[2], z + k - ASZ_MX_REACH);
            if (!asz_mx_holds(cells, cells->first[0], row, level))
                continue;
            const asz_mx_plane *plane = &bodies->planes[level - cells->first[2]];
            if (plane->pieces.count == 0)
                continue;
            const int64_t *starts = &plane->rows.items[row - cells->first[1]];
            const asz_mx_piece *first = plane->pieces.items + starts[0];
            vicinity->rows[k][j] = (asz_mx_row){first, first, plane->pieces.items + starts[1]};
        }
}

/* Media past the most that there is room for count as the last one. */
static asz_mx_presence *presence_of(asz_mx_nearby *nearby, int medium) {
    for (int i = 0; i < nearby->count; i++)
        if (nearby->media[i].medium == medium)
            return &nearby->media[i];
    if (nearby->count < ASZ_MX_MOST_SHARES)
        nearby->media[nearby->count++] = (asz_mx_presence){.medium = medium};
    return &nearby->media[nearby->count - 1];
}

/* `sums` are of each filter along x. */
static void add_row(asz_mx_presence *presence, const double sums[FILTERS], double peak, int j, int k) {
    presence->peak = peak > presence->peak ? peak : presence->peak;
    const double level_y = filters[j][LEVEL], level_z = filters[k][LEVEL];
    const double slope_y = filters[j][SLOPE], slope_z = filters[k][SLOPE];
    for (int w = 0; w < ASZ_MX_WINDOWS; w++)
        presence->shares[w] += sums[w] * filters[j][w] * filters[k][w];
    presence->slope[0] += sums[SLOPE] * level_y * level_z;
    presence->slope[1] += sums[LEVEL] * slope_y * level_z;
    presence->slope[2] += sums[LEVEL] * level_y * slope_z;
    presence->curvature[0] += sums[CURVATURE] * level_y * level_z;
    presence->curvature[1] += sums[LEVEL] * filters[j][CURVATURE] * level_z;
    presence->curvature[2] += sums[LEVEL] * level_y * filters[k][CURVATURE];
    presence->curvature[3] += sums[LEVEL] * slope_y * slope_z;
    presence->curvature[4] += sums[SLOPE] * level_y * slope_z;
    presence->curvature[5] += sums[SLOPE] * slope_y * level_z;
}

static const asz_mx_piece *first_after(const asz_mx_piece *first, const asz_mx_piece *end, int cell) {
    while (first < end) {
        const asz_mx_piece *middle = first + (end - first) / 2;
        if (middle->end <= cell)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* Adds a row's cells from `first` to `last`, of which the first has that place in the window. */
static void add_cells(const asz_mx_piece *piece, const asz_mx_piece *end, int j, int k, int first, int last,
                      int place, asz_mx_nearby *nearby) {
    double sums[FILTERS] = {0}, peak = 0;
    for (; piece != end && piece->first <= last; piece++) {
        const int64_t from = place + asz_max(piece->first - first, 0),
                      to = place + asz_min(piece->end, last + 1) - first;
        for (int64_t i = from; i < to; i++)
            for (int filter = 0; filter < FILTERS; filter++)
                sums[filter] += piece->share * filters[i][filter];
        peak = piece->share > peak ? piece->share : peak;
        if (piece + 1 != end && piece[1].first <= last && piece[1].medium == piece->medium)
            continue;
        add_row(presence_of(nearby, piece->medium), sums, peak, j, k);
        memset(sums, 0, sizeof sums);
        peak = 0;
    }
}

/* Returns the first cell past the window's first at which the row changes. */
static int look_at_row(asz_mx_vicinity *vicinity, int j, int k, int x, asz_mx_nearby *nearby) {
    const asz_mx_axis *axis = &vicinity->bodies->scene->axes[0];
    asz_mx_row *row = &vicinity->rows[k][j];
    const int first = x - ASZ_MX_REACH, last = x + ASZ_MX_REACH;
    if (first < 0 || last >= axis->points) {
        for (int i = 0; i < ASZ_MX_WINDOW; i++) {
            const int cell = asz_mx_fold(axis, first + i);
            add_cells(first_after(row->first, row->end, cell), row->end, j, k, cell, cell, i, nearby);
        }
        return 0;
    }
    if (row->next != row->end && row->next->end <= first && ++row->next != row->end &&
        row->next->end <= first)
        row->next = first_after(row->next, row->end, first);
    if (row->next == row->end)
        return axis->points;
    add_cells(row->next, row->end, j, k, first, last, 0, nearby);
    return row->next->first > first ? row->next->first : row->next->end;
}

static int look_at_cells(asz_mx_vicinity *vicinity, int x, asz_mx_nearby *nearby) {
    int64_t change = INT32_MAX;
    for (int k = 0; k < ASZ_MX_WINDOW; k++)
        for (int j = 0; j < ASZ_MX_WINDOW; j++)
            if (vicinity->rows[k][j].first != vicinity->rows[k][j].end)
                change = asz_min(change, look_at_row(vicinity, j, k, x, nearby));
    return (int)asz_min(asz_max(x + 1, change - ASZ_MX_REACH), vicinity->bodies->scene->axes[0].points);
}

/* It takes its weight of all but what later media have. */
static void add_smooth(asz_mx_nearby *nearby, int medium, double weight) {
    asz_mx_presence *own = presence_of(nearby, medium);
    for (int w = 0; w < ASZ_MX_WINDOWS; w++) {
        double left = 1;
        for (asz_mx_presence *other = nearby->media; other < nearby->media + nearby->count; other++)
            if (other->medium > medium)
                left -= other->shares[w];
            else
                other->shares[w] *= 1 - weight;
        own->shares[w] += weight * left;
    }
}

static int look_at_smooth(const asz_mx_vicinity *vicinity, int medium, int x, int end,
                          asz_mx_nearby *nearby) {
    const asz_mx_box *cells = &vicinity->bodies->each[medium].cells;
    if (!asz_mx_holds(cells, cells->first[0], vicinity->y, vicinity->z))
        return end;
    int point[3] = {x, vicinity->y, vicinity->z};
    const double weight = asz_mx_body_weight(vicinity->bodies, medium, point);
    if (weight > 0)
        add_smooth(nearby, medium, weight);
    for (point[0]++; point[0] < end && asz_mx_body_weight(vicinity->bodies, medium, point) == weight;)
        point[0]++;
    return point[0];
}

int asz_mx_look(asz_mx_vicinity *vicinity, int x, asz_mx_nearby *nearby) {
    nearby->count = 0;
    int end = look_at_cells(vicinity, x, nearby);
    if (asz_mx_is_alone(nearby))
        nearby->media[0] = asz_mx_alone(nearby->media[0].medium);
    for (int i = 0; i < vicinity->bodies->smooth.count; i++)
        end = look_at_smooth(vicinity, vicinity->bodies->smooth.items[i], x, end, nearby);
    return end;
}

asz_mx_mix asz_mx_mix_at(const asz_mx_bodies *bodies, const int point[3]) {
    asz_mx_vicinity vicinity;
    asz_mx_nearby nearby;
    asz_mx_vicinity_of(bodies, point[1], point[2], &vicinity);
    asz_mx_look(&vicinity, point[0], &nearby);
    asz_mx_mix mix = {0};
    double contrasts[ASZ_MX_MOST_SHARES];
    for (int i = 0; i < nearby.count; i++) {
        contrasts[i] = 1 + i;
        if (nearby.media[i].shares[ASZ_MX_SOFT] > 0) {
            mix.media[mix.count] = nearby.media[i].medium;
            mix.shares[mix.count++] = nearby.media[i].shares[ASZ_MX_SOFT];
        }
    }
    if (mix.count > 1 || (mix.count == 1 && mix.shares[0] < 1))
        asz_mx_normal(bodies->scene, &nearby, contrasts, mix.normal);
    return mix;
}
