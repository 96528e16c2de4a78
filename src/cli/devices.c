#include <limits.h>
#include <unistd.h>

#include "cli.h"

static double gibibytes(int64_t bytes) {
    return (double)bytes / (double)(1 << 30);
}

static void print_version(const char *label, int version) {
    printf("%-9sCUDA %d.%d", label, version / 1000, version % 1000 / 10);
}

static void print_gpu(int index) {
    asz_gpu_survey gpu;
    const asz_status status = asz_survey_gpu(index, &gpu);
    printf("gpu:%-5d%s", index, gpu.name);
    if (gpu.architecture != 0)
        printf(", sm_%d, %d multiprocessors, %.1f GiB", gpu.architecture, gpu.multiprocessors,
               gibibytes(gpu.memory));
    printf("\n");
    if (status == ASZ_OK) {
        print_version("  nvrtc", gpu.compiler_version);
        printf(", %s\n", gpu.compiler_path);
    } else {
        printf("%-9snot usable: %s\n", "", asz_error_message());
    }
}

static int print_ranks(void) {
    asz_ranks *ranks = asz_cli_ranks();
    asz_context *context = NULL;
    if (asz_context_open(&(asz_context_options){.ranks = ranks}, &context) != ASZ_OK)
        return ASZ_CLI_FAIL("%s", asz_error_message());
    char host[HOST_NAME_MAX + 1] = "";
    (void)gethostname(host, sizeof host - 1);
    printf("rank %-4d%s, %s\n", asz_ranks_own(ranks), host, asz_context_describe(context));
    asz_context_close(context);
    return asz_cli_report(asz_cli_print_held_output(true));
}

int asz_cli_devices(int argc, char **argv) {
    const asz_cli_syntax syntax = {
        .name = "devices",
        .operands = "",
        .about = "Shows the CPU and the GPUs that were found, and what is missing and how to get it."};
    int operands = 0;
    int exit_status = ASZ_EXIT_OK;
    if (!asz_cli_parse(&syntax, argc, argv, &operands, &exit_status))
        return exit_status;
    if (operands > 0)
        return ASZ_CLI_MISUSE("devices takes no argument, but got '%s'", argv[1]);
    if (asz_cli_ranks() != NULL)
        return print_ranks();

    asz_machine_survey machine;
    const asz_status status = asz_survey_machine(&machine);
    printf("%-9s%d thread%s, %.1f GiB free\n", "cpu", machine.threads, machine.threads == 1 ? "" : "s",
           gibibytes(machine.free_memory));
    if (machine.driver_version != 0) {
        print_version("driver", machine.driver_version);
        printf("\n");
    }
    if (status != ASZ_OK) {
        printf("%-9snone: %s\n", "gpu", asz_error_message());
        return ASZ_EXIT_OK;
    }
    for (int i = 0; i < machine.gpus; i++)
        print_gpu(i);
    printf("%-9s%s\n", "kernels",
           machine.kernel_cache[0] != '\0' ? machine.kernel_cache
                                           : "not kept; set ANYSIZE_CACHE_DIR to a folder");
    return ASZ_EXIT_OK;
}
