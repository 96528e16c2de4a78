/* Stands in for malloc, so as to reach what the C library allocates on our behalf, such as a growing text. */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "rig.h"

enum { MOST_LISTED = 1 << 16, MOST_HELD = 1 << 14 };

/* NOLINTBEGIN(bugprone-reserved-identifier): the names are the C library's and AddressSanitizer's */
#define BELOW(name) (__interceptor_##name != NULL ? __interceptor_##name : __libc_##name)
#define DECLARE_BELOW(name) extern __typeof__(name) __libc_##name, __interceptor_##name __attribute__((weak))
DECLARE_BELOW(malloc);
DECLARE_BELOW(calloc);
DECLARE_BELOW(realloc);
DECLARE_BELOW(free);
extern const char __executable_start[];
/* NOLINTEND(bugprone-reserved-identifier) */

_Thread_local const void *rig_caller;

static int64_t first_refused, last_refused;
static _Atomic int64_t allocations;
static const void *callers[MOST_LISTED];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int held_count;
static struct {
    uintptr_t hidden; /* inverted, or LeakSanitizer would take it for a use */
    const void *caller;
} held[MOST_HELD];

void rig_refuse_allocation(int64_t number, bool and_later) {
    first_refused = number;
    last_refused = and_later ? INT64_MAX : number;
}

bool rig_refuses(const void *caller) {
    if (caller == NULL)
        return false;
    const int64_t number = ++allocations;
    if (number <= MOST_LISTED)
        callers[number - 1] = caller;
    if (number < first_refused || number > last_refused)
        return false;
    errno = ENOMEM;
    return true;
}

static void *hold_for(const void *caller, void *block) {
    if (block == NULL || caller == NULL)
        return block;
    pthread_mutex_lock(&lock);
    if (held_count == MOST_HELD)
        abort();
    held[held_count].hidden = ~(uintptr_t)block;
    held[held_count++].caller = caller;
    pthread_mutex_unlock(&lock);
    return block;
}

void *rig_hold(void *block) {
    return hold_for(rig_caller, block);
}

/* Gives the code that allocated the block, or null if that was not ours. */
static const void *let_go(const void *block) {
    const void *caller = NULL;
    if (held_count == 0) /* as while a sanitizer starts, and cannot lock yet */
        return NULL;
    pthread_mutex_lock(&lock);
    for (int i = held_count - 1; i >= 0 && caller == NULL; i--)
        if (held[i].hidden == ~(uintptr_t)block) {
            caller = held[i].caller;
            held[i] = held[--held_count];
        }
    pthread_mutex_unlock(&lock);
    return caller;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *malloc(size_t bytes) {
    if (rig_caller == NULL) /* a tail call, since LeakSanitizer knows the loader's blocks by their caller */
        return BELOW(malloc)(bytes);
    return rig_refuses(rig_caller) ? NULL : rig_hold(BELOW(malloc)(bytes));
}

void *calloc(size_t count, size_t bytes) {
    if (rig_caller == NULL)
        return BELOW(calloc)(count, bytes);
    return rig_refuses(rig_caller) ? NULL : rig_hold(BELOW(calloc)(count, bytes));
}

void *realloc(void *block, size_t bytes) {
    if (rig_refuses(rig_caller))
        return NULL;
    const void *caller = let_go(block);
    if (caller == NULL && rig_caller == NULL)
        return BELOW(realloc)(block, bytes);
    return hold_for(caller != NULL ? caller : rig_caller, BELOW(realloc)(block, bytes));
}

void free(void *block) {
    (void)let_go(block);
    BELOW(free)(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static void list_caller(int report, int64_t index, const void *caller) {
    (void)dprintf(report, "%s%td", index > 0 ? "," : "", (const char *)caller - __executable_start);
}

void rig_report_heap(int report) {
    (void)dprintf(report, "\"allocations\": %" PRId64 ", \"callers\": [", allocations);
    for (int64_t i = 0; first_refused < 0 && i < allocations && i < MOST_LISTED; i++)
        list_caller(report, i, callers[i]);
    (void)dprintf(report, "], \"leaked_blocks\": [");
    for (int i = 0; i < held_count; i++)
        list_caller(report, i, held[i].caller);
    (void)dprintf(report, "], ");
}
