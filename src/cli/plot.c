/* anysize plot: one file, drawn by the figure for its format. */
#include "plot.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *path;
    bool svg;
    int width, height;
} picture;

static bool has_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot != NULL && strcasecmp(dot, ending) == 0;
}

static const char *read_output(const char *text, void *target) {
    picture *output = target;
    output->path = text;
    output->svg = has_ending(text, ".svg");
    return output->svg || has_ending(text, ".png") ? NULL : "a name that ends in .png or .svg";
}

static const char *read_size(const char *text, void *target) {
    char *end = NULL;
    const long width = strtol(text, &end, 10);
    const long height = *end != '\0' && strchr("xX,", *end) != NULL ? strtol(end + 1, &end, 10) : 0;
    if (*end != '\0' || width < 400 || height < 300 || width > 8192 || height > 8192)
        return "pixels from 400x300 to 8192x8192";
    picture *output = target;
    output->width = (int)width;
    output->height = (int)height;
    return NULL;
}

static const char *read_interval(const char *text, void *target) {
    asz_cli_reals ends = {0};
    const bool valid = asz_cli_read_reals(text, &ends) == NULL && ends.count == 2 &&
                       ends.values[0] != ends.values[1] && isfinite(ends.values[0] - ends.values[1]);
    if (valid)
        *(asz_cli_interval *)target = (asz_cli_interval){true, fmin(ends.values[0], ends.values[1]),
                                                         fmax(ends.values[0], ends.values[1])};
    free(ends.values);
    return valid ? NULL : "two different numbers with a comma between them";
}

static const char *read_zoom(const char *text, void *target) {
    return asz_cli_read_above_zero(text, target) == NULL && *(double *)target >= 1 ? NULL
                                                                                   : "a number from 1 up";
}

static const char *read_columns(const char *text, void *target) {
    asz_cli_reals list = {0};
    asz_columns *columns = target;
    bool valid = asz_cli_read_reals(text, &list) == NULL && list.count <= ASZ_MOST_CURVES;
    for (columns->count = 0; valid && columns->count < list.count; columns->count++) {
        const double number = list.values[columns->count];
        valid = number >= 1 && number <= 1e9 && number == floor(number);
        columns->numbers[columns->count] = valid ? (int)number : 0;
    }
    free(list.values);
    return valid ? NULL : "up to 10 numbers of columns, from 1, with commas between them";
}

static int save(asz_cli_session *session, asz_canvas *canvas, const char *path) {
    const char *failure = asz_canvas_encode(canvas);
    if (failure != NULL)
        return ASZ_CLI_FAIL("%s: cannot draw it: %s", path, failure);
    asz_status status = asz_cli_begin_job(session);
    if (status == ASZ_OK)
        status = asz_file_save(session->context, path, canvas->file.bytes, (int64_t)canvas->file.size);
    if (status == ASZ_OK)
        asz_cli_print_file(path);
    return asz_cli_end_job(status);
}

static const char *advice_for(asz_file_format format) {
    if (format == ASZ_FORMAT_UVFITS || format == ASZ_FORMAT_UVH5 || format == ASZ_FORMAT_MEASUREMENT_SET)
        return ", which `anysize image` makes of it";
    if (format == ASZ_FORMAT_VTK)
        return "; for such a table, add plane_z or axis_x to OutputFormat";
    return format == ASZ_FORMAT_GUPPI_RAW ? "; `anysize spec` makes spectra of it" : "";
}

static int draw(asz_cli_plot_request *request, const picture *output) {
    asz_file_format format = ASZ_FORMAT_UNKNOWN;
    if (asz_cli_report(asz_file_identify(request->path, &format)) != ASZ_EXIT_OK)
        return ASZ_EXIT_FAILURE;
    const bool is_image = format == ASZ_FORMAT_FITS_IMAGE, is_table = format == ASZ_FORMAT_TEXT;
    const bool is_haul = format == ASZ_FORMAT_HAUL;
    if (!is_image && !is_table && !is_haul && format != ASZ_FORMAT_SIGPROC && format != ASZ_FORMAT_HDF5)
        return ASZ_CLI_FAIL(
            "%s is %s; plot draws hauls, Maxwell tables, .fil and .h5 files and FITS images%s", request->path,
            asz_file_format_name(format), advice_for(format));
    if (!is_table && (request->logarithmic || request->columns.count > 0))
        return ASZ_CLI_MISUSE("%s is no Maxwell table, which --log and --columns are for", request->path);
    if (asz_cli_check_output(&request->path, 1, output->path) != ASZ_EXIT_OK)
        return ASZ_EXIT_FAILURE;
    asz_canvas canvas;
    const int usual_width = is_image ? 1060 : 1280, usual_height = is_image ? 940 : 800;
    asz_canvas_open(&canvas, output->width > 0 ? output->width : usual_width,
                    output->height > 0 ? output->height : usual_height, output->svg);
    int status = is_table   ? asz_cli_plot_table(request, &canvas)
                 : is_haul  ? asz_cli_plot_haul(request, &canvas)
                 : is_image ? asz_cli_plot_image(request, &canvas)
                            : asz_cli_plot_spectra(request, &canvas);
    if (status == ASZ_EXIT_OK)
        status = save(&request->session, &canvas, output->path);
    asz_canvas_close(&canvas);
    return status;
}

static int draw_beside_input(asz_cli_plot_request *request, picture output) {
    const char *input = request->path;
    const bool replaced = has_ending(input, ".fil") || has_ending(input, ".h5") || has_ending(input, ".fits");
    const int length = replaced ? (int)(strrchr(input, '.') - input) : (int)strlen(input);
    char *path = NULL;
    if (asprintf(&path, "%.*s.png", length, input) < 0)
        return ASZ_CLI_FAIL("no memory for the picture's name");
    output.path = path;
    const int status = draw(request, &output);
    free(path);
    return status;
}

int asz_cli_plot(int argc, char **argv) {
    asz_cli_plot_request request = {.session.needs_no_gpu = true};
    picture output = {0};
    const asz_cli_option options[] = {
        {'o', "output", "NAME", read_output, &output, "the picture, NAME.png or NAME.svg [beside the file]"},
        {'f', "frequency", "LOW,HIGH", read_interval, &request.frequencies,
         "zoom to this range, in MHz [all]"},
        {0, "start", "SECONDS", asz_cli_read_from_zero, &request.start, "skip so much of the file [0]"},
        {0, "duration", "SECONDS", asz_cli_read_above_zero, &request.duration, "draw only so much [all]"},
        {'p', "plane", "K", asz_cli_read_index, &request.plane, "the polarisation product, from 0 [0]"},
        {0, "hide-dc", "N", asz_cli_read_positive, &request.dc_period,
         "leave out the middle of each N channels, N being the FFT length"},
        {0, "zoom", "X", read_zoom, &request.zoom, "enlarge the middle of an image or a plane X times [1]"},
        {0, "linear", NULL, asz_cli_read_flag, &request.linear, "colours in proportion to the values"},
        {0, "log", NULL, asz_cli_read_flag, &request.logarithmic, "a table's sizes, in powers of ten"},
        {0, "columns", "K,...", read_columns, &request.columns,
         "which of a table's to draw, from 1 [the first ten]"},
        {0, "levels", "LOW,HIGH", read_interval, &request.levels, "the colour bar's ends [around the noise]"},
        {0, "size", "WxH", read_size, &output, "in pixels [1280x800; 1060x940 for an image]"},
        {0}};
    const asz_cli_syntax syntax = {"plot", "FILE",
                                   "Draws a .fil or .h5 file as a waterfall above a spectrum, a FITS image, "
                                   "a table of `anysize maxwell`, or a haul's rarest objects.",
                                   options, &request.session};
    int files = 0, status = ASZ_EXIT_OK;
    if (!asz_cli_parse(&syntax, argc, argv, &files, &status))
        return status;
    if (files != 1)
        return ASZ_CLI_MISUSE("plot needs one file, and was given %d", files);
    request.path = argv[1];
    status = output.path != NULL ? draw(&request, &output) : draw_beside_input(&request, output);
    asz_context_close(request.session.context);
    return status;
}
