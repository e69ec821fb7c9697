#include "tune/folds.h"

#include "base/random.h"
#include "sample/interpolate.h"

#include <string.h>

typedef struct dealing {
    lsm_folds *folds;
    uint64_t seed;
    bool listed;          /* the distinct x are few enough to be dealt one by one */
    lsm_interpolant list; /* the fold of each */
    uint16_t *fold_of_row;
    size_t *next; /* for each part and fold: how many rows, and then where the next one goes */
} dealing;

/* Shuffle the points and deal them round, so that the folds are of one size. */
static void shuffle(size_t points, size_t folds, uint64_t seed, double *fold)
{
    for (size_t i = 0; i < points; i++) {
        const size_t other = (size_t)(lsm_random_bits(seed, i) % (i + 1));
        fold[i] = fold[other];
        fold[other] = (double)(i % folds);
    }
}

/* Single precision hides what a change of units does to the last digits. */
static size_t hashed_fold(const dealing *self, lsm_matrix x, size_t row)
{
    uint64_t hash = self->seed;
    for (size_t j = 0; j < x.columns; j++) {
        const float rounded = (float)LSM_AT(x, row, j);
        uint32_t bits;
        memcpy(&bits, &rounded, sizeof bits);
        hash = lsm_random_bits(hash, bits);
    }
    return (size_t)(((hash >> 32) * self->folds->count) >> 32);
}

static lissom_status count_block(const lsm_job *job, void *context, size_t part,
                                 const lsm_rows_block *block, bool *enough)
{
    const dealing *self = context;
    double folds[LSM_BLOCK_ROWS];

    (void)job;
    (void)enough;
    if (self->listed) {
        lsm_interpolate(&self->list, block->x, lsm_matrix_over(folds, block->x.rows, 1));
    }
    for (size_t i = 0; i < block->x.rows; i++) {
        const size_t fold = self->listed ? (size_t)folds[i] : hashed_fold(self, block->x, i);
        self->fold_of_row[block->row[i]] = (uint16_t)fold;
        self->next[part * self->folds->count + fold]++;
    }
    return LISSOM_OK;
}

static lissom_status copy_block(const lsm_job *job, void *context, size_t part,
                                const lsm_rows_block *block, bool *enough)
{
    const dealing *self = context;
    const lsm_matrix rows = self->folds->rows;
    const size_t inputs = block->x.columns;

    (void)job;
    (void)enough;
    for (size_t i = 0; i < block->x.rows; i++) {
        const size_t row =
            self->next[part * self->folds->count + self->fold_of_row[block->row[i]]]++;
        for (size_t j = 0; j < inputs; j++) {
            LSM_AT(rows, row, j) = LSM_AT(block->x, i, j);
        }
        LSM_AT(rows, row, inputs) = block->y[i];
        LSM_AT(rows, row, inputs + 1) = block->w[i];
    }
    return LISSOM_OK;
}

static lissom_data view(lsm_matrix rows)
{
    const size_t inputs = rows.columns - 2;
    lissom_data data = {
        .rows = rows.rows,
        .inputs = inputs,
        .response = {.name = "", .values = lsm_column(rows, inputs), .stride = 1},
        .weights = {.name = "", .values = lsm_column(rows, inputs + 1), .stride = 1}};
    for (size_t j = 0; j < inputs; j++) {
        data.input[j] = (lsm_data_column){.name = "", .values = lsm_column(rows, j), .stride = 1};
    }
    return data;
}

static lsm_frame without_units(lsm_frame frame)
{
    for (size_t j = 0; j < frame.inputs; j++) {
        const lsm_axis axis = frame.input[j];
        frame.input[j] = (lsm_axis){.name = axis.name,
                                    .max = 1,
                                    .mean = lsm_axis_scale(&axis, axis.mean),
                                    .deviation = lsm_axis_spread(&axis)};
    }
    frame.origin = 0;
    frame.unit = frame.weight_unit = 1;
    return frame;
}

static void points_as_rows(const lsm_summary *exact, lsm_matrix rows)
{
    const size_t inputs = exact->nodes.columns;
    lsm_copy(exact->nodes, lsm_columns(rows, 0, inputs));
    for (size_t i = 0; i < rows.rows; i++) {
        const lsm_point *point = lsm_list_at(&exact->tally->points, i);
        LSM_AT(rows, i, inputs) = point->mean;
        LSM_AT(rows, i, inputs + 1) = point->weight;
    }
}

static lissom_status deal(const lsm_job *job, const lsm_sample *sample, const lsm_summary *exact,
                          uint64_t seed, lsm_folds *self)
{
    lissom_status status = LISSOM_OK;
    const size_t parts = lsm_sample_parts(sample->data);
    lsm_pool pool = {0};
    const lsm_matrix list = lsm_matrix_new(&pool, exact != NULL ? exact->points : 0, 1);
    dealing work = {.folds = self,
                    .seed = lsm_random_bits(seed, 0),
                    .listed = exact != NULL,
                    .fold_of_row = LSM_NEW(&pool, uint16_t, sample->data->rows),
                    .next = LSM_NEW(&pool, size_t, parts * self->count)};
    size_t rows = 0;

    self->first = LSM_NEW(&self->pool, size_t, self->count + 1);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_pool_check(&self->pool, job));
    if (work.listed) {
        shuffle(list.rows, self->count, work.seed, list.values);
        LSM_TRY(lsm_interpolant_build(job, exact, list, &work.list));
    }
    LSM_TRY(lsm_sample_visit(job, sample, count_block, &work));
    for (size_t fold = 0; fold < self->count; fold++) {
        for (size_t part = 0; part < parts; part++) {
            size_t *next = &work.next[part * self->count + fold];
            rows += *next;
            *next = rows - *next;
        }
        self->first[fold + 1] = rows;
    }
    self->rows = lsm_matrix_new(&self->pool, rows, self->frame.inputs + 2);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_sample_visit(job, sample, copy_block, &work));
out:
    lsm_interpolant_free(&work.list);
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_folds_deal(const lsm_job *job, const lsm_store *store, size_t count,
                             uint64_t seed, lsm_folds *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *exact = lsm_store_exact(store);
    lsm_pool pool = {0};

    *self = (lsm_folds){.count = exact != NULL ? lsm_min(count, exact->points) : count,
                        .frame = without_units(*lsm_store_frame(store))};
    if (lsm_store_sample(store) != NULL) {
        return deal(job, lsm_store_sample(store), exact, seed, self);
    }
    if (exact == NULL) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "folds need the rows of the data");
    }
    const lsm_matrix rows = lsm_matrix_new(&pool, exact->points, self->frame.inputs + 2);
    LSM_TRY(lsm_pool_check(&pool, job));
    points_as_rows(exact, rows);
    const lissom_data data = view(rows);
    LSM_TRY(deal(job, &(lsm_sample){.data = &data, .frame = &self->frame}, exact, seed, self));
out:
    lsm_pool_free(&pool);
    return status;
}

void lsm_folds_free(lsm_folds *self)
{
    lsm_pool_free(&self->pool);
}

static lissom_status leave_out(const lsm_job *job, const void *context, const lsm_rows_block *block)
{
    const lsm_split *split = context;
    (void)job;
    if (block->row[0] < split->end && block->row[block->x.rows - 1] >= split->first) {
        for (size_t i = 0; i < block->x.rows; i++) {
            block->w[i] *= block->row[i] < split->first || block->row[i] >= split->end;
        }
    }
    return LISSOM_OK;
}

void lsm_folds_split(const lsm_folds *self, size_t fold, lsm_split *split)
{
    const size_t first = self->first[fold], end = self->first[fold + 1];
    *split = (lsm_split){.training = {.data = &split->all,
                                      .frame = &self->frame,
                                      .adjust = leave_out,
                                      .context = split},
                         .held_out = {.data = &split->own, .frame = &self->frame},
                         .all = view(self->rows),
                         .own = view(lsm_rows(self->rows, first, end - first)),
                         .first = first,
                         .end = end};
}
