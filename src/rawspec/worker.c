#include "rawspec/worker.h"

#include "base/error.h"

static void *serve(void *argument) {
    asz_worker *self = argument;
    pthread_mutex_lock(&self->lock);
    while (self->busy || !self->closing) {
        if (!self->busy) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        pthread_mutex_unlock(&self->lock);
        self->task(self->user);
        pthread_mutex_lock(&self->lock);
        self->busy = false;
        pthread_cond_broadcast(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

static void raise_flag(asz_worker *self, bool *flag) {
    pthread_mutex_lock(&self->lock);
    *flag = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

asz_status asz_worker_open(asz_worker *worker, void (*task)(void *user), void *user) {
    *worker =
        (asz_worker){task, user, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    ASZ_TRY(asz_thread_start(&worker->thread, serve, worker));
    worker->running = true;
    return ASZ_OK;
}

void asz_worker_close(asz_worker *worker) {
    if (!worker->running)
        return;
    raise_flag(worker, &worker->closing);
    pthread_join(worker->thread, NULL);
    worker->running = false;
}

void asz_worker_start(asz_worker *worker) {
    raise_flag(worker, &worker->busy);
}

bool asz_worker_is_busy(asz_worker *worker) {
    pthread_mutex_lock(&worker->lock);
    const bool busy = worker->busy;
    pthread_mutex_unlock(&worker->lock);
    return busy;
}

void asz_worker_wait(asz_worker *worker) {
    pthread_mutex_lock(&worker->lock);
    while (worker->busy)
        pthread_cond_wait(&worker->changed, &worker->lock);
    pthread_mutex_unlock(&worker->lock);
}
