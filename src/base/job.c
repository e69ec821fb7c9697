#include "base/job.h"

#include "base/progress.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

size_t lsm_whole_letters(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    while (length > 0 && ((unsigned char)text[length] & 0xC0U) == 0x80U) {
        length--;
    }
    return length;
}

void lsm_describe(lissom_error *error, size_t row, const char *format, ...)
{
    if (error == NULL) {
        return;
    }
    error->row = row;
    error->after_row = 0;
    if (row != LISSOM_NO_ROW) {
        error->after_row =
            (size_t)snprintf(error->message, sizeof error->message, "row %zu, ", row + 1);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + error->after_row, sizeof error->message - error->after_row, format,
              arguments);
    va_end(arguments);
    error->message[lsm_whole_letters(error->message, sizeof error->message - 2)] = '\0';
}

lissom_status lsm_job_check(const lsm_job *self)
{
    if (self->progress != NULL && lsm_progress_poll(self->progress)) {
        return lsm_fail(self->error, LISSOM_ERROR_CANCELLED, "stopped while %s",
                        atomic_load(&self->progress->step));
    }
    return LISSOM_OK;
}

lissom_status lsm_job_report(const lsm_job *self, const char *step)
{
    /* Threads that only read it share its cache line. */
    if (self->progress != NULL && self->progress->step != step) {
        self->progress->step = step;
    }
    return lsm_job_check(self);
}

typedef struct spread {
    lissom_progress *progress;
    lsm_task task;
    void *context;
} spread;

static void run_unless_stopped(void *shared, size_t index)
{
    const spread *self = shared;
    if (!lsm_progress_poll(self->progress)) {
        self->task(self->context, index);
    }
}

static void keep_watch(void *shared)
{
    const spread *self = shared;
    lsm_progress_poll(self->progress);
}

void lsm_job_spread(const lsm_job *self, size_t count, lsm_task task, void *context)
{
    if (self->progress == NULL) {
        lsm_parallel_for(self->threads, count, task, context);
    } else {
        lsm_parallel_run(self->threads, count, run_unless_stopped, keep_watch,
                         &(spread){self->progress, task, context});
    }
}

typedef struct batch {
    const lsm_job *job;
    lsm_job_task task;
    void *context;
    lissom_progress *counted;
    pthread_mutex_t lock;
    size_t failed_index;
    lissom_status status;
} batch;

static void run_task(void *shared, size_t index)
{
    batch *self = shared;
    lissom_error error;
    const lsm_job job = {.threads = 1, .progress = self->job->progress, .error = &error};

    pthread_mutex_lock(&self->lock);
    const bool needed = index < self->failed_index;
    pthread_mutex_unlock(&self->lock);

    const lissom_status status = needed ? self->task(&job, self->context, index) : LISSOM_OK;
    if (status == LISSOM_OK) {
        lissom_progress_advance(self->counted, needed);
        return;
    }
    pthread_mutex_lock(&self->lock);
    if (index < self->failed_index) {
        self->failed_index = index;
        self->status = status;
        if (self->job->error != NULL) {
            *self->job->error = error;
        }
    }
    pthread_mutex_unlock(&self->lock);
}

static lissom_status run_batch(const lsm_job *self, lissom_progress *counted, size_t count,
                               lsm_job_task task, void *context)
{
    if (count == 1) {
        return task(self, context, 0);
    }
    batch work = {.job = self,
                  .task = task,
                  .context = context,
                  .counted = counted,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .failed_index = count};
    lsm_job_spread(self, count, run_task, &work);
    return lsm_job_check(self) != LISSOM_OK ? LISSOM_ERROR_CANCELLED : work.status;
}

lissom_status lsm_job_for(const lsm_job *self, size_t count, lsm_job_task task, void *context)
{
    return run_batch(self, NULL, count, task, context);
}

lissom_status lsm_job_count(const lsm_job *self, const char *step, size_t count, lsm_job_task task,
                            void *context)
{
    lissom_progress *counted =
        count > 1 ? lissom_progress_begin(self->progress, step, count) : NULL;
    const lissom_status status = run_batch(self, counted, count, task, context);
    lissom_progress_end(counted);
    return status;
}
