/* Prints the version and bin 0 of 5242 ones, and then why the path that it is given has no visibilities. */
#include <anysize/fft.h>
#include <anysize/maxwell.h>
#include <anysize/soup.h>
#include <anysize/spec.h>
#include <anysize/synthesis.h>
#include <stdio.h>

enum { LENGTH = 5242 };

/* So that a static link needs every library, and all that those need. */
typedef void any_function(void);
any_function *const other_tools[] = {(any_function *)asz_maxwell_run, (any_function *)asz_soup_run,
                                     (any_function *)asz_spec_write_files, (any_function *)asz_synthesise};

int main(int argc, char **argv) {
    static float ones[LENGTH];
    static asz_complex64 bins[LENGTH / 2 + 1];
    for (int i = 0; i < LENGTH; i++)
        ones[i] = 1;
    const asz_fft_options line = {.rank = 1, .shape = (int64_t[]){LENGTH}, .kind = ASZ_RFFT};

    asz_context *context = NULL;
    asz_status status = asz_context_open(&(asz_context_options){.device = ASZ_DEVICE_CPU}, &context);
    if (status == ASZ_OK)
        status = asz_fft(context, &line, ones, bins, NULL);
    printf("%s %.0f\n", asz_version(), bins[0].re);

    const asz_selection selection = {.paths = (const char *const *)argv + 1, .path_count = argc - 1};
    asz_visibility_facts facts;
    if (status == ASZ_OK && argc > 1 && asz_describe_visibilities(context, &selection, &facts) != ASZ_OK)
        puts(asz_error_message());
    asz_context_close(context);
    return status != ASZ_OK;
}
