#include "sample/repeats.h"

/* The distinct rows go out with every later question of a stream. */
enum { MOST_STREAMED = 1 << 18 };

static void key_of(const lsm_rows_block *block, size_t i, double *key)
{
    for (size_t j = 0; j < block->x.columns + 2; j++) {
        key[j] = LSM_AT(block->x, i, j) + 0.0;
    }
}

static bool start(const void *limit, size_t inputs, lsm_answer *self)
{
    (void)limit;
    return lsm_answer_start_keys(self, inputs + 2, sizeof(double));
}

static bool note(size_t limit, const double *key, double number, lsm_answer *self)
{
    double *first = lsm_answer_record(self, self->index.width, key);
    if (first != NULL && (*first == 0 || number < *first)) {
        *first = number;
    }
    self->full = self->records.count > limit;
    return first != NULL;
}

static lissom_status add(const lsm_job *job, const void *limit, const lsm_rows_block *block,
                         lsm_answer *self)
{
    for (size_t i = 0; i < block->x.rows; i++) {
        double key[LISSOM_MAX_INPUTS + 2];
        key_of(block, i, key);
        if (!note(*(const size_t *)limit, key, (double)block->row[i] + 1, self)) {
            return lsm_fail_memory(job->error);
        }
    }
    return LISSOM_OK;
}

static bool merge(const void *limit, const lsm_answer *more, lsm_answer *self)
{
    bool noted = true;
    for (size_t i = 0; noted && i < lsm_answer_keys(more); i++) {
        noted = note(*(const size_t *)limit, lsm_list_at(&more->index.keys, i),
                     *(const double *)lsm_list_at(&more->records, i), self);
    }
    return noted;
}

const lsm_question lsm_ask_repeats = {lsm_archive_limit, start, add, .merge = merge};

lissom_status lsm_repeats_find(const lsm_job *job, const lsm_sample *sample, lsm_repeats *self)
{
    const size_t limit = sample->data->stream != NULL ? MOST_STREAMED : SIZE_MAX;
    const lissom_status status =
        lsm_sample_ask(job, sample, &lsm_ask_repeats, &limit, &self->firsts);
    self->count = sample->frame->rows - self->firsts.records.count;
    return status == LISSOM_OK && self->firsts.full
               ? lsm_fail_streamed(job, "telling copies among so many distinct rows",
                                   "remove the copies or name a smoother")
               : status;
}

void lsm_repeats_free(lsm_repeats *self)
{
    lsm_answer_free(&self->firsts);
}

lissom_status lsm_without_repeats(const lsm_job *job, const void *repeats,
                                  const lsm_rows_block *block)
{
    const lsm_answer *firsts = &((const lsm_repeats *)repeats)->firsts;
    const double *first = firsts->records.items;
    (void)job;
    for (size_t i = 0; i < block->x.rows; i++) {
        double key[LISSOM_MAX_INPUTS + 2];
        key_of(block, i, key);
        const size_t number = lsm_index_find(&firsts->index, firsts->index.width, key);
        block->w[i] *= number == LSM_ABSENT || first[number] == (double)block->row[i] + 1;
    }
    return LISSOM_OK;
}

static void release(void *repeats)
{
    lsm_repeats_free(repeats);
}

const void *lsm_repeats_archive(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    lsm_repeats *self = lsm_archive_thing(archive, given, sizeof *self);
    if (self == NULL || (archive->reading && !(lsm_archive_owe(archive, release, self) &&
                                               start(NULL, setup->inputs, &self->firsts)))) {
        return NULL;
    }
    lsm_archive_index(archive, &self->firsts.index);
    lsm_archive_list(archive, &self->firsts.records);
    lsm_archive_check(archive, self->firsts.index.keys.count == self->firsts.records.count);
    return self;
}
