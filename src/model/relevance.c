/*
 * The relevance of an input is its total effect: half the mean square by which the fit moves when
 * that input alone is taken from another row, over the fit's variance among the rows.
 */
#include "base/random.h"
#include "base/vector.h"
#include "kernel/basis.h"
#include "model/model.h"

enum { PAIRS = 1024 };

/* A variance of the fit below this is rounding, and no input has a share of it. */
static const double FLAT = 1e-20;

/* Each row as often as any other, in an order that is shuffled by the seed. */
static void deal(uint64_t seed, size_t rows, size_t *order)
{
    for (size_t i = 0; i < PAIRS; i++) {
        const size_t other = lsm_random_bits(seed, i) % (i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i * rows / PAIRS;
    }
}

static double half_mean_square(const double *a, const double *b)
{
    double sum = 0;
    for (size_t i = 0; i < PAIRS; i++) {
        sum += lsm_square(a[i] - b[i]);
    }
    return sum / (2 * PAIRS);
}

static double variance_of(const double *values)
{
    double mean = 0, sum = 0;
    for (size_t i = 0; i < PAIRS; i++) {
        mean += values[i] / PAIRS;
    }
    for (size_t i = 0; i < PAIRS; i++) {
        sum += lsm_square(values[i] - mean);
    }
    return sum / PAIRS;
}

lissom_status lsm_model_rank_inputs(const lsm_job *job, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = self->frame.inputs;
    size_t own[PAIRS], other[PAIRS];
    double before[PAIRS], after[PAIRS];
    lsm_pool pool = {0};

    if (!lsm_model_ranks_inputs(self)) {
        return LISSOM_OK;
    }
    const lsm_matrix rows = lsm_basis_candidates(&pool, self->fit->summary->nodes, PAIRS);
    const lsm_matrix points = lsm_matrix_new(&pool, PAIRS, inputs);
    LSM_TRY(lsm_pool_check(&pool, job));
    deal(1, rows.rows, own);
    deal(2, rows.rows, other);
    lsm_pick_rows(rows, own, points);
    LSM_TRY(lsm_fit_values(job, self->fit, points, LSM_NO_SLOPE, before));
    const double variance = variance_of(before);
    for (size_t j = 0; j < inputs; j++) {
        lsm_pick_rows(lsm_columns(rows, j, 1), other, lsm_columns(points, j, 1));
        LSM_TRY(lsm_fit_values(job, self->fit, points, LSM_NO_SLOPE, after));
        lsm_pick_rows(lsm_columns(rows, j, 1), own, lsm_columns(points, j, 1));
        self->relevance[j] = variance > FLAT ? half_mean_square(before, after) / variance : 0;

        size_t place = j;
        for (; place > 0 && self->relevance[self->ranking[place - 1]] < self->relevance[j];
             place--) {
            self->ranking[place] = self->ranking[place - 1];
        }
        self->ranking[place] = j;
    }
    self->ranked = inputs;
out:
    lsm_pool_free(&pool);
    return status;
}
