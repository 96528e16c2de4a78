/* anysize image: one job, which images or predicts. */
#include "image.h"

static int run(asz_cli_image_options *options) {
    asz_cli_session *session = &options->session;
    session->options.ranks = asz_cli_ranks();
    session->options.defer_gpu = session->options.device == ASZ_DEVICE_GPU && !options->predict;
    asz_cli_image_log log = {options};
    const asz_synthesis_observer observer = asz_cli_image_observer(&log);
    asz_synthesis_summary summary = {0};
    asz_status status = asz_cli_begin_job(session);
    if (status == ASZ_OK)
        status = options->predict
                     ? asz_predict(session->context, &options->job, options->out, &observer, &summary)
                     : asz_synthesise(session->context, &options->job, &observer, &summary);
    const int exit_status = asz_cli_end_job(status);
    if (status == ASZ_OK)
        asz_cli_image_summarise(&log, &summary);
    asz_context_close(session->context);
    return exit_status;
}

int asz_cli_image(int argc, char **argv) {
    asz_cli_image_options options = {0};
    int status = ASZ_EXIT_OK;
    if (asz_cli_image_parse(argc, argv, &options, &status) && !options.dry_run)
        status = run(&options);
    asz_cli_image_options_free(&options);
    return status;
}
