/* A thread that does one task at a time for a caller who goes on meanwhile. */
#ifndef ASZ_RAWSPEC_WORKER_H
#define ASZ_RAWSPEC_WORKER_H

#include "base/pool.h"

/* Zeroed at first. It must not move while it is open. */
typedef struct {
    void (*task)(void *user);
    void *user;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    bool running, busy, closing;
} asz_worker;

asz_status asz_worker_open(asz_worker *worker, void (*task)(void *user), void *user);

/* Lets a task finish. */
void asz_worker_close(asz_worker *worker);

/* The worker must be idle. */
void asz_worker_start(asz_worker *worker);
bool asz_worker_is_busy(asz_worker *worker);
void asz_worker_wait(asz_worker *worker);

#endif
