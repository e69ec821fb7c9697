#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <time.h>

enum { MAX_THREADS = 256 };

/* Waking a thread takes as long as a small loop, so one that waits stays awake for this long. */
static const double ALERT_SECONDS = 3e-4;

typedef struct loop {
    atomic_size_t next;
    size_t count;
    lsm_task task;
    void (*waiting)(void *context);
    void *context;
} loop;

/* Helpers that serve one thread's loops, one loop after another. */
typedef struct crew {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    loop *current;
    size_t seats;         /* for helpers that may yet join the current loop */
    atomic_size_t posts;  /* counts the loops, and then the dismissal */
    atomic_size_t inside; /* the helpers at work */
    bool dismissed;
    size_t count;
    pthread_t helpers[MAX_THREADS];
    cpu_set_t allowed; /* the cores of the thread that they serve; none if they are not known */
} crew;

#define EMPTY_CREW                                                                                 \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER                     \
    }

/* This thread's crew between lsm_parallel_hold and lsm_parallel_release. */
static _Thread_local struct {
    size_t holds;
    bool hired, busy;
    crew crew;
} kept;

static void take_tasks(loop *self)
{
    for (size_t index = atomic_fetch_add(&self->next, 1); index < self->count;
         index = atomic_fetch_add(&self->next, 1)) {
        self->task(self->context, index);
    }
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Sleep until the crew's state changes, or for a twentieth of a second. */
static void doze(crew *self)
{
    enum { SECOND = 1000000000 };
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += SECOND / 20;
    until.tv_sec += until.tv_nsec / SECOND;
    until.tv_nsec %= SECOND;
    pthread_cond_timedwait(&self->changed, &self->lock, &until);
}

/*
 * Wait until a counter is at `value`, or until it is not, and take the lock. Meanwhile a loop that
 * is `watched`, which may be NULL, hears of the wait.
 */
static void await(crew *self, const atomic_size_t *counter, bool at, size_t value,
                  const loop *watched)
{
    const double until = seconds_now() + ALERT_SECONDS;
    while (seconds_now() < until) {
        if ((atomic_load(counter) == value) == at && pthread_mutex_trylock(&self->lock) == 0) {
            return;
        }
        sched_yield();
    }
    pthread_mutex_lock(&self->lock);
    while ((atomic_load(counter) == value) != at) {
        if (watched == NULL || watched->waiting == NULL) {
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        doze(self);
        pthread_mutex_unlock(&self->lock);
        watched->waiting(watched->context);
        pthread_mutex_lock(&self->lock);
    }
}

static void *help(void *shared)
{
    crew *self = shared;
    bool dismissed = false;

    sched_setaffinity(0, sizeof self->allowed, &self->allowed);
    for (size_t seen = 0; !dismissed;) {
        await(self, &self->posts, false, seen, NULL);
        seen = self->posts;
        dismissed = self->dismissed;
        if (self->seats > 0) {
            loop *work = self->current;
            self->seats--;
            self->inside++;
            pthread_mutex_unlock(&self->lock);
            take_tasks(work);
            pthread_mutex_lock(&self->lock);
            self->seats = 0;
            if (--self->inside == 0) {
                pthread_cond_broadcast(&self->changed);
            }
        }
        pthread_mutex_unlock(&self->lock);
    }
    return NULL;
}

size_t lsm_parallel_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

/* A new thread tends to queue behind its parent for milliseconds, by when a short loop is over. */
static bool place_elsewhere(cpu_set_t others, pthread_attr_t *attributes)
{
    const int own = sched_getcpu();
    if (own < 0 || CPU_COUNT(&others) < 2 || pthread_attr_init(attributes) != 0) {
        return false;
    }
    CPU_CLR((size_t)own, &others);
    pthread_attr_setaffinity_np(attributes, sizeof others, &others);
    return true;
}

/* A thread that cannot start leaves its tasks to the others. */
static void hire(crew *self, size_t count)
{
    pthread_attr_t elsewhere;

    if (self->count == 0 && sched_getaffinity(0, sizeof self->allowed, &self->allowed) != 0) {
        CPU_ZERO(&self->allowed);
    }
    const bool placed = self->count < count && place_elsewhere(self->allowed, &elsewhere);
    while (self->count < count && self->count < MAX_THREADS &&
           pthread_create(&self->helpers[self->count], placed ? &elsewhere : NULL, help, self) ==
               0) {
        self->count++;
    }
    if (placed) {
        pthread_attr_destroy(&elsewhere);
    }
}

/* Offer a loop to so many helpers, or dismiss them all with NULL. */
static void post(crew *self, loop *work, size_t seats)
{
    pthread_mutex_lock(&self->lock);
    self->current = work;
    self->seats = seats;
    self->dismissed = work == NULL;
    self->posts++;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_broadcast(&self->changed);
}

/* The caller waits only for helpers that have come, never for one that is still waking. */
static void run(crew *self, loop *work, size_t helpers)
{
    post(self, work, helpers);
    hire(self, helpers);
    take_tasks(work);
    pthread_mutex_lock(&self->lock);
    self->seats = 0;
    pthread_mutex_unlock(&self->lock);
    await(self, &self->inside, true, 0, work);
    pthread_mutex_unlock(&self->lock);
}

static void dismiss(crew *self)
{
    post(self, NULL, 0);
    while (self->count > 0) {
        pthread_join(self->helpers[--self->count], NULL);
    }
    pthread_cond_destroy(&self->changed);
    pthread_mutex_destroy(&self->lock);
}

void lsm_parallel_hold(void)
{
    kept.holds++;
}

void lsm_parallel_release(void)
{
    if (--kept.holds == 0 && kept.hired) {
        dismiss(&kept.crew);
        kept.hired = false;
    }
}

void lsm_parallel_for(size_t threads, size_t count, lsm_task task, void *context)
{
    lsm_parallel_run(threads, count, task, NULL, context);
}

void lsm_parallel_run(size_t threads, size_t count, lsm_task task, void (*waiting)(void *context),
                      void *context)
{
    loop work = {.count = count, .task = task, .waiting = waiting, .context = context};
    const size_t workers = threads < count ? threads : count;

    if (workers < 2) {
        take_tasks(&work);
    } else if (kept.holds == 0 || kept.busy) {
        crew passing = EMPTY_CREW;
        run(&passing, &work, workers - 1);
        dismiss(&passing);
    } else {
        if (!kept.hired) {
            kept.crew = (crew)EMPTY_CREW;
        }
        kept.hired = kept.busy = true;
        run(&kept.crew, &work, workers - 1);
        kept.busy = false;
    }
}
