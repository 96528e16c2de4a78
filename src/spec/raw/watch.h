/* Whether a recorder on this machine still has a file open. */
#ifndef ASZ_SPEC_RAW_WATCH_H
#define ASZ_SPEC_RAW_WATCH_H

#include "anysize/anysize.h"

typedef struct asz_raw_watch asz_raw_watch;

asz_status asz_raw_watch_open(asz_raw_watch **watch);

/* Null is allowed. */
void asz_raw_watch_close(asz_raw_watch *watch);

/* Watches this file in place of the last. */
void asz_raw_watch_file(asz_raw_watch *watch, const char *path);

/* Of the watched file, or of `next`, which may be null. */
bool asz_raw_watch_sees_writer(asz_raw_watch *watch, const char *path, const char *next);

#endif
