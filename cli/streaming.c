#include "streaming.h"

#include "base/job.h"
#include "failure.h"

#include <lissom/tally.h>
#include <sys/resource.h>
#include <unistd.h>

enum { USUAL_MEMORY = 100 * 1000 * 1000 };

/*
 * The rows are cut into stretches by their number alone, and the stretches' tallies are merged in
 * order, so that no bit depends on the threads. A chunk of values stays in a core's cache.
 */
enum { STRETCHES = 16, CHUNK_VALUES = 1 << 16 };

typedef struct walk {
    const dataset *data;
    lsm_job job;
    const void *question;
    size_t size;
    lissom_progress *counted;
    size_t first_stretch; /* of those in hand */
    void *bytes[STRETCHES];
    size_t length[STRETCHES];
} walk;

static lissom_status tally_stretch(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    walk *self = context;
    const size_t rows = table_rows(self->data->table), share = lsm_pieces(rows, STRETCHES);
    const size_t stretch = self->first_stretch + index, end = lsm_min(rows, (stretch + 1) * share);
    const size_t chunk = CHUNK_VALUES / (self->data->columns.inputs + 1);
    dataset part = dataset_part(self->data);
    lissom_tally *tally = NULL;

    LSM_TRY(lissom_tally_create(self->question, self->size, &tally, job->error));
    for (size_t first = stretch * share; first < end; first += chunk) {
        LSM_TRY(dataset_load(&part, first, lsm_min(chunk, end - first), job->error));
        LSM_TRY(lissom_tally_add(tally, part.view, first, NULL, job->error));
        lissom_progress_advance(self->counted, part.rows);
    }
    LSM_TRY(lissom_tally_write(tally, &self->bytes[index], &self->length[index], job->error));
out:
    lissom_tally_free(tally);
    dataset_free_part(&part);
    return status;
}

static lissom_status ask(void *context, const void *question, size_t size, lissom_tally *answer,
                         lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    walk self = *(const walk *)context;

    self.job.error = error;
    self.question = question;
    self.size = size;
    self.counted =
        lissom_progress_begin(self.job.progress, "reading the rows", table_rows(self.data->table));
    for (; !status && self.first_stretch < STRETCHES; self.first_stretch += self.job.threads) {
        const size_t count = lsm_min(self.job.threads, STRETCHES - self.first_stretch);
        status = lsm_job_for(&self.job, count, tally_stretch, &self);
        for (size_t k = 0; k < count; k++) {
            status =
                status ? status : lissom_tally_merge(answer, self.bytes[k], self.length[k], error);
            lissom_bytes_free(self.bytes[k]);
            self.bytes[k] = NULL;
        }
    }
    lissom_progress_end(self.counted);
    return status;
}

static lissom_status fit_spooled(const dataset *data, const arguments *call, lissom_model **model,
                                 lissom_error *error)
{
    const size_t threads = call->reading.threads;
    walk plan = {.data = data,
                 .job = {.threads = threads > 0 ? threads : lsm_parallel_cores(),
                         .progress = call->reading.progress}};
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
    lissom_status status = dataset_describe(data, error);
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
