/* Lines that stay in a cache. One that is not packed in the caller's array goes through the stage whole. */
#include "base/sizes.h"
#include "fft/cpu/lines.h"

enum { BYTES_AHEAD = 2048 };

static void mirror_line(const asz_lines *lines, const char *from, char *to) {
    for (int64_t run = 0; run < asz_mirror_runs(&lines->mirror); run++)
        lines->fft->kernels->mirror_line(&lines->mirror, run, from, to);
}

static void transform_line(const asz_lines *lines, asz_packed_line *line, char *scratch) {
    const asz_mirror *mirror = &lines->mirror;
    if (mirror->half > 0 && mirror->to_real) {
        mirror_line(lines, line->from, line->to);
        line->from = line->to;
    }
    asz_cpu_fft_run_packed(lines->fft, line, scratch);
    if (mirror->half > 0 && !mirror->to_real)
        mirror_line(lines, line->to, line->to);
}

static const char *bytes_on(const char *near, int64_t bytes) {
    return (const char *)((uintptr_t)near + (uintptr_t)bytes);
}

void asz_run_packed_lines(const asz_lines_run *run, int64_t first, int64_t end, char *scratch) {
    const asz_lines *lines = run->lines;
    const asz_line_side *input = &lines->sides[ASZ_READING], *output = &lines->sides[ASZ_WRITING];
    const asz_port *reading = &run->ports[ASZ_READING], *writing = &run->ports[ASZ_WRITING];
    const int64_t bytes = output->count * writing->element_bytes;
    const int64_t ahead = bytes < BYTES_AHEAD ? 4 : 1;
    /* A longer line's own output is wanted late enough to be fetched while it is read. */
    const bool early = bytes < ASZ_FIRST_CACHE_BYTES || lines->mirror.to_real;
    char *stage = scratch + lines->tile_bytes;
    while (first < end) {
        asz_spot starts[2];
        const int64_t count = asz_min(end - first, asz_lines_locate(lines, first, starts));
        for (int64_t i = 0; i < count; i++, first++) {
            const char *from =
                input->direct ? reading->data + starts[ASZ_READING].byte + i * input->lane.byte : stage;
            char *to =
                output->direct ? writing->data + starts[ASZ_WRITING].byte + i * output->lane.byte : stage;
            if (!input->direct)
                asz_move_run(reading, asz_spot_on(starts[ASZ_READING], input->lane, i), input->axis,
                             input->count, stage);
            asz_packed_line line = {from,
                                    to,
                                    lines->scale,
                                    {bytes_on(to, early && output->direct ? ahead * output->lane.byte : 0),
                                     bytes_on(from, input->direct ? ahead * input->lane.byte : 0)}};
            transform_line(lines, &line, scratch);
            if (!output->direct)
                asz_move_run(writing, asz_spot_on(starts[ASZ_WRITING], output->lane, i), output->axis,
                             output->count, stage);
        }
    }
}
