#include "base/progress.h"

#include "base/job.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A count shows only once it has lasted so long, or many short ones would make the bar flicker. */
static const double LASTING_SECONDS = 0.25;

/* The coarse clock is good to a few milliseconds, and costs a few nanoseconds. */
static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

lissom_status lissom_progress_create(lissom_progress **progress, lissom_error *error)
{
    *progress = malloc(sizeof **progress);
    if (*progress == NULL) {
        return lsm_fail_memory(error);
    }
    **progress =
        (lissom_progress){.step = "working", .created = now(), .lock = PTHREAD_MUTEX_INITIALIZER};
    return LISSOM_OK;
}

void lissom_progress_free(lissom_progress *progress)
{
    free(progress);
}

void lissom_progress_stop(lissom_progress *progress)
{
    progress->stopped = true;
}

void lissom_progress_watch(lissom_progress *progress, lissom_watcher watcher, void *context,
                           double seconds)
{
    progress->watcher = watcher;
    progress->context = context;
    progress->watching_thread = pthread_self();
    progress->interval = seconds;
    progress->due = now() + seconds;
}

bool lsm_progress_poll(lissom_progress *self)
{
    if (self->watcher != NULL && pthread_equal(pthread_self(), self->watching_thread) &&
        now() >= self->due) {
        self->watcher(self, self->context);
        self->due = now() + self->interval;
    }
    return self->stopped;
}

lissom_progress *lissom_progress_begin(lissom_progress *progress, const char *step, size_t total)
{
    if (progress == NULL || progress->counting) {
        return NULL;
    }
    pthread_mutex_lock(&progress->lock);
    const bool outermost = !atomic_exchange(&progress->counting, true);
    if (outermost) {
        snprintf(progress->begun.step, sizeof progress->begun.step, "%.*s",
                 (int)lsm_whole_letters(step, sizeof progress->begun.step - 1), step);
        progress->begun.seconds = now() - progress->created;
        progress->total = total;
        progress->done = 0;
    }
    pthread_mutex_unlock(&progress->lock);
    return outermost ? progress : NULL;
}

void lissom_progress_advance(lissom_progress *begun, size_t units)
{
    if (begun != NULL) {
        begun->done += units;
        lsm_progress_poll(begun);
    }
}

void lissom_progress_end(lissom_progress *begun)
{
    if (begun != NULL) {
        begun->counting = false;
    }
}

lissom_progress_state lissom_progress_read(lissom_progress *progress)
{
    const double seconds = now() - progress->created;
    pthread_mutex_lock(&progress->lock);
    lissom_progress_state state = progress->begun;
    const bool counted = progress->counting && seconds - state.seconds >= LASTING_SECONDS;
    state.share = counted && progress->total > 0
                      ? fmin((double)progress->done / (double)progress->total, 1)
                      : NAN;
    pthread_mutex_unlock(&progress->lock);
    if (!counted) {
        snprintf(state.step, sizeof state.step, "%s", atomic_load(&progress->step));
    }
    state.seconds = seconds;
    return state;
}
