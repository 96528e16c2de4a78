/* Predicting into files: which of them, whether all can be written, and their spans of channels. */
#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/sizes.h"
#include "synthesis/mapper/prediction.h"

static bool is_set(const asz_vis_file *file) {
    return file->format == ASZ_FORMAT_MEASUREMENT_SET;
}

static asz_status refuse(const char *path, const char *part) {
    return ASZ_FAIL(ASZ_IO_ERROR, "%s/%s: cannot write the model into this set: %m", path, part);
}

/* The folder and the main table's files, without touching any. */
static asz_status check_writable(const char *path) {
    DIR *folder = faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0 ? opendir(path) : NULL;
    if (folder == NULL)
        return refuse(path, "");
    asz_status status = ASZ_OK;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the stream is this call's own
    for (const struct dirent *entry; status == ASZ_OK && (entry = readdir(folder)) != NULL;)
        if (strncmp(entry->d_name, "table.", strlen("table.")) == 0 &&
            faccessat(dirfd(folder), entry->d_name, W_OK, AT_EACCESS) != 0)
            status = refuse(path, entry->d_name);
    (void)closedir(folder);
    return status;
}

static asz_status check_file(const asz_vis_file *file, int file_count, const char *out) {
    if (file->open_writer == NULL)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT, "%s: a model can be predicted only for UVFITS and Measurement Sets",
                        file->path);
    if (is_set(file))
        return out == NULL
                   ? check_writable(file->path)
                   : ASZ_FAIL(ASZ_BAD_ARGUMENT,
                              "%s: a Measurement Set takes the model in its MODEL_DATA, and not in %s",
                              file->path, out);
    if (out == NULL || file_count > 1)
        return ASZ_FAIL(ASZ_BAD_ARGUMENT,
                        "%s: a UVFITS file is never changed; give it alone, and name its copy with -out",
                        file->path);
    return asz_file_check_writable(out);
}

static asz_channel_span span_from(const asz_observation *observation, int first) {
    const asz_stretch *start = &observation->stretches[first];
    asz_channel_span span = {start, 1, start->first_channel, start->channels};
    for (; first + span.count < observation->stretch_count; span.count++) {
        const asz_stretch *next = start + span.count;
        if (next->file != start->file || next->window != start->window ||
            (next->first_channel != span.first_channel + span.channels &&
             next->first_channel + next->channels != span.first_channel))
            break;
        span.first_channel = asz_min(span.first_channel, next->first_channel);
        span.channels += next->channels;
    }
    return span;
}

static asz_status write_spans(asz_predictor *predictor, const asz_vis_file *file, asz_vis_writer *writer) {
    const asz_observation *observation = predictor->observation;
    for (int first = 0; first < observation->stretch_count;) {
        const asz_channel_span span = span_from(observation, first);
        if (span.stretches->file == file)
            ASZ_TRY(asz_predict_span(predictor, &span, writer));
        first += span.count;
    }
    ASZ_TRY(asz_ranks_meet(predictor->optics.setting->team));
    return writer != NULL ? writer->commit(writer) : ASZ_OK;
}

static asz_status write_files(asz_predictor *predictor, const char *out, bool sets_only) {
    const asz_observation *observation = predictor->observation;
    ASZ_TRY(asz_optics_join_team(&predictor->optics));
    for (int i = 0; i < observation->selection.path_count; i++) {
        asz_vis_file *file = observation->files[i];
        if (sets_only && !is_set(file))
            continue;
        asz_vis_writer *writer = NULL;
        if (asz_ranks_leads(predictor->optics.setting->team))
            ASZ_TRY(file->open_writer(file, out, predictor->optics.pool, &writer));
        const asz_status status = write_spans(predictor, file, writer);
        if (writer != NULL)
            writer->close(writer);
        ASZ_TRY(status);
    }
    return asz_ranks_reduce(predictor->optics.setting->team, ASZ_SUM_INTEGERS, &predictor->counts.off_grid, 1,
                            ASZ_EVERY_RANK);
}

static asz_status predict(asz_setting *setting, asz_predictor *predictor, const char *out, bool sets_only) {
    ASZ_TRY(asz_optics_open(setting, predictor->observation, &predictor->optics));
    ASZ_TRY(asz_optics_take_device(&predictor->optics));
    return write_files(predictor, out, sets_only);
}

asz_status asz_check_prediction(const asz_observation *observation, const char *out, bool sets_only) {
    for (int i = 0; i < observation->selection.path_count; i++)
        if (!sets_only || is_set(observation->files[i]))
            ASZ_TRY(check_file(observation->files[i], observation->selection.path_count, out));
    return ASZ_OK;
}

asz_status asz_predict_into_files(asz_setting *setting, const asz_observation *observation,
                                  asz_model_source *models, void *user, const char *out, bool sets_only,
                                  asz_sample_counts *counts) {
    asz_predictor predictor = {.observation = observation, .models = models, .user = user};
    ASZ_TRY(asz_check_prediction(observation, out, sets_only));
    for (const asz_stretch *each = observation->stretches;
         each < observation->stretches + observation->stretch_count; each++)
        if (!sets_only || is_set(each->file))
            predictor.samples += (double)(each->file->windows[each->window].rows * each->channels);
    const asz_status status = predictor.samples > 0 ? predict(setting, &predictor, out, sets_only) : ASZ_OK;
    asz_optics_close(&predictor.optics);
    predictor.counts.used =
        predictor.counts.selected - predictor.counts.non_finite - predictor.counts.off_grid;
    if (counts != NULL)
        *counts = predictor.counts;
    return status;
}
