/* One small parallel loop on pthreads. No thread outlives a call, so a forked child is safe. */
#ifndef LISSOM_BASE_PARALLEL_H
#define LISSOM_BASE_PARALLEL_H

#include <stddef.h>

typedef void (*lsm_task)(void *context, size_t index);

/* The cores that this process may use. */
size_t lsm_parallel_cores(void);

/*
 * Run task(context, 0 .. count - 1) on up to `threads` threads, the caller's among them.
 * Each task writes only its own results, so that they do not depend on the threads.
 */
void lsm_parallel_for(size_t threads, size_t count, lsm_task task, void *context);

/* The same. Whenever the caller has waited a while for other threads, it calls waiting(context). */
void lsm_parallel_run(size_t threads, size_t count, lsm_task task, void (*waiting)(void *context),
                      void *context);

/*
 * From a hold to its release, this thread's loops share their helpers instead of starting their
 * own. The pairs may nest, and the last release ends the helpers.
 */
void lsm_parallel_hold(void);
void lsm_parallel_release(void);

#endif
