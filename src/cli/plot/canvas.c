#include "canvas.h"

#include <cairo-svg.h>
#include <math.h>
#include <string.h>

#include "../text.h"

/* Half the height of digits and capitals, in ems. */
#define HALF_CAPITAL 0.365

static cairo_status_t append(void *user, const unsigned char *data, unsigned bytes) {
    FILE *stream = ((const asz_canvas *)user)->file.stream;
    return stream != NULL && fwrite(data, 1, bytes, stream) == bytes ? CAIRO_STATUS_SUCCESS
                                                                     : CAIRO_STATUS_NO_MEMORY;
}

void asz_canvas_open(asz_canvas *canvas, int width, int height, bool svg) {
    const double em = round(fmax(fmin(width / 85.0, height / 53.0), 9));
    *canvas =
        (asz_canvas){.width = width, .height = height, .em = em, .hair = fmax(round(em / 15), 1), .svg = svg};
    canvas->out_of_memory = !asz_cli_memory_file_open(&canvas->file);
    cairo_surface_t *surface = svg ? cairo_svg_surface_create_for_stream(append, canvas, width, height)
                                   : cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    if (svg)
        cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PX);
    canvas->pen = cairo_create(surface);
    cairo_surface_destroy(surface);
    /* Coloured fringes suit one kind of screen only. */
    cairo_font_options_t *options = cairo_font_options_create();
    cairo_font_options_set_antialias(options, CAIRO_ANTIALIAS_GRAY);
    cairo_set_font_options(canvas->pen, options);
    cairo_font_options_destroy(options);
    asz_canvas_fill(canvas, (asz_rectangle){0, 0, width, height}, ASZ_PAPER);
}

const char *asz_canvas_encode(asz_canvas *canvas) {
    cairo_surface_t *surface = cairo_get_target(canvas->pen);
    cairo_status_t status = canvas->out_of_memory ? CAIRO_STATUS_NO_MEMORY : cairo_status(canvas->pen);
    if (status == CAIRO_STATUS_SUCCESS && !canvas->svg)
        status = cairo_surface_write_to_png_stream(surface, append, canvas);
    cairo_surface_finish(surface);
    if (status == CAIRO_STATUS_SUCCESS)
        status = cairo_surface_status(surface);
    if (status == CAIRO_STATUS_SUCCESS && asz_cli_memory_file_read(&canvas->file) == NULL)
        status = CAIRO_STATUS_NO_MEMORY;
    return status == CAIRO_STATUS_SUCCESS ? NULL : cairo_status_to_string(status);
}

void asz_canvas_close(asz_canvas *canvas) {
    cairo_destroy(canvas->pen);
    asz_cli_memory_file_close(&canvas->file);
}

void asz_canvas_colour(asz_canvas *canvas, asz_colour colour) {
    cairo_set_source_rgb(canvas->pen, (colour >> 16) / 255.0, (colour >> 8 & 255) / 255.0,
                         (colour & 255) / 255.0);
}

void asz_canvas_fill(asz_canvas *canvas, asz_rectangle area, asz_colour colour) {
    asz_canvas_colour(canvas, colour);
    cairo_rectangle(canvas->pen, area.left, area.top, area.width, area.height);
    cairo_fill(canvas->pen);
}

void asz_canvas_paint(asz_canvas *canvas, asz_rectangle area,
                      asz_colour (*colour_at)(const void *user, int x, int y), const void *user) {
    const int width = (int)area.width, height = (int)area.height;
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    asz_colour *pixels = (void *)cairo_image_surface_get_data(image);
    const size_t pitch = (size_t)cairo_image_surface_get_stride(image) / sizeof *pixels;
    for (int y = 0; pixels != NULL && y < height; y++)
        for (int x = 0; x < width; x++)
            pixels[(size_t)y * pitch + (size_t)x] = colour_at(user, x, y);
    cairo_surface_mark_dirty(image);
    cairo_set_source_surface(canvas->pen, image, area.left, area.top);
    cairo_paint(canvas->pen);
    cairo_surface_destroy(image);
}

static double advance_of(asz_canvas *canvas, const char *text) {
    cairo_text_extents_t extents;
    cairo_text_extents(canvas->pen, text, &extents);
    return extents.x_advance;
}

static double size_of(const asz_canvas *canvas, asz_text_style style) {
    return canvas->em * (style.scale > 0 ? style.scale : 1);
}

/* Chooses the font, and leaves in `words` what is to be shown. Returns its length. */
static double prepare(asz_canvas *canvas, asz_text_style style, const char *text, asz_cli_words *words) {
    static const char ellipsis[] = "\u2026";
    cairo_select_font_face(canvas->pen, "sans-serif", CAIRO_FONT_SLANT_NORMAL,
                           style.bold ? CAIRO_FONT_WEIGHT_BOLD : CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(canvas->pen, size_of(canvas, style));
    size_t kept = strlen(asz_cli_printable_text(text, words));
    while (style.room > 0 && kept > 0 && advance_of(canvas, words->text) > style.room) {
        do
            kept--;
        while (kept > 0 && ((words->text[kept] & 0xC0) == 0x80 || kept + sizeof ellipsis > sizeof *words));
        memcpy(words->text + kept, ellipsis, sizeof ellipsis);
    }
    return advance_of(canvas, words->text);
}

double asz_canvas_measure(asz_canvas *canvas, asz_text_style style, const char *text) {
    asz_cli_words words;
    return prepare(canvas, style, text, &words);
}

double asz_canvas_text(asz_canvas *canvas, double x, double y, asz_text_style style, const char *text) {
    asz_cli_words words;
    const double length = prepare(canvas, style, text, &words);
    cairo_save(canvas->pen);
    cairo_translate(canvas->pen, round(x), round(y));
    if (style.upright)
        cairo_rotate(canvas->pen, -M_PI / 2);
    cairo_move_to(canvas->pen, round(-style.anchor * length), round(HALF_CAPITAL * size_of(canvas, style)));
    asz_canvas_colour(canvas, style.faint ? ASZ_FAINT_INK : ASZ_INK);
    cairo_show_text(canvas->pen, words.text);
    cairo_new_path(canvas->pen);
    cairo_restore(canvas->pen);
    return length;
}
