/* Telling a file's format from its first bytes, so that every reader can say what it was given instead. */
#ifndef ASZ_BASE_FORMATS_H
#define ASZ_BASE_FORMATS_H

#include "anysize/anysize.h"

asz_file_format asz_format_of(const void *start, int64_t bytes);

/* Fails for NAME.partial. */
asz_status asz_check_not_partial(const char *path);

#endif
