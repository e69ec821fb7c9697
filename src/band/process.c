#include "band/process.h"

#include "base/vector.h"

typedef struct linear_process {
    lsm_process process;
    const lsm_fit *fit;
    lsm_matrix root; /* root' root is the covariance of the span's sums */
    lsm_colour colour;
    bool doubts;
} linear_process;

static lissom_status evaluate(const lsm_job *job, const lsm_process *process, lsm_matrix points,
                              int slope, const lsm_errors *out)
{
    lissom_status status = LISSOM_OK;
    const linear_process *self = (const linear_process *)process;
    const lsm_fit *fit = self->fit;
    const bool spanned = self->root.values != NULL;
    lsm_pool pool = {0};
    const lsm_evaluation parts = {
        .values = out->centre,
        .rows = spanned ? lsm_matrix_new(&pool, fit->span_size, points.rows) : out->factor,
        .doubt = self->doubts ? out->doubt : NULL};

    LSM_TRY(lsm_pool_check(&pool, job));
    if (out->doubt != NULL) {
        lsm_fill(points.rows, 0, out->doubt);
    }
    LSM_TRY(fit->methods->evaluate(job, fit, points, slope, &parts));
    if (spanned) {
        lsm_multiply(job, 1, self->root, LSM_AS_IS, parts.rows, LSM_AS_IS, 0, out->factor);
    } else if (fit->methods->span != NULL) {
        fit->methods->take_root(fit, out->factor);
        for (size_t i = 0; i < points.rows; i++) {
            lsm_scale(process->size, self->colour.sigma, lsm_column(out->factor, i));
        }
    } else {
        LSM_TRY(lsm_summary_whiten(job, fit->summary, LSM_AS_IS, 0, out->factor));
        LSM_TRY(lsm_colour_apply(job, &self->colour, fit->summary, 0, out->factor));
    }
    lsm_colour_doubt(&self->colour, points, parts.doubt);
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status whole_variance(const lsm_job *job, const lsm_process *process,
                                    lsm_matrix points, int slope, double *centre, double *variance)
{
    const linear_process *self = (const linear_process *)process;
    const lissom_status status =
        self->fit->methods->variance(job, self->fit, points, slope, centre, variance);
    lsm_scale(points.rows, lsm_square(self->colour.sigma), variance);
    return status;
}

static void posterior(const lsm_process *process, const lsm_query *query, lsm_posterior *found)
{
    const linear_process *self = (const linear_process *)process;
    const double variance = lsm_square(self->colour.sigma);
    self->fit->methods->posterior(self->fit, query, found);
    found->variance *= variance;
    found->missed *= variance;
    found->change_variance *= variance;
    found->covariance *= variance;
}

static lissom_status colour_span(const lsm_job *job, const void *context, size_t first,
                                 lsm_matrix white)
{
    const linear_process *self = context;
    return lsm_colour_apply(job, &self->colour, self->fit->summary, first, white);
}

/* The root of the covariance of the span's sums, with as few rows as its rank. */
static lissom_status find_root(const lsm_job *job, lsm_pool *keep, linear_process *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_fit *fit = self->fit;
    const size_t size = fit->span_size;
    const bool white = lsm_colour_is_white(&self->colour);
    lsm_pool pool = {0};
    const lsm_matrix gram = lsm_matrix_new(&pool, size + 2, size + 2);
    const lsm_matrix factor = lsm_block(gram, 0, 0, size, size);
    lsm_matrix *root = &self->root;
    size_t *order = LSM_NEW(&pool, size_t, size), rank = 0;
    double largest = 0;

    LSM_TRY(lsm_pool_check(&pool, job));
    if (white) {
        lsm_copy(fit->span_gram, factor);
    } else {
        LSM_TRY(lsm_summary_gram(job, fit->summary, (lsm_stage){fit->methods->span, fit},
                                 (lsm_stage){colour_span, self}, gram));
    }
    for (size_t k = 0; k < size; k++) {
        largest = fmax(largest, LSM_AT(factor, k, k));
    }
    LSM_TRY(lsm_cholesky_pivoted(job, factor, 1e-17 * largest, order, &rank));
    *root = lsm_matrix_new(keep, rank, size);
    LSM_TRY(lsm_pool_check(keep, job));
    for (size_t k = 0; k < rank; k++) {
        for (size_t j = 0; j < size; j++) {
            LSM_AT(*root, k, order[j]) = LSM_AT(factor, j, k) * (white ? self->colour.sigma : 1);
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

lissom_status lsm_process_of_fit(const lsm_job *job, lsm_pool *pool, const lsm_fit *fit,
                                 const lsm_colour *colour, bool doubts, const lsm_process **process)
{
    lissom_status status = LISSOM_OK;
    linear_process *self = LSM_NEW(pool, linear_process, 1);

    LSM_TRY(lsm_pool_check(pool, job));
    *self = (linear_process){
        .process = {.evaluate = evaluate,
                    .size = fit->span_size,
                    .df = fit->df,
                    .additive = fit->additive,
                    .steady = fit->methods->span == NULL && fit->summary->tally->cells.count == 0,
                    .nu = colour->nu,
                    .fit = doubts || !lsm_colour_is_white(colour) ? NULL : fit,
                    .summary = fit->summary},
        .fit = fit,
        .colour = *colour,
        .doubts = doubts};
    if (fit->methods->span != NULL &&
        (fit->methods->take_root == NULL || !lsm_colour_is_white(colour))) {
        LSM_TRY(find_root(job, pool, self));
        self->process.size = self->root.rows;
    }
    if (doubts && fit->methods->posterior != NULL) {
        self->process.posterior = posterior;
        self->process.dear = fit->averaged;
    }
    if (doubts && fit->methods->variance != NULL && lsm_colour_is_white(colour)) {
        self->process.variance = whole_variance;
    }
    *process = &self->process;
out:
    return status;
}
