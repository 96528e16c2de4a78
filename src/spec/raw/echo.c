#include "spec/raw/echo.h"

#include <stdlib.h>

#include "spec/raw/recording.h"

static asz_status pass_run(const asz_raw_run *run, asz_range wanted, const asz_raw_run_hooks *hooks,
                           int64_t *next) {
    char *cards = malloc((size_t)run->header_bytes);
    if (cards == NULL)
        return ASZ_FAIL(ASZ_NO_MEMORY, "no memory to copy the headers");
    int descriptor = -1;
    asz_status status = asz_raw_file_open(run->file, &descriptor);
    for (; *next < run->placed && status == ASZ_OK; ++*next) {
        const int64_t number = run->first_block + *next * run->block_stride;
        if (number < wanted.first || number >= wanted.first + wanted.count)
            continue;
        status = asz_raw_file_read(run->file, descriptor, run->offset + *next * run->stride, cards,
                                   run->header_bytes);
        if (status == ASZ_OK)
            status = hooks->take_header(hooks->user, cards, run->header_bytes);
    }
    asz_raw_file_close(descriptor);
    free(cards);
    return status;
}

asz_status asz_raw_pass_headers(const asz_spec_recording *recording, const asz_raw_run_hooks *hooks,
                                asz_raw_header_cursor *cursor) {
    const asz_raw_index *index = &recording->index;
    const asz_range wanted = asz_raw_blocks_of(recording, (asz_range){0, recording->range.count});
    for (int64_t run = cursor->run; hooks->take_header != NULL && run < index->placed_runs; run++) {
        if (run > cursor->run)
            *cursor = (asz_raw_header_cursor){run, 0};
        if (cursor->block < index->runs[run].placed)
            ASZ_TRY(pass_run(&index->runs[run], wanted, hooks, &cursor->block));
    }
    return ASZ_OK;
}
