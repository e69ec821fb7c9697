/* The inside of lissom_progress. */
#ifndef LISSOM_BASE_PROGRESS_H
#define LISSOM_BASE_PROGRESS_H

#include <lissom/progress.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { LSM_BAR_LETTERS = 64 };

struct lissom_progress {
    atomic_bool stopped;
    _Atomic(const char *) step; /* the last that was reported */
    double created;

    lissom_watcher watcher;
    void *context;
    pthread_t watching_thread;
    double interval, due;

    /* The counted step. */
    atomic_bool counting;
    atomic_size_t done;
    pthread_mutex_t lock; /* guards the next two */
    lissom_progress_state begun;
    size_t total;

    /* The bar. */
    atomic_size_t letters_shown;
    char drawing[LSM_BAR_LETTERS + 8], erasure[LSM_BAR_LETTERS + 8];
};

/* Call the watcher if it is due and this is its thread; then tell whether to stop. */
bool lsm_progress_poll(lissom_progress *self);

#endif
