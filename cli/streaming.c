#include "streaming.h"

#include "base/job.h"
#include "failure.h"
#include "heap.h"

#include <lissom/tally.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

enum { USUAL_MEMORY = 100 * 1000 * 1000 };

/*
 * The rows are cut into stretches by their number alone, and the stretches' tallies are merged in
 * order, so that no bit depends on the threads. A chunk of values stays in a core's cache.
 */
enum { STRETCHES = 16, CHUNK_VALUES = 1 << 16 };

/* Past so many bytes of tallies in hand, only the first few stretches go on. */
enum { TALLY_ROOM = 24 * 1000 * 1000, ALWAYS_GOING = 2 };

typedef struct spooled_rows {
    const dataset *data;
    size_t threads;
    lissom_progress *progress;
} spooled_rows;

typedef struct walk {
    const dataset *data;
    const void *question;
    size_t size;
    lissom_progress *counted;

    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t changed;
    size_t turn; /* the stretch to be merged next */
    size_t held[STRETCHES];
    lissom_tally *answer;
    lissom_status status;
    lissom_error *error;
} walk;

static bool must_wait(const walk *self, size_t stretch)
{
    size_t held = 0;
    for (size_t k = self->turn; k < STRETCHES; k++) {
        held += self->held[k];
    }
    return held > TALLY_ROOM && stretch >= self->turn + ALWAYS_GOING;
}

/* Note what a stretch's tally takes, and wait until it may grow. False once another has failed. */
static bool await_room(walk *self, size_t stretch, const lissom_tally *tally)
{
    pthread_mutex_lock(&self->lock);
    self->held[stretch] = lissom_tally_memory(tally);
    while (must_wait(self, stretch)) {
        pthread_cond_wait(&self->changed, &self->lock);
    }
    const bool goes_on = self->status == LISSOM_OK;
    pthread_mutex_unlock(&self->lock);
    return goes_on;
}

static lissom_status tally_stretch(walk *self, size_t stretch, lissom_tally **tally,
                                   lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    const size_t rows = table_rows(self->data->table), share = lsm_pieces(rows, STRETCHES);
    const size_t end = lsm_min(rows, (stretch + 1) * share);
    const size_t chunk = CHUNK_VALUES / (self->data->columns.inputs + 1);
    dataset part = dataset_part(self->data);

    LSM_TRY(lissom_tally_create(self->question, self->size, tally, error));
    for (size_t first = stretch * share; first < end && await_room(self, stretch, *tally);
         first += chunk) {
        LSM_TRY(dataset_load(&part, first, lsm_min(chunk, end - first), error));
        LSM_TRY(lissom_tally_add(*tally, part.view, first, NULL, error));
        lissom_progress_advance(self->counted, part.rows);
    }
out:
    dataset_free_part(&part);
    return status;
}

/* Takes over the tally, so that it and its merged form are never held together. */
static lissom_status merge(lissom_tally *answer, lissom_tally *tally, lissom_error *error)
{
    void *bytes = NULL;
    size_t length = 0;
    lissom_status status = lissom_tally_write(tally, &bytes, &length, error);
    lissom_tally_free(tally);
    status = status ? status : lissom_tally_merge(answer, bytes, length, error);
    lissom_bytes_free(bytes);
    return status;
}

/* The threads take the stretches in order, so the one whose turn it is has always been taken. */
static void walk_stretch(void *context, size_t stretch)
{
    walk *self = context;
    lissom_tally *tally = NULL;
    lissom_error error;
    lissom_status status = tally_stretch(self, stretch, &tally, &error);

    pthread_mutex_lock(&self->lock);
    while (self->turn != stretch) {
        pthread_cond_wait(&self->changed, &self->lock);
    }
    const bool wanted = self->status == LISSOM_OK;
    pthread_mutex_unlock(&self->lock);
    if (wanted && !status) {
        status = merge(self->answer, tally, &error);
    } else {
        lissom_tally_free(tally);
    }
    pthread_mutex_lock(&self->lock);
    if (wanted && status) {
        self->status = status;
        *self->error = error;
    }
    self->turn++;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static lissom_status ask(void *context, const void *question, size_t size, lissom_tally *answer,
                         lissom_error *error)
{
    const spooled_rows *plan = context;
    walk self = {.data = plan->data,
                 .question = question,
                 .size = size,
                 .counted = lissom_progress_begin(plan->progress, "reading the rows",
                                                  table_rows(plan->data->table)),
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .changed = PTHREAD_COND_INITIALIZER,
                 .answer = answer,
                 .error = error};

    lsm_parallel_for(plan->threads, STRETCHES, walk_stretch, &self);
    lissom_progress_end(self.counted);
    pthread_cond_destroy(&self.changed);
    pthread_mutex_destroy(&self.lock);
    return self.status;
}

static lissom_status fit_spooled(const dataset *data, const arguments *call, lissom_model **model,
                                 lissom_error *error)
{
    const size_t threads = call->reading.threads;
    spooled_rows plan = {data, threads > 0 ? threads : lsm_parallel_cores(),
                         call->reading.progress};
    if (plan.threads > ALWAYS_GOING) {
        heap_be_frugal();
    }
    return lissom_fit_tallies(data->view, table_rows(data->table), ask, &plan, call->options, model,
                              error);
}

/* A fit that cannot stream takes several times its columns, so they get half the machine at most.
 */
static size_t default_limit(bool streams)
{
    const long pages = sysconf(_SC_PHYS_PAGES);
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    if (!streams) {
        return pages > 0 ? (size_t)pages / 2 * (size_t)sysconf(_SC_PAGESIZE) : 0;
    }
    getrlimit(RLIMIT_AS, &space);
    return lsm_min(USUAL_MEMORY, space.rlim_cur / 8);
}

lissom_status read_and_fit(dataset *data, const arguments *call, lissom_model **model,
                           lissom_error *error)
{
    lissom_error hindrance;
    lissom_status status = dataset_attach(data, error);
    if (status) {
        return status;
    }
    const bool streams = lissom_tallies_serve(data->view, call->options, &hindrance) == LISSOM_OK;
    table_limit_memory(data->table, call->memory > 0 ? call->memory : default_limit(streams),
                       streams);
    status = dataset_read(data, error);
    if (!status) {
        status = table_is_spooled(data->table)
                     ? fit_spooled(data, call, model, error)
                     : lissom_fit(data->view, call->options, model, error);
        status = dataset_blame(data, status, error);
    }
    if (status == LISSOM_ERROR_MEMORY && !streams) {
        const lissom_error cause = *error;
        return FAIL(error, status, "%s%s: %s", cause.message,
                    call->memory > 0 && !data->rows ? " within --memory" : "", hindrance.message);
    }
    return status;
}
