/* The thread that has the disk to itself. It reads what it is asked for in that order, in long reads, into
 * its ring or else into the page cache. */
#ifndef ASZ_SPEC_RAW_FETCHER_H
#define ASZ_SPEC_RAW_FETCHER_H

#include "spec/raw/file.h"

enum { ASZ_RAW_REQUESTS = 256 };

typedef struct {
    asz_raw_lines lines;
    int64_t origin; /* the position in the ring of the file's first byte, on a whole page */
} asz_raw_request;

/* Zeroed at first, but for the ring. Its memory, if any, is whole pages. */
typedef struct {
    asz_raw_ring ring;
    asz_raw_request requests[ASZ_RAW_REQUESTS]; /* under the ring's lock, like their counts */
    int64_t asked, served;
    /* The rest is the thread's. */
    const asz_raw_file *file;
    int descriptor;
    bool bypasses_cache; /* the descriptor has O_DIRECT */
    bool found_cold;     /* some of the file was not in the page cache */
} asz_raw_fetcher;

/* It ends with asz_raw_ring_stop. */
asz_status asz_raw_fetcher_start(asz_raw_fetcher *fetcher);

/* How many more requests it can take. */
int64_t asz_raw_fetcher_room(asz_raw_fetcher *fetcher);

/* The caller sees to it that the request's pages overwrite nothing that is still needed. */
void asz_raw_fetcher_ask(asz_raw_fetcher *fetcher, asz_raw_request request);

#endif
