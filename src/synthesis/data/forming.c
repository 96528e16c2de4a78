#include "synthesis/data/forming.h"

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "image/problem.h"

asz_word_list asz_correlation_names(const asz_vis_window *window) {
    static const char *const names[] = {"YX", "XY", "YY", "XX", "LR", "RL", "LL",
                                        "RR", "?",  "I",  "Q",  "U",  "V"};
    asz_word_list list = {0};
    for (int i = 0; i < window->correlations; i++) {
        const asz_correlation code = window->codes[i];
        asz_word_list_add(&list, "%s", code >= ASZ_YX && code <= ASZ_PLAIN_V ? names[code - ASZ_YX] : "?");
    }
    return list;
}

static int find(const asz_vis_window *window, int code) {
    for (int i = 0; i < window->correlations; i++)
        if ((int)window->codes[i] == code)
            return i;
    return -1;
}

/* `parameter` counts I, Q, U and V from 0. */
static bool find_sum(const asz_vis_window *window, int parameter, asz_stokes_sum *sum, bool *one_hand) {
    static const asz_stokes_sum ways[4][3] = {
        {{ASZ_PLAIN_I, ASZ_PLAIN_I, 1}, {ASZ_XX, ASZ_YY, 1}, {ASZ_RR, ASZ_LL, 1}},
        {{ASZ_PLAIN_Q, ASZ_PLAIN_Q, 1}, {ASZ_XX, ASZ_YY, -1}, {ASZ_RL, ASZ_LR, 1}},
        {{ASZ_PLAIN_U, ASZ_PLAIN_U, 1}, {ASZ_XY, ASZ_YX, 1}, {ASZ_RL, ASZ_LR, -1, true}},
        {{ASZ_PLAIN_V, ASZ_PLAIN_V, 1}, {ASZ_XY, ASZ_YX, -1, true}, {ASZ_RR, ASZ_LL, -1}}};
    static const asz_correlation hands[] = {ASZ_XX, ASZ_YY, ASZ_RR, ASZ_LL};
    for (int i = 0; i < 3; i++) {
        const asz_stokes_sum *way = &ways[parameter][i];
        *sum = (asz_stokes_sum){find(window, way->first), find(window, way->second), way->sign, way->turned};
        if (sum->first >= 0 && sum->second >= 0)
            return true;
    }
    for (int i = 0; i < 4 && parameter == 0; i++) {
        *sum = (asz_stokes_sum){find(window, hands[i]), find(window, hands[i]), 1, false};
        if (sum->first >= 0)
            return *one_hand = true;
    }
    return false;
}

static asz_status keep_correlations(const asz_vis_file *file, const asz_vis_window *window, unsigned stokes,
                                    asz_recipe *recipe) {
    const unsigned diagonal = ASZ_STOKES_I | (recipe->circular ? ASZ_STOKES_V : ASZ_STOKES_Q);
    recipe->sets = 1;
    recipe->correlations = (stokes & ~diagonal) == 0 ? 2 : 4;
    for (int i = 0; i < recipe->correlations; i++) {
        recipe->kept[i] = find(window, asz_correlation_at(recipe->circular, recipe->correlations, i));
        if (recipe->kept[i] < 0)
            return ASZ_FAIL(ASZ_BAD_INPUT, "A-terms need %s, but %s has %s",
                            recipe->correlations == 2 ? "XX and YY, or RR and LL"
                                                      : "all four correlations for these Stokes parameters",
                            file->path, asz_correlation_names(window).text);
    }
    return ASZ_OK;
}

asz_status asz_recipe_for(const asz_vis_file *file, int window, unsigned stokes, bool whole,
                          asz_recipe *recipe) {
    const asz_vis_window *shape = &file->windows[window];
    *recipe = (asz_recipe){.inputs = shape->correlations,
                           .correlations = 1,
                           .circular = shape->codes[0] >= ASZ_LR && shape->codes[0] <= ASZ_RR};
    if (whole)
        return keep_correlations(file, shape, stokes, recipe);
    for (int parameter = 0; parameter < 4; parameter++)
        if ((stokes >> parameter & 1) != 0 &&
            !find_sum(shape, parameter, &recipe->sums[recipe->sets++], &recipe->one_hand))
            return ASZ_FAIL(ASZ_BAD_INPUT, "Stokes %c cannot be formed from %s, which has only %s",
                            "IQUV"[parameter], file -> path, asz_correlation_names(shape).text);
    return ASZ_OK;
}

void asz_sample_tally_add(asz_sample_tally *sum, const asz_sample_tally *part) {
    sum->counts.selected += part->counts.selected;
    sum->counts.used += part->counts.used;
    sum->counts.flagged += part->counts.flagged;
    sum->counts.non_finite += part->counts.non_finite;
    sum->counts.off_grid += part->counts.off_grid;
    sum->autocorrelations += part->autocorrelations;
    sum->out_of_range += part->out_of_range;
    for (int set = 0; set < 4; set++)
        sum->weights[set] += part->weights[set];
    sum->longest_uv = fmax(sum->longest_uv, part->longest_uv);
}

/* A sample's state, which the mask holds until the row is judged. Neither bit means that it is flagged. */
enum { SOUND = 1, NOT_FINITE = 2 };

/* `probe` is finite only if all of the sample's numbers are. A weight too small to divide by is none. */
static inline uint8_t state_of(bool flagged, float probe) {
    return flagged ? 0 : fabsf(probe) <= FLT_MAX ? SOUND : NOT_FINITE;
}

static void form_stokes(asz_stokes_sum sum, int inputs, const asz_raw_row *row,
                        asz_complex64 *restrict values, float *restrict weights, uint8_t *restrict states) {
    const asz_complex64 *from = row->values;
    const float *given = row->weights, factor = 0.5f * sum.sign;
    for (int64_t c = 0; c < row->channels; c++, from += inputs, given += inputs) {
        const float a = given[sum.first], b = given[sum.second];
        const float re = 0.5f * from[sum.first].re + factor * from[sum.second].re;
        const float im = 0.5f * from[sum.first].im + factor * from[sum.second].im;
        const float weight = a < b ? a : b;
        const uint8_t state = state_of(weight < FLT_MIN, 0 * a + 0 * b + 0 * re + im);
        states[c] |= state;
        weights[c] = state == SOUND ? weight : 0;
        values[c] = state != SOUND ? (asz_complex64){0, 0}
                    : sum.turned   ? (asz_complex64){im, -re}
                                   : (asz_complex64){re, im};
    }
}

static void copy_correlations(const asz_recipe *recipe, const asz_raw_row *row,
                              asz_complex64 *restrict values, float *restrict weights,
                              uint8_t *restrict states) {
    const int count = recipe->correlations;
    for (int64_t c = 0; c < row->channels; c++, values += count) {
        float weight = INFINITY, probe = 0;
        for (int i = 0; i < count; i++) {
            const int64_t from = c * recipe->inputs + recipe->kept[i];
            values[i] = row->values[from];
            weight = row->weights[from] < weight ? row->weights[from] : weight;
            probe += 0 * row->weights[from] + 0 * values[i].re + 0 * values[i].im;
        }
        states[c] = state_of(weight < FLT_MIN, probe);
        weights[c] = states[c] == SOUND ? weight : 0;
        for (int i = 0; i < count && states[c] != SOUND; i++)
            values[i] = (asz_complex64){0, 0};
    }
}

/* Counts each sample under its first fault, and turns its state into the mask. */
static void judge(const asz_synthesis_options *options, const asz_raw_row *row, const asz_sample_block *block,
                  int64_t at, asz_sample_tally *tally) {
    const double *uvw = row->uvw, *frequencies = row->frequencies;
    const bool placed = isfinite(uvw[0] + uvw[1] + uvw[2]);
    const double larger = fabs(uvw[0]) > fabs(uvw[1]) ? fabs(uvw[0]) : fabs(uvw[1]);
    const double grid_edge = placed ? ASZ_LIGHT_SPEED / (2 * options->cell * larger) : 0;
    double span[2], highest = 0;
    asz_selection_span(&options->selection, uvw, span);
    const double least = span[0], most = span[1];
    uint8_t *restrict mask = block->mask + at;
    int64_t used = 0, unselected = 0;
    for (int64_t c = 0, channels = row->channels; c < channels; c++) {
        const double frequency = frequencies[c];
        const bool selected = !(row->autocorrelation || frequency < least || frequency > most);
        const uint8_t state = mask[c];
        mask[c] = selected && (state & SOUND) != 0 && frequency < grid_edge;
        if (mask[c] != 0) {
            used++;
            highest = frequency > highest ? frequency : highest;
            continue;
        }
        for (int set = 0; set < block->sets; set++)
            block->weights[set][at + c] = 0;
        if (!selected)
            unselected++;
        else if (state == 0)
            tally->counts.flagged++;
        else
            ++*(state == NOT_FINITE || !placed ? &tally->counts.non_finite : &tally->counts.off_grid);
    }
    *(row->autocorrelation ? &tally->autocorrelations : &tally->out_of_range) += unselected;
    tally->counts.selected += row->channels - unselected;
    tally->counts.used += used;
    const double longest = sqrt(uvw[0] * uvw[0] + uvw[1] * uvw[1]) * highest * (1 / ASZ_LIGHT_SPEED);
    tally->longest_uv = longest > tally->longest_uv ? longest : tally->longest_uv;
}

void asz_form_row(const asz_recipe *recipe, const asz_synthesis_options *options, const asz_raw_row *row,
                  const asz_sample_block *block, int64_t at, asz_sample_tally *tally) {
    memset(block->mask + at, 0, (size_t)row->channels);
    if (recipe->correlations > 1)
        copy_correlations(recipe, row, block->values[0] + at * recipe->correlations, block->weights[0] + at,
                          block->mask + at);
    for (int set = 0; set < recipe->sets && recipe->correlations == 1; set++)
        form_stokes(recipe->sums[set], recipe->inputs, row, block->values[set] + at, block->weights[set] + at,
                    block->mask + at);
    judge(options, row, block, at, tally);
    for (int set = 0; set < recipe->sets; set++) {
        double sum = 0;
        for (int64_t c = 0; c < row->channels; c++)
            sum += block->weights[set][at + c];
        tally->weights[set] += sum;
    }
}
