/* The lower panel of the waterfall figure: each channel's average over time. */
#include <inttypes.h>

#include "../text.h"
#include "waterfall_parts.h"

enum { PEAK_COLOUR = 0x1f5fa8, MEAN_COLOUR = 0xe08214, MARK_COLOUR = 0xd7191c };

/* Of the values' span, left free above and below them. */
#define HEADROOM 0.08

typedef enum { HIGHEST, MEAN, LOWEST } trace;

static double level_of(const asz_waterfall_view *view, trace kind, int column) {
    const asz_overview_column *values = &view->figure->overview.spectrum[column];
    const double levels[] = {values->range.highest, values->mean, values->range.lowest};
    return asz_waterfall_level(view, levels[kind]);
}

asz_axis asz_spectrum_axis(const asz_waterfall_view *view) {
    const char *title = view->decibels ? "Power (dB)" : "Value";
    double low = INFINITY, high = -INFINITY;
    bool any_zero = false;
    for (int column = 0; column < view->figure->overview.columns; column++) {
        const double bottom = level_of(view, view->two_sided ? LOWEST : MEAN, column);
        any_zero |= bottom == -INFINITY;
        low = isfinite(bottom) ? fmin(low, bottom) : low;
        high = fmax(high, level_of(view, HIGHEST, column));
    }
    if (!(low <= high))
        return (asz_axis){0, 1, title};
    /* Zeros lie along the foot of the panel, and the rest must rise clear of them. */
    if (any_zero)
        low -= fmax((high - low) / 4, 3);
    const double room = high - low > 1e-6 * fabs(high) ? HEADROOM * (high - low) : fmax(fabs(high) / 100, 1);
    return (asz_axis){low - room, high + room, title};
}

static double x_of_channel(const asz_waterfall_view *view, double channel) {
    return asz_panel_x(&view->spectrum, asz_ruler_at(view->figure->channels, channel));
}

/* In steps, so that a lone column is as wide as in the waterfall. A column without values is a gap. */
static void draw_trace(asz_canvas *canvas, const asz_waterfall_view *view, trace kind, asz_colour colour) {
    const asz_overview *grid = &view->figure->overview;
    const asz_filterbank_box *box = &view->figure->box;
    const double foot = view->spectrum.area.top + view->spectrum.area.height - 2 * canvas->hair;
    for (int column = 0; column < grid->columns; column++) {
        const double level = level_of(view, kind, column);
        if (isnan(level)) {
            cairo_new_sub_path(canvas->pen);
            continue;
        }
        const int64_t start = column * grid->column_channels;
        const int64_t end = column + 1 < grid->columns ? start + grid->column_channels : box->channel_count;
        const double y = fmin(asz_panel_y(&view->spectrum, level), foot);
        cairo_line_to(canvas->pen, x_of_channel(view, (double)(box->first_channel + start)), y);
        cairo_line_to(canvas->pen, x_of_channel(view, (double)(box->first_channel + end)), y);
    }
    asz_canvas_colour(canvas, colour);
    cairo_set_line_width(canvas->pen, 1.2 * canvas->hair);
    cairo_stroke(canvas->pen);
}

/* Goes leftward from `x`, and returns where it ends. */
static double draw_key(asz_canvas *canvas, double x, double y, asz_colour colour, const char *text) {
    const double em = canvas->em;
    x -= asz_canvas_text(canvas, x, y, (asz_text_style){.scale = 0.87, .anchor = 1, .faint = true}, text);
    asz_canvas_fill(
        canvas, (asz_rectangle){round(x - 1.4 * em), round(y) - canvas->hair, em, 2 * canvas->hair}, colour);
    return x - 2.4 * em;
}

/* -1 if no channel stands out from the others, as when all are zero. */
static int64_t strongest_channel(const asz_waterfall_view *view) {
    const asz_overview *grid = &view->figure->overview;
    int64_t channel = -1;
    float strongest = -INFINITY, low = INFINITY, high = -INFINITY;
    for (const asz_overview_column *at = grid->spectrum; at < grid->spectrum + grid->columns; at++) {
        const float value = asz_waterfall_extreme(view, at->range);
        const float strength = view->two_sided ? fabsf(value) : value;
        low = fminf(low, at->range.lowest);
        high = fmaxf(high, at->range.highest);
        if (strength > strongest) {
            strongest = strength;
            channel = value == at->range.highest ? at->highest_channel : at->lowest_channel;
        }
    }
    return low < high ? channel : -1;
}

/* A pointer between the panels, labelled on its outer side if there is room. True if it is in the right half.
 */
static bool mark_channel(asz_canvas *canvas, const asz_waterfall_view *view, int64_t channel, double y) {
    const asz_ruler ruler = view->figure->channels;
    const asz_rectangle area = view->spectrum.area;
    const double em = canvas->em, x = x_of_channel(view, (double)channel + 0.5);
    cairo_move_to(canvas->pen, x, y + 0.6 * em);
    cairo_line_to(canvas->pen, x - 0.35 * em, y);
    cairo_line_to(canvas->pen, x, y - 0.6 * em);
    cairo_line_to(canvas->pen, x + 0.35 * em, y);
    asz_canvas_colour(canvas, MARK_COLOUR);
    cairo_fill(canvas->pen);
    char text[80];
    if (ruler.has_unit)
        (void)snprintf(text, sizeof text, "peak at %.*f MHz", asz_cli_decimals(ruler.step),
                       asz_ruler_at(ruler, (double)channel + 0.5));
    else
        (void)snprintf(text, sizeof text, "peak in channel %" PRId64, channel);
    const bool in_right_half = x > area.left + area.width / 2;
    const asz_text_style style = {.scale = 0.87};
    const double length = asz_canvas_measure(canvas, style, text) + 0.7 * em;
    const bool on_left = in_right_half ? x + length > area.left + area.width : x - length > area.left;
    asz_canvas_text(canvas, on_left ? x - length : x + 0.7 * em, y, style, text);
    return in_right_half;
}

static void draw_keys(asz_canvas *canvas, const asz_waterfall_view *view, bool on_left, double y) {
    const asz_rectangle area = view->spectrum.area;
    char text[80];
    (void)snprintf(text, sizeof text, "%s of %" PRId64 " channels", view->two_sided ? "extremes" : "highest",
                   view->figure->overview.column_channels);
    const asz_text_style style = {.scale = 0.87};
    const double length = asz_canvas_measure(canvas, style, text) +
                          asz_canvas_measure(canvas, style, "mean") + 3.8 * canvas->em;
    if (length > area.width / 2 - canvas->em)
        return;
    const double end = area.left + (on_left ? length : area.width);
    draw_key(canvas, draw_key(canvas, end, y, MEAN_COLOUR, "mean"), y, PEAK_COLOUR, text);
}

void asz_spectrum_draw(asz_canvas *canvas, const asz_waterfall_view *view) {
    const bool shared = view->figure->overview.column_channels > 1;
    asz_panel_grid(canvas, &view->spectrum);
    if (shared)
        draw_trace(canvas, view, MEAN, MEAN_COLOUR);
    if (shared && view->two_sided)
        draw_trace(canvas, view, LOWEST, PEAK_COLOUR);
    draw_trace(canvas, view, HIGHEST, PEAK_COLOUR);
    const double between = view->spectrum.area.top - 0.95 * canvas->em;
    const int64_t strongest = strongest_channel(view);
    const bool marked_on_right = strongest >= 0 && mark_channel(canvas, view, strongest, between);
    if (shared)
        draw_keys(canvas, view, marked_on_right, between);
}
