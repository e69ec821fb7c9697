#include "base/job.h"

#include "base/parallel.h"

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

lissom_status lsm_job_report(const lsm_job *self, const char *step)
{
    if (self->progress != NULL && self->progress(step, self->progress_context) != 0) {
        return lsm_fail(self->error, LISSOM_ERROR_CANCELLED, "stopped while %s", step);
    }
    return LISSOM_OK;
}

typedef struct batch {
    const lsm_job *job;
    lsm_job_task task;
    void *context;
    pthread_t caller;
    pthread_mutex_t lock;
    size_t failed_index;
    lissom_status status;
} batch;

static void run_task(void *shared, size_t index)
{
    batch *self = shared;
    lissom_error error;
    lsm_job job = {.threads = 1, .error = &error};

    if (pthread_equal(pthread_self(), self->caller)) {
        job.progress = self->job->progress;
        job.progress_context = self->job->progress_context;
    }
    pthread_mutex_lock(&self->lock);
    const bool needed = index < self->failed_index;
    pthread_mutex_unlock(&self->lock);

    const lissom_status status = needed ? self->task(&job, self->context, index) : LISSOM_OK;
    if (status == LISSOM_OK) {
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

lissom_status lsm_job_for(const lsm_job *self, size_t count, lsm_job_task task, void *context)
{
    if (count == 1) {
        return task(self, context, 0);
    }
    batch work = {.job = self,
                  .task = task,
                  .context = context,
                  .caller = pthread_self(),
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .failed_index = count};
    lsm_parallel_for(self->threads, count, run_task, &work);
    return work.status;
}
