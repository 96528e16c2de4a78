/* Bands that are cleaned apart go to teams of ranks, each of which writes its own files. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"
#include "ranks/stripes.h"
#include "synthesis/job/beam.h"
#include "synthesis/job/job.h"
#include "synthesis/job/options.h"

static int leader_of(const asz_synthesis_job *job, int team) {
    return (int)asz_part_start(asz_ranks_count(job->setting.ranks), job->teams, team);
}

static int first_band_of(const asz_synthesis_job *job, int team) {
    return (int)asz_part_start(job->setting.options.channels_out, job->teams, team);
}

asz_status asz_job_form_teams(asz_synthesis_job *job) {
    asz_setting *setting = &job->setting;
    const asz_synthesis_options *options = &setting->options;
    /* Only rank 0 has an observer, which may want every image. */
    bool stays_whole = asz_joins_bands(options) || setting->observer.image != NULL;
    ASZ_TRY(asz_ranks_any(setting->ranks, &stays_whole));
    job->teams = stays_whole ? 1 : (int)asz_min(asz_ranks_count(setting->ranks), options->channels_out);
    if (job->teams == 1)
        return ASZ_OK;
    setting->images.limit /= asz_min(job->teams, asz_ranks_host_share(setting->ranks).count);
    int team = 0;
    while (leader_of(job, team + 1) <= asz_ranks_own(setting->ranks))
        team++;
    setting->first_band = first_band_of(job, team);
    setting->end_band = first_band_of(job, team + 1);
    asz_ranks *part = NULL;
    ASZ_TRY(asz_ranks_split(setting->ranks, team, &part));
    setting->team = part;
    return asz_ranks_split(setting->ranks, !asz_ranks_leads(part), &job->leaders);
}

static asz_status add_up(asz_synthesis_job *job) {
    const asz_band_images *sums = &job->sums;
    float *const arrays[] = {sums->psf, sums->response, sums->residual, sums->model, sums->dirty};
    for (int i = 0; i < ASZ_COUNT_OF(arrays); i++)
        if (arrays[i] != NULL)
            ASZ_TRY(asz_ranks_add_up(job->leaders, arrays[i],
                                     (i < 2 ? 1 : job->setting.planes) * asz_setting_pixels(&job->setting)));
    asz_synthesis_summary *summary = &job->summary;
    int64_t most[] = {summary->cycles, summary->end};
    ASZ_TRY(asz_ranks_vote(job->leaders, most, ASZ_COUNT_OF(most)));
    summary->cycles = (int)most[0];
    summary->end = (asz_clean_end)most[1];
    return asz_ranks_reduce(job->leaders, ASZ_SUM_INTEGERS, &summary->components, 1, 0);
}

static asz_status pass_on_warnings(asz_synthesis_job *job) {
    asz_setting *setting = &job->setting;
    char *own = NULL, *all = NULL, *rest = NULL;
    asz_text *kept = setting->warnings;
    setting->warnings = NULL;
    if (kept != NULL)
        ASZ_TRY(asz_text_take(kept, &own));
    const asz_status status = asz_ranks_join_texts(setting->ranks, own != NULL ? own : "", &all);
    for (const char *line = status == ASZ_OK ? strtok_r(all, "\n", &rest) : NULL; line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        const bool is_of_beam = strncmp(line, ASZ_UNFIT_PSF, strlen(ASZ_UNFIT_PSF)) == 0;
        if (!(is_of_beam && job->warned_of_beam))
            asz_setting_warn(setting, "%s", line);
        job->warned_of_beam |= is_of_beam;
    }
    free(own);
    free(all);
    return status;
}

asz_status asz_job_collect(asz_synthesis_job *job) {
    if (job->teams == 1)
        return ASZ_OK;
    ASZ_TRY(pass_on_warnings(job));
    ASZ_TRY(asz_ranks_meet(job->setting.ranks));
    return asz_ranks_leads(job->setting.team) ? ASZ_TOGETHER(job->leaders, add_up(job)) : ASZ_OK;
}

static asz_status share_plane(asz_synthesis_job *job, int from, int64_t plane, float *buffer) {
    const bool has_it = asz_ranks_own(job->setting.ranks) == from;
    ASZ_TRY(asz_ranks_broadcast(job->setting.ranks,
                                has_it ? (float *)asz_model_copies_plane(&job->finished, plane) : buffer,
                                asz_setting_pixels(&job->setting) * (int64_t)sizeof *buffer, from));
    return has_it ? ASZ_OK : asz_model_copies_put(&job->finished, plane, buffer);
}

asz_status asz_job_share_models(asz_synthesis_job *job) {
    asz_setting *setting = &job->setting;
    if (asz_ranks_count(setting->ranks) == 1)
        return ASZ_OK;
    asz_memory buffer;
    ASZ_TRY(asz_host_alloc(&setting->images, asz_setting_pixels(setting) * (int64_t)sizeof(float), &buffer));
    asz_status status = ASZ_OK;
    for (int team = 0; team < job->teams; team++)
        for (int plane = first_band_of(job, team) * setting->planes;
             plane < first_band_of(job, team + 1) * setting->planes && status == ASZ_OK; plane++)
            status = share_plane(job, leader_of(job, team), plane, buffer.data);
    asz_host_free(&buffer);
    return status;
}

void asz_job_join_teams(asz_synthesis_job *job) {
    asz_setting *setting = &job->setting;
    char *unsent = NULL;
    if (setting->warnings != NULL)
        (void)asz_text_take(setting->warnings, &unsent);
    free(unsent);
    setting->warnings = NULL;
    asz_ranks_close(job->leaders);
    if (setting->team != setting->ranks)
        asz_ranks_close(setting->team);
    setting->team = setting->ranks;
}
