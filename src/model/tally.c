/* The public tallies, and the fit that asks for them. */
#include "model/model.h"
#include "model/questions.h"

#include <lissom/tally.h>
#include <pthread.h>
#include <stdlib.h>

static const char QUESTION[] = "question", TALLY[] = "tally";

/* Between the rounds each thread holds a candidate fit, of up to some megabytes. */
enum { MOST_FITTING_THREADS = 4 };

/* Which rows are in. The marks of stretches that tile the whole add up to the whole's mark. */
typedef struct coverage {
    uint64_t rows, mark;
} coverage;

static uint64_t mark_of(uint64_t first, uint64_t rows)
{
    return (first + rows) * (first + rows) * (first + rows) - first * first * first;
}

struct lissom_tally {
    lsm_archive question; /* read to its end; it holds what `posed` points to */
    lsm_posed posed;
    lsm_answer answer;
    coverage covered;
    bool spoilt;
};

static lissom_status start_answer(const lsm_job *job, const lsm_posed *posed, lsm_answer *answer)
{
    return posed->question->start(posed->terms, posed->inputs, answer)
               ? LISSOM_OK
               : lsm_fail_memory(job->error);
}

lissom_status lissom_tally_create(const void *question, size_t size, lissom_tally **tally,
                                  lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    const lsm_job job = {.threads = 1, .error = error};
    lissom_tally *self = calloc(1, sizeof *self);

    *tally = NULL;
    if (self == NULL) {
        return lsm_fail_memory(error);
    }
    self->question = lsm_archive_open(&job, QUESTION, question, size);
    lsm_posed_archive(&self->question, NULL, &self->posed);
    status = lsm_archive_end(&self->question);
    self->question.job = NULL;
    LSM_TRY(status == LISSOM_OK ? start_answer(&job, &self->posed, &self->answer) : status);
    *tally = self;
    self = NULL;
out:
    lissom_tally_free(self);
    return status;
}

void lissom_tally_free(lissom_tally *tally)
{
    if (tally != NULL) {
        lsm_answer_free(&tally->answer);
        lsm_archive_free(&tally->question);
        free(tally);
    }
}

static lissom_status check_whole(const lissom_tally *self, lissom_error *error)
{
    return self->spoilt
               ? lsm_fail(error, LISSOM_ERROR_USAGE, "the tally was spoilt by an earlier failure")
               : LISSOM_OK;
}

lissom_status lissom_tally_add(lissom_tally *tally, const lissom_data *rows, size_t first_row,
                               const lissom_options *options, lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_call_begin(options, error);
    const lsm_posed *posed = &tally->posed;
    lissom_data numbered = *rows;
    lsm_sample sample = posed->sample;

    LSM_TRY(check_whole(tally, error));
    LSM_TRY(lsm_data_check(&call.job, rows, true));
    if (rows->inputs != posed->inputs || (rows->weights.name != NULL) != posed->weighted ||
        rows->groups.name != NULL) {
        LSM_TRY(lsm_fail(error, LISSOM_ERROR_USAGE,
                         "the question is about rows with %zu input%s, %s weights and no groups",
                         posed->inputs, posed->inputs == 1 ? "" : "s",
                         posed->weighted ? "with" : "without"));
    }
    numbered.first_row = first_row;
    sample.data = &numbered;
    status = lsm_answer_add(&call.job, &sample, posed->question, posed->terms, &tally->answer);
    tally->spoilt = status != LISSOM_OK;
    tally->covered.rows += rows->rows;
    tally->covered.mark += mark_of(first_row, rows->rows);
out:
    return lsm_call_end(&call, status);
}

size_t lissom_tally_memory(const lissom_tally *tally)
{
    const lsm_answer *answer = &tally->answer;
    const lsm_list *lists[] = {&answer->index.keys, &answer->records, &answer->cells,
                               &answer->work[0], &answer->work[1]};
    size_t bytes =
        answer->size * sizeof *answer->sums + (sizeof *answer->index.slots << answer->index.bits);
    for (size_t k = 0; k < sizeof lists / sizeof(lsm_list *); k++) {
        bytes += lists[k]->capacity * lists[k]->size;
    }
    return bytes;
}

static lissom_status archive_tally(lsm_archive *archive, const lissom_tally *self,
                                   coverage *covered, lsm_answer *answer)
{
    const uint64_t question = self->question.checksum;
    uint64_t answered = question;
    lsm_archive_bytes(archive, &answered, sizeof answered);
    if (answered != question) {
        return lsm_fail(archive->job->error, LISSOM_ERROR_MODEL,
                        "the tally answers another question");
    }
    lsm_archive_bytes(archive, covered, sizeof *covered);
    lsm_answer_archive(archive, self->posed.question, answer);
    return lsm_archive_end(archive);
}

lissom_status lissom_tally_write(const lissom_tally *tally, void **bytes, size_t *size,
                                 lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    const lsm_job job = {.threads = 1, .error = error};
    lsm_archive archive = lsm_archive_start(&job, TALLY);
    coverage covered = tally->covered;
    lsm_answer answer = tally->answer;

    *bytes = NULL;
    *size = 0;
    LSM_TRY(check_whole(tally, error));
    LSM_TRY(archive_tally(&archive, tally, &covered, &answer));
    *bytes = archive.written.items;
    *size = archive.written.count;
    archive.written.items = NULL;
out:
    lsm_archive_free(&archive);
    return status;
}

void lissom_bytes_free(void *bytes)
{
    free(bytes);
}

lissom_status lissom_tally_merge(lissom_tally *tally, const void *bytes, size_t size,
                                 lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    const lsm_job job = {.threads = 1, .error = error};
    const lsm_posed *posed = &tally->posed;
    lsm_archive archive = lsm_archive_open(&job, TALLY, bytes, size);
    lsm_answer more = {0};
    coverage covered = {0};

    LSM_TRY(check_whole(tally, error));
    LSM_TRY(start_answer(&job, posed, &more));
    LSM_TRY(archive_tally(&archive, tally, &covered, &more));
    status = lsm_answer_merge(&job, posed->question, posed->terms, &more, &tally->answer);
    tally->spoilt = status != LISSOM_OK;
    tally->covered.rows += covered.rows;
    tally->covered.mark += covered.mark;
out:
    lsm_answer_free(&more);
    lsm_archive_free(&archive);
    return status;
}

typedef struct caller {
    lsm_stream stream; /* first, so that the caller is found from it */
    lissom_ask ask;
    void *context;
    pthread_mutex_t lock;
} caller;

static lissom_status call_back(const lsm_job *job, caller *self, const lsm_list *question,
                               lissom_tally *tally)
{
    lissom_error error = {"the rows could not be read", LISSOM_NO_ROW, 0};
    pthread_mutex_lock(&self->lock);
    const lissom_status status =
        self->ask(self->context, question->items, question->count, tally, &error);
    pthread_mutex_unlock(&self->lock);
    if (status != LISSOM_OK && job->error != NULL) {
        *job->error = error;
    }
    return status;
}

static lissom_status ask_caller(const lsm_job *job, const lsm_sample *sample,
                                const lsm_question *question, const void *terms, lsm_answer *answer)
{
    lissom_status status = LISSOM_OK;
    const lissom_data *data = sample->data;
    lsm_posed posed = {data->inputs, data->weights.name != NULL, question, terms, *sample};
    lsm_archive archive = lsm_archive_start(job, QUESTION);
    lissom_tally *tally = NULL;

    lsm_posed_archive(&archive, data->stream->raw, &posed);
    LSM_TRY(lsm_archive_end(&archive));
    LSM_TRY(lissom_tally_create(archive.written.items, archive.written.count, &tally, job->error));
    LSM_TRY(lsm_job_report(job, "reading the rows"));
    LSM_TRY(call_back(job, (caller *)data->stream, &archive.written, tally));
    LSM_TRY(check_whole(tally, job->error));
    if (tally->covered.rows != data->rows || tally->covered.mark != mark_of(0, data->rows)) {
        LSM_TRY(lsm_fail(job->error, LISSOM_ERROR_USAGE,
                         "a tally must hold each of the %zu rows once, under its own number; it "
                         "was given %zu",
                         data->rows, (size_t)tally->covered.rows));
    }
    *answer = tally->answer;
    tally->answer = (lsm_answer){0};
out:
    lissom_tally_free(tally);
    lsm_archive_free(&archive);
    return status;
}

lissom_status lissom_fit_tallies(const lissom_data *columns, size_t rows, lissom_ask ask,
                                 void *context, const lissom_options *options, lissom_model **model,
                                 lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    caller self = {{.ask = ask_caller}, ask, context, PTHREAD_MUTEX_INITIALIZER};
    lsm_call call = lsm_call_begin(options, error);
    lissom_options own = *call.options;
    lissom_data data = *columns;

    own.threads = (double)lsm_min(call.job.threads, MOST_FITTING_THREADS);
    *model = NULL;
    data.rows = rows;
    data.stream = &self.stream;
    LSM_TRY(lissom_tallies_serve(columns, options, error));
    LSM_TRY(lissom_fit(&data, &own, model, error));
out:
    lsm_answer_free(&self.stream.glimpse);
    return lsm_model_deliver(model, lsm_call_end(&call, status));
}
