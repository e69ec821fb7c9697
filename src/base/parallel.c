#include "base/parallel.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

enum { MAX_THREADS = 256 };

typedef struct loop {
    atomic_size_t next;
    size_t count;
    lsm_task task;
    void *context;
} loop;

static void *take_tasks(void *shared)
{
    loop *self = shared;
    for (size_t index = atomic_fetch_add(&self->next, 1); index < self->count;
         index = atomic_fetch_add(&self->next, 1)) {
        self->task(self->context, index);
    }
    return NULL;
}

size_t lsm_parallel_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

/* A new thread tends to queue behind its parent for milliseconds, by when a short loop is over. */
static bool place_elsewhere(pthread_attr_t *attributes)
{
    cpu_set_t others;
    const int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof others, &others) != 0 || CPU_COUNT(&others) < 2 ||
        pthread_attr_init(attributes) != 0) {
        return false;
    }
    CPU_CLR((size_t)own, &others);
    pthread_attr_setaffinity_np(attributes, sizeof others, &others);
    return true;
}

/* False if the thread is still at work after a twentieth of a second. */
static bool join_soon(pthread_t helper)
{
    enum { SECOND = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += SECOND / 20;
    until.tv_sec += until.tv_nsec / SECOND;
    until.tv_nsec %= SECOND;
    return pthread_timedjoin_np(helper, NULL, &until) != ETIMEDOUT;
}

void lsm_parallel_for(size_t threads, size_t count, lsm_task task, void *context)
{
    lsm_parallel_run(threads, count, task, NULL, context);
}

void lsm_parallel_run(size_t threads, size_t count, lsm_task task, void (*waiting)(void *context),
                      void *context)
{
    loop self = {.count = count, .task = task, .context = context};
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;

    if (threads < 2 || count < 2) {
        take_tasks(&self);
        return;
    }
    pthread_attr_t elsewhere;
    const bool placed = place_elsewhere(&elsewhere);

    /* A thread that cannot start leaves its tasks to the others. */
    while (started + 1 < threads && started + 1 < count && started < MAX_THREADS &&
           pthread_create(&helpers[started], placed ? &elsewhere : NULL, take_tasks, &self) == 0) {
        started++;
    }
    if (placed) {
        pthread_attr_destroy(&elsewhere);
    }
    take_tasks(&self);
    while (started > 0) {
        if (join_soon(helpers[started - 1])) {
            started--;
        } else if (waiting != NULL) {
            waiting(context);
        }
    }
}
