#include "sample/question.h"

#include "base/vector.h"

#include <stdlib.h>

enum { LINE = 64 / sizeof(double) };

double *lsm_answer_take(lsm_answer *self, size_t count)
{
    double *room = LSM_NEW(&self->pool, double, count + LINE);
    return room != NULL ? room + -(uintptr_t)room / sizeof *room % LINE : NULL;
}

bool lsm_answer_start_sums(lsm_answer *self, size_t size)
{
    self->size = size;
    self->sums = lsm_answer_take(self, size);
    return self->sums != NULL;
}

bool lsm_answer_start_keys(lsm_answer *self, size_t width, size_t record_size)
{
    self->index = lsm_index_start(width);
    self->records.size = record_size;
    return true;
}

void lsm_answer_free(lsm_answer *self)
{
    lsm_index_free(&self->index);
    free(self->records.items);
    free(self->cells.items);
    free(self->work[0].items);
    free(self->work[1].items);
    lsm_pool_free(&self->pool);
    *self = (lsm_answer){0};
}

/* They read back as a list. */
static void write_unspent(lsm_archive *archive, const lsm_question *question,
                          const lsm_list *records)
{
    size_t count = 0;
    for (size_t i = 0; i < records->count; i++) {
        count += !question->is_spent(lsm_list_at(records, i));
    }
    lsm_archive_size(archive, count, 0, SIZE_MAX);
    for (size_t i = 0; i < records->count; i++) {
        void *record = lsm_list_at(records, i);
        lsm_archive_bytes(archive, record, question->is_spent(record) ? 0 : records->size);
    }
}

void lsm_answer_archive(lsm_archive *archive, const lsm_question *question, lsm_answer *self)
{
    self->full = lsm_archive_flag(archive, self->full);
    if (!self->full) {
        lsm_archive_doubles(archive, self->size, self->sums);
        lsm_archive_list(archive, &self->index.keys);
        if (archive->reading || question->is_spent == NULL) {
            lsm_archive_list(archive, &self->records);
        } else {
            write_unspent(archive, question, &self->records);
        }
        lsm_archive_list(archive, &self->cells);
    }
}

const void *lsm_archive_limit(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    size_t *limit = lsm_archive_thing(archive, given, sizeof *limit);
    (void)setup;
    if (limit != NULL) {
        *limit = lsm_archive_size(archive, *limit, 1, SIZE_MAX);
    }
    return limit;
}

lissom_status lsm_answer_merge(const lsm_job *job, const lsm_question *question, const void *terms,
                               const lsm_answer *more, lsm_answer *self)
{
    bool merged = true;
    self->full |= more->full;
    if (self->full) {
        return LISSOM_OK;
    }
    if (question->merge != NULL) {
        merged = question->merge(terms, more, self);
    } else {
        lsm_add_scaled(self->size, 1, more->sums, self->sums);
        merged = more->records.count == 0 ||
                 lsm_list_append(&self->records, more->records.items, more->records.count);
    }
    return merged ? LISSOM_OK : lsm_fail_memory(job->error);
}

typedef struct asking {
    const lsm_question *question;
    const void *terms;
    lsm_answer *first, *others; /* of the parts */
} asking;

static lissom_status add_block(const lsm_job *job, void *context, size_t part,
                               const lsm_rows_block *block, bool *enough)
{
    const asking *self = context;
    lsm_answer *answer = part == 0 ? self->first : &self->others[part - 1];
    const lissom_status status = self->question->add(job, self->terms, block, answer);
    *enough = answer->full;
    return status;
}

lissom_status lsm_answer_add(const lsm_job *job, const lsm_sample *sample,
                             const lsm_question *question, const void *terms, lsm_answer *self)
{
    lissom_status status = LISSOM_OK;
    const size_t count = lsm_sample_parts(sample->data) - 1;
    lsm_answer others[LSM_MAX_PARTS - 1];
    bool started = true;

    if (self->full || question->pick != NULL) {
        return self->full ? LISSOM_OK : question->pick(job, terms, sample, self);
    }
    for (size_t k = 0; k < count; k++) {
        others[k] = (lsm_answer){0};
        started &= question->start(terms, sample->data->inputs, &others[k]);
    }
    LSM_TRY(started ? LISSOM_OK : lsm_fail_memory(job->error));
    LSM_TRY(lsm_sample_visit(job, sample, add_block, &(asking){question, terms, self, others}));
    for (size_t k = 0; k < count; k++) {
        LSM_TRY(lsm_answer_merge(job, question, terms, &others[k], self));
    }
out:
    for (size_t k = 0; k < count; k++) {
        lsm_answer_free(&others[k]);
    }
    return status;
}

lissom_status lsm_sample_ask(const lsm_job *job, const lsm_sample *sample,
                             const lsm_question *question, const void *terms, lsm_answer *answer)
{
    *answer = (lsm_answer){0};
    if (sample->data->stream != NULL) {
        return sample->data->stream->ask(job, sample, question, terms, answer);
    }
    return question->start(terms, sample->data->inputs, answer)
               ? lsm_answer_add(job, sample, question, terms, answer)
               : lsm_fail_memory(job->error);
}
