#include "synthesis/job/scribes.h"

#include "base/sizes.h"
#include "gpu/context.h"
#include "synthesis/format/fits_image.h"
#include "synthesis/pixels.h"

enum { THREADS_OF_A_SCRIBE = 2 }; /* one swaps bytes while the other writes */
enum { SHARE_OF_MEMORY = 16 };

void asz_scribes_open(asz_setting *setting, asz_scribes *scribes) {
    const int64_t bytes =
        asz_min(asz_context_memory_limit(setting->context), asz_budget_left(&setting->images));
    *scribes = (asz_scribes){setting, {"host", bytes / SHARE_OF_MEMORY}};
}

static asz_status write_file(const asz_image_file *task, asz_pool *pool) {
    ASZ_TRY(asz_fits_image_write(task->outputs, task->file, pool, &task->image,
                                 &(asz_fits_notes){.history = task->history}));
    return asz_outputs_end(task->outputs, task->file);
}

/* The context's pool runs one loop at a time, and is left to the job. */
static void *write_copy(void *scribe) {
    asz_scribe *self = scribe;
    asz_pool *pool = NULL;
    asz_status status = asz_pool_open(THREADS_OF_A_SCRIBE, &pool);
    if (status == ASZ_OK)
        status = write_file(&self->task, pool);
    asz_failure_keep(&self->failure, status);
    asz_pool_close(pool);
    asz_host_free(&self->copy);
    return NULL;
}

static void join(asz_scribe *self) {
    if (self->busy)
        pthread_join(self->thread, NULL);
    self->busy = false;
}

static asz_status start(asz_scribes *scribes, asz_pool *pool, const asz_image_file *task, asz_scribe *self) {
    const int64_t pixels = task->image.width * task->image.height;
    ASZ_TRY(asz_host_alloc(&scribes->copies, pixels * (int64_t)sizeof(float), &self->copy));
    ASZ_TRY(asz_floats_copy(pool, task->image.pixels, pixels, self->copy.data));
    self->task = *task;
    self->task.image.pixels = self->copy.data;
    return asz_thread_start(&self->thread, write_copy, self);
}

asz_status asz_scribes_write(asz_scribes *scribes, const asz_image_file *task) {
    asz_scribe *self = &scribes->each[scribes->next];
    scribes->next = (scribes->next + 1) % ASZ_SCRIBES;
    join(self);
    ASZ_TRY(asz_failure_raise(&self->failure));
    asz_pool *pool = asz_context_pool(asz_image_context(scribes->setting));
    if (asz_pool_threads(pool) == 1)
        return write_file(task, pool);
    const asz_status status = start(scribes, pool, task, self);
    self->busy = status == ASZ_OK;
    if (!self->busy)
        asz_host_free(&self->copy);
    return status == ASZ_NO_MEMORY ? write_file(task, pool) : status;
}

asz_status asz_scribes_wait(asz_scribes *scribes) {
    asz_scribes_close(scribes);
    for (int i = 0; i < ASZ_SCRIBES; i++)
        ASZ_TRY(asz_failure_raise(&scribes->each[i].failure));
    return ASZ_OK;
}

void asz_scribes_close(asz_scribes *scribes) {
    for (int i = 0; i < ASZ_SCRIBES; i++)
        join(&scribes->each[i]);
}
