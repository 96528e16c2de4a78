/* Waiting for input. Waits are taken in short naps, since an interrupt only sets a flag. */
#ifndef ASZ_SPEC_RAW_WAIT_H
#define ASZ_SPEC_RAW_WAIT_H

#include "base/clock.h"
#include "base/error.h"
#include "base/pool.h"

enum { ASZ_RAW_NAP_MILLISECONDS = 20 };

/* Zeroed, it waits for ever and in silence. */
typedef struct {
    const asz_pool *pool; /* whose interrupt ends it */
    const asz_observer *observer;
    double deadline; /* by asz_clock_seconds, or 0 */
    bool expired;    /* tells the deadline from other failures; the call may then be made again */
} asz_raw_wait;

static inline asz_status asz_raw_wait_check(asz_raw_wait *wait) {
    ASZ_TRY(asz_pool_check(wait->pool));
    wait->expired = wait->deadline != 0 && asz_clock_seconds() >= wait->deadline;
    return wait->expired ? ASZ_INTERRUPTED : ASZ_OK;
}

#endif
