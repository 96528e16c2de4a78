/* The command line of anysize image, turned into the library's options. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "image.h"
#include "image_values.h"

static const char *read_fields(const char *text, void *target) {
    asz_cli_image_options *options = target;
    const bool all = options->job.selection.all_fields = strcasecmp(text, "all") == 0;
    options->fields.count = 0;
    const char *needed = all ? NULL : asz_cli_read_integers(text, &options->fields);
    return needed == NULL || needed == asz_cli_needs_memory
               ? needed
               : "all, or whole numbers with commas between them";
}

/* The gridder's nearest approach to a direct sum, in single precision. */
static const char *read_direct(const char *text, void *target) {
    (void)text;
    *(double *)target = 1e-6;
    return NULL;
}

static const char *read_gridder(const char *text, void *target) {
    static const char *const others[] = {"wgridder", "tuned-wgridder", "wstacking", "wtowers", "idg"};
    for (size_t i = 0; i < sizeof others / sizeof others[0]; i++)
        if (strcasecmp(text, others[i]) == 0)
            return NULL;
    return strcasecmp(text, "direct-ft") == 0
               ? read_direct(text, target)
               : "wgridder, tuned-wgridder, wstacking, wtowers, idg or direct-ft";
}

/* NOLINTNEXTLINE(readability-function-size): it is one table */
static bool parse(int argc, char **argv, asz_cli_image_options *options, int *exit_status) {
    asz_synthesis_options *job = &options->job;
    asz_selection *data = &job->selection;
    asz_weighting *weights = &job->weighting;
    asz_clean_options *clean = &job->clean;
    asz_context_options *machine = &options->session.options;
    const asz_cli_option table[] = {
        {0, "name", "PREFIX", asz_cli_read_text, &job->name, "the start of the images' names [wsclean]"},
        {0, "size", "W H", asz_cli_read_sides, job, "in pixels [what `anysize info` suggests]"},
        {0, "scale", "ANGLE", asz_cli_read_cell, &job->cell,
         "of a pixel, as 0.4asec; degrees if bare [likewise]"},
        {0, "pol", "LIST", asz_cli_read_stokes, &job->stokes, "some of I, Q, U and V [I]"},
        {0, "channels-out", "N", asz_cli_read_several, &job->channels_out,
         "image so many parts of the band [1]"},
        {0, "make-psf", NULL, asz_cli_read_flag, &job->make_psf, "write the PSF even without cleaning"},
        {0, "make-psf-only", NULL, asz_cli_read_flag, &job->psf_only, "write nothing else"},
        {0, "no-dirty", NULL, asz_cli_read_flag, &job->no_dirty, "do not write the dirty image"},
        {0, "aterm-config", "FILE", asz_cli_read_text, &job->aterm_config,
         "a parset that names FITS screens"},
        {0, "predict", NULL, asz_cli_read_flag, &options->predict,
         "make visibilities of PREFIX-model.fits instead"},
        {0, "out", "FILE", asz_cli_read_text, &options->out, "with -predict, the UVFITS file to write"},

        {0, "data-column", "NAME", asz_cli_read_text, &data->data_column, "[CORRECTED_DATA, or else DATA]"},
        {0, "field", "LIST", read_fields, options, "fields, from 0, or all [the first]"},
        {0, "spws", "LIST", asz_cli_read_integers, &options->windows,
         "spectral windows or IFs, from 0 [all]"},
        {0, "channel-range", "FIRST END", asz_cli_read_range, &data->channels,
         "channels, from 0 and without END [all]"},
        {0, "interval", "FIRST END", asz_cli_read_range, &data->steps, "time steps, likewise [all]"},
        {0, "minuv-l", "L", asz_cli_read_from_zero, &data->least_uv, "the least uv distance, in wavelengths"},
        {0, "maxuv-l", "L", asz_cli_read_from_zero, &data->most_uv, "the greatest"},
        {0, "minuvw-m", "M", asz_cli_read_from_zero, &data->least_uvw, "the shortest baseline, in metres"},
        {0, "maxuvw-m", "M", asz_cli_read_from_zero, &data->most_uvw, "the longest"},

        {0, "weight", "SCHEME", asz_cli_read_weighting, weights, "natural, uniform or briggs R [uniform]",
         "briggs"},
        {0, "weighting-rank-filter", "X", asz_cli_read_rank_level, &weights->rank_filter,
         "cap weights at X times the local mean; 0 does not [3]"},
        {0, "weighting-rank-filter-size", "N", asz_cli_read_several, &weights->rank_window,
         "the side of that neighbourhood [16]"},
        {0, "taper-gaussian", "ANGLE", asz_cli_read_taper, &weights->taper,
         "taper to this beam; arcseconds if bare"},
        {0, "mf-weighting", NULL, asz_cli_read_yes, &weights->joint,
         "weight all channels together [with -join-channels]"},
        {0, "mfs-weighting", NULL, asz_cli_read_yes, &weights->joint},
        {0, "no-mf-weighting", NULL, asz_cli_read_no, &weights->joint, "weight each on its own"},
        {0, "no-mfs-weighting", NULL, asz_cli_read_no, &weights->joint},

        {0, "niter", "N", asz_cli_read_iterations, &clean->iterations,
         "clean at most so many components [0]"},
        {0, "nmiter", "N", asz_cli_read_cycles, &clean->major_cycles,
         "in at most so many major cycles; 0 for any [20]"},
        {0, "gain", "G", asz_cli_read_gain, &clean->gain,
         "the share of the peak that a component takes [0.1]"},
        {0, "mgain", "G", asz_cli_read_gain, &clean->major_gain,
         "the share that a major cycle takes; try 0.8 [1]"},
        {0, "threshold", "FLUX", asz_cli_read_flux, &clean->threshold,
         "stop at this peak, as 1mJy; Jy if bare [0]"},
        {0, "abs-threshold", "FLUX", asz_cli_read_flux, &clean->threshold, "the same"},
        {0, "auto-threshold", "SIGMA", asz_cli_read_from_zero, &clean->auto_threshold,
         "stop at so many times the noise"},
        {0, "auto-mask", "SIGMA", asz_cli_read_from_zero, &clean->auto_mask,
         "below this, clean only where components are"},
        {0, "local-rms", NULL, asz_cli_read_flag, &clean->local_rms, "measure the noise around each pixel"},
        {0, "rms-background", NULL, asz_cli_read_flag, &clean->local_rms},
        {0, "local-rms-window", "BEAMS", asz_cli_read_above_zero, &clean->rms_window,
         "in a window so wide [25]"},
        {0, "rms-background-window", "BEAMS", asz_cli_read_above_zero, &clean->rms_window},
        {0, "fits-mask", "FILE", asz_cli_read_text, &clean->mask, "clean only where this image is not 0"},
        {0, "clean-border", "PERCENT", asz_cli_read_border, &clean->border,
         "leave so much of each side alone [0]"},
        {0, "no-negative", NULL, asz_cli_read_flag, &clean->no_negative, "take no negative component"},
        {0, "negative", NULL, asz_cli_read_unset, &clean->no_negative, "take them [yes]"},
        {0, "stop-negative", NULL, asz_cli_read_flag, &clean->stop_at_negative, "stop at the first"},
        {0, "continue", NULL, asz_cli_read_flag, &job->resume, "go on from PREFIX-model.fits"},
        {0, "no-update-model-required", NULL, asz_cli_read_flag, &job->keep_model_column,
         "leave MODEL_DATA alone"},
        {0, "update-model-required", NULL, asz_cli_read_unset, &job->keep_model_column,
         "fill it, if -mgain is under 1 [yes]"},

        {0, "multiscale", NULL, asz_cli_read_flag, &clean->multiscale, "clean with wide components too"},
        {0, "multiscale-scales", "LIST", asz_cli_read_reals, &options->scales,
         "their sizes, in pixels [from the beam]"},
        {0, "multiscale-max-scales", "N", asz_cli_read_number, &clean->most_scales,
         "at most so many sizes [any]"},
        {0, "multiscale-scale-bias", "B", asz_cli_read_above_zero, &clean->scale_bias,
         "less favours the wide ones [0.6]"},
        {0, "multiscale-gain", "G", asz_cli_read_gain, &clean->scale_gain,
         "the share of a size's peak that is taken at a time [0.2]"},
        {0, "multiscale-shape", "SHAPE", asz_cli_read_scale_shape, &clean->gaussian_scales,
         "tapered-quadratic or gaussian [the first]"},
        {0, "join-channels", NULL, asz_cli_read_flag, &clean->join_channels,
         "find peaks in all channels together"},
        {0, "join-polarizations", NULL, asz_cli_read_flag, &clean->join_polarisations,
         "and in all Stokes parameters"},
        {0, "fit-spectral-pol", "TERMS", asz_cli_read_number, &clean->spectral_terms,
         "fit a polynomial to each component's spectrum"},
        {0, "deconvolution-channels", "N", asz_cli_read_number, &clean->cleaned_channels,
         "clean in so many channels [all]"},
        {0, "save-source-list", NULL, asz_cli_read_flag, &job->source_list,
         "write the components to PREFIX-sources.txt"},

        {0, "beam-size", "ANGLE", asz_cli_read_round_beam, &job->beam,
         "restore with this beam; arcseconds if bare [fitted]"},
        {0, "beam-shape", "MAJOR MINOR ANGLE", asz_cli_read_beam, &job->beam,
         "or with this; ANGLE is in degrees if bare"},
        {0, "circular-beam", NULL, asz_cli_read_flag, &job->circular_beam, "fit a round beam"},
        {0, "elliptical-beam", NULL, asz_cli_read_unset, &job->circular_beam, "fit an ellipse [yes]"},
        {0, "no-fit-beam", NULL, asz_cli_read_flag, &options->fits_no_beam, "allowed if the beam is given"},
        {0, "fit-beam", NULL, asz_cli_read_unset, &options->fits_no_beam, "fit it, unless it is given [yes]"},

        {0, "wgridder-accuracy", "X", asz_cli_read_above_zero, &job->accuracy,
         "the gridder's relative error [1e-4]"},
        {0, "direct-ft", NULL, read_direct, &job->accuracy, "an accuracy of 1e-6"},
        {0, "gridder", "NAME", read_gridder, &job->accuracy,
         "direct-ft does the same; the others have no effect"},
        {0, "j", "N", asz_cli_read_several, &machine->threads, "the same as -threads"},
        {0, "mem", "PERCENT", asz_cli_read_share, &machine->memory, "-memory, as a share of the machine's"},
        {0, "abs-mem", "GB", asz_cli_read_gigabytes, &machine->memory, "-memory, in gigabytes"},
        {0, "temp-dir", "FOLDER", asz_cli_read_text, &job->scratch_folder,
         "for samples that pass the memory [the images']"},
        {'v', "verbose", NULL, asz_cli_read_flag, &options->session.verbose,
         "give the seconds of each stage"},
        {0, "log-time", NULL, asz_cli_read_flag, &options->log_time, "the same, and the time on each line"},
        {0, "dry-run", NULL, asz_cli_read_flag, &options->dry_run, "read the options, and do no more"},
        {0}};
    const asz_cli_syntax syntax = {
        "image",
        "FILE...",
        "Makes images of the sky from UVFITS files, UVH5 files and Measurement Sets, and cleans them.\n"
        "The options are WSClean's, and have one dash or two.",
        table,
        &options->session,
        .by_words = true,
        .more_options = asz_cli_image_other_options};
    return asz_cli_parse(&syntax, argc, argv, &data->path_count, exit_status);
}

/* Null if there is no memory for it. */
static char *command_line(int argc, char *const *argv) {
    size_t bytes = sizeof "anysize";
    for (int i = 0; i < argc; i++)
        bytes += strlen(argv[i]) + 1;
    char *line = malloc(bytes), *end = line != NULL ? stpcpy(line, "anysize") : NULL;
    for (int i = 0; i < argc && line != NULL; i++)
        end = stpcpy(stpcpy(end, " "), argv[i]);
    return line;
}

static int check(const asz_cli_image_options *options) {
    if (options->command_line == NULL)
        return ASZ_CLI_FAIL("no memory for the command line");
    if (options->job.selection.path_count == 0)
        return ASZ_CLI_MISUSE("image needs a UVFITS file, a UVH5 file or a Measurement Set");
    if (options->out != NULL && !options->predict)
        return ASZ_CLI_MISUSE("-out goes with -predict; -name names the images");
    if (options->fits_no_beam && options->job.beam.major == 0 && !options->predict)
        return ASZ_CLI_MISUSE("-no-fit-beam needs -beam-size or -beam-shape");
    return ASZ_EXIT_OK;
}

bool asz_cli_image_parse(int argc, char **argv, asz_cli_image_options *options, int *exit_status) {
    asz_synthesis_options *job = &options->job;
    job->name = "wsclean";
    job->history = options->command_line = command_line(argc, argv);
    if (!parse(argc, argv, options, exit_status))
        return false;
    job->selection.paths = (const char *const *)argv + 1;
    job->selection.fields = options->fields.values;
    job->selection.field_count = options->fields.count;
    job->selection.windows = options->windows.values;
    job->selection.window_count = options->windows.count;
    job->clean.scales = options->scales.values;
    job->clean.scale_count = options->scales.count;
    *exit_status = check(options);
    return *exit_status == ASZ_EXIT_OK;
}

void asz_cli_image_options_free(asz_cli_image_options *options) {
    free(options->fields.values);
    free(options->windows.values);
    free(options->scales.values);
    free(options->command_line);
}
