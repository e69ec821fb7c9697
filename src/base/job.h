/* What one call into the library carries with it: threads, progress and the place for its error. */
#ifndef LISSOM_BASE_JOB_H
#define LISSOM_BASE_JOB_H

#include "base/parallel.h"

#include <lissom/progress.h>
#include <stdbool.h>

typedef struct lsm_job {
    size_t threads;
    lissom_progress *progress; /* may be NULL */
    lissom_error *error;       /* may be NULL */
} lsm_job;

/* Leave by the function's `out` label, with its `status` set, unless the call succeeds. */
#define LSM_TRY(call)                                                                              \
    do {                                                                                           \
        status = (call);                                                                           \
        if (status != LISSOM_OK) {                                                                 \
            goto out;                                                                              \
        }                                                                                          \
    } while (0)

/* The length of as many whole UTF-8 letters of the text as fit in `most` bytes. */
size_t lsm_whole_letters(const char *text, size_t most);

__attribute__((format(printf, 3, 4))) void lsm_describe(lissom_error *error, size_t row,
                                                        const char *format, ...);

/* Record a failure and give its status. */
#define lsm_fail(error, status, ...)                                                               \
    (lsm_describe(error, LISSOM_NO_ROW, __VA_ARGS__), (lissom_status)(status))
#define lsm_fail_row(error, row, ...) (lsm_describe(error, row, __VA_ARGS__), LISSOM_ERROR_DATA)
#define lsm_fail_memory(error) lsm_fail(error, LISSOM_ERROR_MEMORY, "out of memory")

/* LISSOM_ERROR_CANCELLED once the work is to stop, and ever after. It takes nanoseconds. */
lissom_status lsm_job_check(const lsm_job *self);

/* The same, and tell which step is in hand. The name must be a constant. */
lissom_status lsm_job_report(const lsm_job *self, const char *step);

typedef lissom_status (*lsm_job_task)(const lsm_job *job, void *context, size_t index);

/*
 * Run tasks that can fail, in parallel. Each gets a job of one thread; a lone task gets them all.
 * The failure reported is that of the lowest index, whatever the threads.
 */
lissom_status lsm_job_for(const lsm_job *self, size_t count, lsm_job_task task, void *context);

/* The same, as a step whose share of finished tasks is shown. */
lissom_status lsm_job_count(const lsm_job *self, const char *step, size_t count, lsm_job_task task,
                            void *context);

/*
 * Run tasks that cannot fail, in parallel. After a stop the rest are left out: what they would have
 * written is then of no use, and the next check fails.
 */
void lsm_job_spread(const lsm_job *self, size_t count, lsm_task task, void *context);

static inline size_t lsm_min(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t lsm_max(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* The number of pieces of `size` that hold `count` things. */
static inline size_t lsm_pieces(size_t count, size_t size)
{
    return (count + size - 1) / size;
}

#endif
