/* SIGPROC filterbank files: a header, then rows of float32 as [plane][channel][fine channel]. */
#ifndef ASZ_SPEC_FORMAT_FILTERBANK_H
#define ASZ_SPEC_FORMAT_FILTERBANK_H

#include "anysize/filterbank.h"
#include "spec/plan.h"

/* The same for every antenna of a product. Fails if a row has more channels than a header can count. */
asz_status asz_filterbank_describe(const asz_spec_info *info, const asz_spec_product *product,
                                   asz_range channels, asz_filterbank_header *header);

/* SIGPROC's number for a value of TELESCOP, or -1. */
int asz_filterbank_telescope(const char *name);

/* What a reader gives for the keys that a file lacks. Real numbers are NaN. */
asz_filterbank_header asz_filterbank_unknown(void);

/* SIGPROC's 123000.0 becomes 12.5. */
double asz_filterbank_unpack_angle(double packed);

/* Makes a text one that every reader takes. */
void asz_filterbank_take_text(const char *text, char to[ASZ_FILTERBANK_TEXT_BYTES]);

enum { ASZ_FILTERBANK_LEAST_PADDING = 20, ASZ_FILTERBANK_MOST_PADDING = 532 };

typedef struct {
    char header[512 + ASZ_FILTERBANK_MOST_PADDING];
    int64_t header_bytes;
} asz_filterbank;

void asz_filterbank_encode(const asz_filterbank_header *header, asz_filterbank *filterbank);

/* The header is longer by `padding` bytes, which is 0 or within the limits above. */
void asz_filterbank_encode_padded(const asz_filterbank_header *header, int64_t padding,
                                  asz_filterbank *filterbank);

#endif
