#include "sample/axes_plan.h"

#include "base/index.h"
#include "base/vector.h"
#include "sample/tally.h"

#include <stdlib.h>

/* Up to DENSE_LEVEL an input takes every segment; past it, only those that hold a row. */
enum { DENSE_LEVEL = 3, CENSUS_LIMIT = 4096, CENSUS_RETREAT = 3 };

void lsm_axes_plan_free(lsm_axes_plan *self)
{
    for (size_t j = 0; j < self->inputs; j++) {
        free(self->keys[j].items);
    }
}

/*
 * A census has the level of each input whose segments are sought, or else 0. Its keys are pairs of
 * an input and a segment, and its sums count them by input.
 */
static const void *archive_census(lsm_archive *archive, const lsm_setup *setup, const void *given)
{
    int *level = lsm_archive_thing(archive, given, setup->inputs * sizeof *level);
    for (size_t j = 0; level != NULL && j < setup->inputs; j++) {
        level[j] = (int)lsm_archive_size(archive, (size_t)level[j], 0, LSM_MAX_LEVEL);
    }
    return level;
}

static bool start_census(const void *level, size_t inputs, lsm_answer *self)
{
    (void)level;
    return lsm_answer_start_keys(self, 2, 0) && lsm_answer_start_sums(self, inputs);
}

static inline bool note_key(size_t input, double segment, lsm_answer *self)
{
    const double key[] = {(double)input, segment};
    if (self->sums[input] > CENSUS_LIMIT || lsm_index_find(&self->index, 2, key) != LSM_ABSENT) {
        return true;
    }
    self->sums[input] += 1;
    return lsm_index_add(&self->index, key) != LSM_ABSENT;
}

static lissom_status add_census(const lsm_job *job, const void *terms, const lsm_rows_block *block,
                                lsm_answer *self)
{
    const int *level = terms;
    for (size_t j = 0; j < block->x.columns; j++) {
        const double cells = ldexp(1, level[j]);
        /* Once every segment has shown itself, there is no more to learn. */
        for (size_t i = 0; level[j] > 0 && self->sums[j] < cells && i < block->x.rows; i++) {
            double place;
            if (!note_key(j, lsm_cell_locate(cells, LSM_AT(block->x, i, j), &place), self)) {
                return lsm_fail_memory(job->error);
            }
        }
    }
    return LISSOM_OK;
}

static bool merge_census(const void *level, const lsm_answer *more, lsm_answer *self)
{
    bool noted = true;
    (void)level;
    for (size_t i = 0; noted && i < more->index.keys.count; i++) {
        const double *key = lsm_list_at(&more->index.keys, i);
        noted =
            !(key[0] >= 0 && key[0] < (double)self->size) || note_key((size_t)key[0], key[1], self);
    }
    return noted;
}

const lsm_question lsm_ask_segments = {archive_census, start_census, add_census,
                                       .merge = merge_census};

/* Find the keys of the inputs that have none. One with far too many gets a lower level instead. */
static lissom_status take_census(const lsm_job *job, const lsm_sample *sample, lsm_axes_plan *self)
{
    lissom_status status = LISSOM_OK;
    int sought[LISSOM_MAX_INPUTS];
    lsm_answer answer;

    for (size_t j = 0; j < self->inputs; j++) {
        sought[j] = self->keys[j].count == 0 ? self->level[j] : 0;
    }
    LSM_TRY(lsm_sample_ask(job, sample, &lsm_ask_segments, sought, &answer));
    for (size_t i = 0; i < answer.index.keys.count; i++) {
        const double *key = lsm_list_at(&answer.index.keys, i);
        LSM_TRY(lsm_list_append(&self->keys[(size_t)key[0]], &key[1], 1)
                    ? LISSOM_OK
                    : lsm_fail_memory(job->error));
    }
    for (size_t j = 0; j < self->inputs; j++) {
        lsm_list *keys = &self->keys[j];
        if (keys->count == 0 || keys->count > CENSUS_LIMIT) {
            keys->count = 0;
            self->level[j] -= CENSUS_RETREAT;
        } else {
            lsm_sort(keys->count, keys->items);
        }
    }
out:
    lsm_answer_free(&answer);
    return status;
}

lissom_status lsm_axes_find_keys(const lsm_job *job, const lsm_sample *sample, lsm_axes_plan *self)
{
    lissom_status status = LISSOM_OK;
    for (bool unknown = true; unknown;) {
        unknown = false;
        for (size_t j = 0; j < self->inputs; j++) {
            if (self->keys[j].count == 0 && self->level[j] <= DENSE_LEVEL) {
                double *keys = lsm_list_extend(&self->keys[j], (size_t)1 << self->level[j]);
                LSM_TRY(keys != NULL ? LISSOM_OK : lsm_fail_memory(job->error));
                for (size_t k = 0; k < self->keys[j].count; k++) {
                    keys[k] = (double)k;
                }
            }
            unknown |= self->keys[j].count == 0;
        }
        if (unknown) {
            LSM_TRY(take_census(job, sample, self));
        }
    }
out:
    return status;
}
