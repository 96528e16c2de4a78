/* Compiles kept kernels with the real NVRTC of one CUDA version, and holds what each needs against the card.
 *
 *     test_card_fit CUDA                          lists that NVRTC's architectures, and their cards' limits
 *     test_card_fit CUDA ARCHITECTURE FOLDER...   gives a line for each kernel
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../kept.h"
#include "base/sizes.h"
#include "simgpu/cards.h"
#include "support/gpu.h"

enum { WARP = 32, REGISTER_GRAIN = 8, SCHEDULERS = 4, MOST_ARCHITECTURES = 256, FUTURE_ARCHITECTURE = 990 };

static bool list_architectures(const asz_compiler *compiler) {
    int known[MOST_ARCHITECTURES], count = 0;
    if (compiler->nvrtc.nvrtcGetNumSupportedArchs(&count) != 0 || count > MOST_ARCHITECTURES ||
        compiler->nvrtc.nvrtcGetSupportedArchs(known) != 0)
        return false;
    printf("%d.%d\n", compiler->version / 1000, compiler->version % 1000 / 10);
    for (int i = 0; i < count; i++) {
        const simgpu_card *card = simgpu_card_of(known[i]);
        printf("%d %d %d %d %d\n", known[i], card->shared_kib_per_block, card->shared_kib_per_multiprocessor,
               card->threads, card->blocks);
    }
    return true;
}

/* The number before the first `words`, or 0. */
static int figure(const char *log, const char *words) {
    const char *end = strstr(log, words);
    if (end == NULL)
        return 0;
    while (end[-1] != ' ')
        end--;
    return (int)strtol(end, NULL, 10);
}

/* The driver counts a block's warps as if every scheduler had as many. */
static int64_t registers_of_block(int registers, int threads) {
    return asz_round_up(registers, REGISTER_GRAIN) * asz_round_up(threads, (int64_t)SCHEDULERS * WARP);
}

static const char *fault_of(const simgpu_card *card, const char *folder, const char *log) {
    const int threads = kept_macro(folder, "ASZ_THREADS"), registers = figure(log, " registers");
    const int blocks = kept_macro(folder, "ASZ_RESIDENT_BLOCKS");
    if (registers == 0)
        return "the log has no figures";
    if (registers_of_block(registers, threads) > card->registers_per_block)
        return "too many registers";
    if (figure(log, " bytes smem") + kept_macro(folder, "ASZ_SHARED_BYTES") > card->shared_kib_per_block
                                                                                  << 10)
        return "too much shared memory";
    if (blocks > card->blocks || blocks * threads > card->threads)
        return "too many resident blocks";
    return strstr(log, "ptxas warning") != NULL ? "ptxas warns" : NULL;
}

static bool fits(const asz_compiler *compiler, const char *folder) {
    char *log = kept_compile(compiler, folder);
    if (log == NULL)
        return false;
    const char *fault = fault_of(simgpu_card_of(compiler->target), folder, log);
    printf("%s: %d threads, %d registers, %d bytes of stack\n", folder, kept_macro(folder, "ASZ_THREADS"),
           figure(log, " registers"), figure(log, " bytes stack frame"));
    if (fault != NULL)
        printf("FAILED on sm_%d: %s\n%s", compiler->target, fault, log);
    free(log);
    return fault == NULL;
}

int main(int count, char **arguments) {
    if (count < 2 || count == 3)
        return 2;
    const int major = (int)strtol(arguments[1], NULL, 10);
    const int architecture = count > 2 ? (int)strtol(arguments[2], NULL, 10) : FUTURE_ARCHITECTURE;
    asz_compiler compiler;
    if (asz_compiler_find(1000 * major, architecture, &compiler) != ASZ_OK ||
        compiler.version / 1000 != major || (count > 2 && compiler.writes_ptx)) {
        printf("skipped: no such NVRTC of CUDA %d was found\n", major);
        return ASZ_TEST_SKIPPED;
    }
    if (count == 2)
        return !list_architectures(&compiler);
    int failures = 0;
    for (int i = 3; i < count; i++)
        failures += !fits(&compiler, arguments[i]);
    return failures > 0;
}
