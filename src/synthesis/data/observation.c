#include "synthesis/data/observation.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/sizes.h"
#include "gpu/context.h"
#include "image/problem.h"
#include "ranks/ranks.h"
#include "synthesis/data/bands.h"
#include "synthesis/data/scan.h"
#include "synthesis/data/words.h"

/* A milliarcsecond, which is more than headers lose by rounding. */
static const double same_direction = 5e-9;

static asz_status check_lengths(double least, double most, const char *unit) {
    if (!(least >= 0 && most >= 0) || (most > 0 && least > most))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "no baseline can be from %g to %g %s long", least, most, unit);
    return ASZ_OK;
}

static asz_status check_selection(const asz_selection *selection) {
    if (selection == NULL || selection->path_count < 1 || selection->paths == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "no file of visibilities is given");
    for (int i = 0; i < selection->path_count; i++)
        if (selection->paths[i] == NULL)
            return ASZ_FAIL(ASZ_BAD_ARGUMENT, "path %d is null", i);
    if (selection->field_count < 0 || (selection->field_count > 0 && selection->fields == NULL) ||
        selection->window_count < 0 || (selection->window_count > 0 && selection->windows == NULL))
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the fields and the windows each need a list and its length");
    ASZ_TRY(check_lengths(selection->least_uv, selection->most_uv, "wavelengths"));
    return check_lengths(selection->least_uvw, selection->most_uvw, "metres");
}

int asz_selection_find(const asz_selection *selection, const char *path) {
    struct stat wanted, each;
    if (stat(path, &wanted) != 0)
        return -1;
    for (int i = 0; i < selection->path_count; i++)
        if (stat(selection->paths[i], &each) == 0 && each.st_dev == wanted.st_dev &&
            each.st_ino == wanted.st_ino)
            return i;
    return -1;
}

static asz_status check_is_new(const asz_selection *selection, int number) {
    const int first = asz_selection_find(selection, selection->paths[number]);
    if (first >= 0 && first < number)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s and %s are the same file, whose samples would count twice",
                        selection->paths[first], selection->paths[number]);
    return ASZ_OK;
}

/* What a file's rows hold. */
typedef struct {
    const asz_vis_file *file;
    uint8_t *fields;
    asz_time_set steps;
} contents;

static asz_status note_contents(void *user, const asz_vis_rows *rows, pthread_mutex_t *lock) {
    contents *found = user;
    pthread_mutex_lock(lock);
    for (int64_t row = 0; row < rows->rows; row++)
        if (rows->fields[row] >= 0 && rows->fields[row] < found->file->field_count)
            found->fields[rows->fields[row]] = 1;
    const asz_status status = asz_time_set_add(&found->steps, rows, NULL);
    pthread_mutex_unlock(lock);
    return status;
}

static asz_status refuse_field(const asz_vis_file *file, const uint8_t *present, int64_t number) {
    asz_word_list list = {0};
    for (int i = 0; i < file->field_count; i++)
        if (present[i] != 0)
            asz_word_list_add(&list, "%d (%s)", i, file->fields[i].name);
    return ASZ_FAIL(ASZ_BAD_ARGUMENT, "field %" PRId64 " has no data in %s, whose fields are %s", number,
                    file->path, list.text);
}

/* Narrows `fields` from those that have rows to those that are selected. */
static asz_status choose_fields(const asz_selection *selection, const asz_vis_file *file, uint8_t *fields) {
    if (selection->all_fields)
        return ASZ_OK;
    for (int i = 0; i < selection->field_count; i++) {
        const int64_t number = selection->fields[i];
        if (number < 0 || number >= file->field_count || fields[number] == 0)
            return refuse_field(file, fields, number);
    }
    bool wants_first = selection->field_count == 0;
    for (int field = 0; field < file->field_count; field++) {
        bool named = wants_first;
        for (int i = 0; i < selection->field_count; i++)
            named |= selection->fields[i] == field;
        wants_first &= fields[field] == 0;
        fields[field] &= named;
    }
    return ASZ_OK;
}

static asz_status choose_times(asz_index_range range, contents *found, double times[2]) {
    asz_time_set_settle(&found->steps);
    /* As in WSClean, so that one range serves files of different lengths. */
    if (range.end > found->steps.count && range.first < found->steps.count)
        range.end = found->steps.count;
    ASZ_TRY(asz_range_resolve(&range, found->steps.count, "time steps", found->file->path));
    times[0] = found->steps.times[range.first];
    times[1] = found->steps.times[range.end - 1];
    return ASZ_OK;
}

static asz_status choose_rows(asz_pool *pool, asz_observation *observation, int number) {
    asz_vis_file *file = observation->files[number];
    const asz_index_range steps = observation->selection.steps;
    const bool by_time = steps.first != 0 || steps.end != 0;
    if (file->field_count < 1)
        return ASZ_FAIL(ASZ_BAD_INPUT, "%s has no field, and so no phase centre", file->path);
    contents found = {file, observation->fields[number] = calloc((size_t)file->field_count, 1)};
    if (found.fields == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the fields of %s", file->path);
    found.fields[0] = file->field_count == 1;
    observation->times[number][0] = -INFINITY;
    observation->times[number][1] = INFINITY;

    asz_status status = ASZ_OK;
    for (int i = 0; (by_time || file->field_count > 1) && i < file->window_count && status == ASZ_OK; i++)
        if (i == 0 || !asz_windows_share_rows(file, i - 1, i))
            status = asz_scan_window(pool, file, i, false, note_contents, &found);
    if (status == ASZ_OK && by_time)
        status = choose_times(steps, &found, observation->times[number]);
    free(found.steps.times);
    return status == ASZ_OK ? choose_fields(&observation->selection, file, found.fields) : status;
}

static asz_status note_start(asz_observation *observation, int number) {
    asz_vis_file *file = observation->files[number];
    double time = observation->times[number][0];
    for (int i = 0; i < file->window_count && isinf(time); i++)
        if (file->windows[i].rows > 0)
            ASZ_TRY(file->read(file, &(asz_vis_rows){.window = i, .rows = 1, .times = &time}));
    observation->start = isfinite(time) ? fmin(observation->start, time) : observation->start;
    return ASZ_OK;
}

static double angle_between(const asz_vis_field *a, const asz_vis_field *b) {
    return hypot(remainder(a->ra - b->ra, 2 * M_PI) * cos(a->dec), a->dec - b->dec);
}

static asz_status find_centre(asz_observation *observation, bool to_image) {
    const char *first = NULL;
    for (int number = 0; number < observation->selection.path_count; number++) {
        const asz_vis_file *file = observation->files[number];
        for (int i = 0; i < file->field_count; i++) {
            const asz_vis_field *field = &file->fields[i], *centre = &observation->centre;
            if (observation->fields[number][i] == 0)
                continue;
            if (first == NULL) {
                first = file->path;
                observation->centre = *field;
            }
            if (to_image && field->other_frame[0] != '\0')
                return ASZ_FAIL(ASZ_BAD_INPUT,
                                "%s has its phase centre in the frame %s, not J2000, ICRS or B1950",
                                file->path, field->other_frame);
            if (to_image && !field->phased)
                return ASZ_FAIL(ASZ_BAD_INPUT,
                                "%s is an unphased drift scan: phase it to a direction on the sky first",
                                file->path);
            if (to_image && !(angle_between(field, centre) <= same_direction))
                return ASZ_FAIL(ASZ_BAD_INPUT,
                                "one image needs one phase centre, but field %d (%s) of %s is %.3g degrees "
                                "from %s of %s",
                                i, field->name, file->path, angle_between(field, centre) * 180 / M_PI,
                                centre->name, first);
        }
    }
    return first != NULL
               ? ASZ_OK
               : ASZ_FAIL(ASZ_BAD_INPUT, "no field of %s has any rows", observation->files[0]->path);
}

static asz_status open_files(asz_context *context, const asz_selection *selection, int bands,
                             asz_observation *observation) {
    *observation = (asz_observation){0};
    if (context == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "the context is null");
    ASZ_TRY(check_selection(selection));
    const size_t count = (size_t)selection->path_count;
    observation->files = calloc(count, sizeof(asz_vis_file *));
    observation->times = calloc(count, sizeof *observation->times);
    observation->fields = calloc(count, sizeof *observation->fields);
    if (observation->files == NULL || observation->times == NULL || observation->fields == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory for the list of files");
    observation->selection = *selection;
    for (int i = 0; i < selection->path_count; i++) {
        ASZ_TRY(check_is_new(selection, i));
        ASZ_TRY(asz_vis_open(selection->paths[i], selection->data_column, &observation->files[i]));
    }
    ASZ_TRY(asz_bands_divide(observation, bands));
    observation->start = INFINITY;
    for (int i = 0; i < selection->path_count; i++) {
        ASZ_TRY(choose_rows(asz_context_pool(context), observation, i));
        ASZ_TRY(note_start(observation, i));
    }
    return ASZ_OK;
}

asz_status asz_observation_open(asz_context *context, const asz_selection *selection, int bands,
                                asz_observation *observation) {
    ASZ_TRY(open_files(context, selection, bands, observation));
    return find_centre(observation, true);
}

asz_status asz_observation_inspect(asz_context *context, const asz_selection *selection,
                                   asz_observation *observation) {
    ASZ_TRY(open_files(context, selection, 1, observation));
    return find_centre(observation, false);
}

asz_status asz_observation_compare(asz_ranks *ranks, const asz_observation *observation) {
    for (int i = 0; i < observation->selection.path_count; i++) {
        const asz_vis_file *file = observation->files[i];
        double rows = 0, frequencies = 0;
        for (const asz_vis_window *window = file->windows; window < file->windows + file->window_count;
             window++) {
            rows += (double)window->rows;
            for (int64_t channel = 0; channel < window->channels; channel++)
                frequencies += window->frequencies[channel];
        }
        const double facts[] = {
            rows, frequencies, file->station_count, file->fields->ra, file->fields->dec, observation->start};
        ASZ_TRY(asz_ranks_check_input(ranks, file->path, facts, ASZ_COUNT_OF(facts)));
    }
    return ASZ_OK;
}

void asz_observation_close(asz_observation *observation) {
    for (int i = 0; i < observation->selection.path_count; i++) {
        if (observation->files[i] != NULL)
            observation->files[i]->close(observation->files[i]);
        free(observation->fields[i]);
    }
    free(observation->files);
    free(observation->fields);
    free(observation->times);
    free(observation->bands);
    free(observation->stretches);
    *observation = (asz_observation){0};
}

bool asz_observation_takes_all(const asz_observation *observation, int file_number) {
    return observation->files[file_number]->field_count == 1 && isinf(observation->times[file_number][0]);
}

void asz_observation_choose(const asz_observation *observation, int file_number, const asz_vis_rows *rows,
                            uint8_t *chosen) {
    const double *times = observation->times[file_number];
    const uint8_t *fields = observation->fields[file_number];
    const int field_count = observation->files[file_number]->field_count;
    for (int64_t row = 0; row < rows->rows; row++) {
        const int32_t field = field_count == 1 ? 0 : rows->fields[row];
        chosen[row] = field >= 0 && field < field_count && fields[field] != 0 &&
                      (isinf(times[0]) || (rows->times[row] >= times[0] && rows->times[row] <= times[1]));
    }
}

void asz_selection_span(const asz_selection *selection, const double uvw[3], double span[2]) {
    const double squared = uvw[0] * uvw[0] + uvw[1] * uvw[1], whole = squared + uvw[2] * uvw[2];
    span[0] = selection->least_uv > 0 ? selection->least_uv * ASZ_LIGHT_SPEED / sqrt(squared) : 0;
    span[1] = selection->most_uv > 0 ? selection->most_uv * ASZ_LIGHT_SPEED / sqrt(squared) : INFINITY;
    if (whole < selection->least_uvw * selection->least_uvw ||
        (selection->most_uvw > 0 && whole > selection->most_uvw * selection->most_uvw)) {
        span[0] = INFINITY;
        span[1] = 0;
    }
}
