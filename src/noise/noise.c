#include "noise/noise.h"

#include "base/vector.h"
#include "sample/glimpse.h"

/* Twice the log likelihood ratio that shows a varying variance: about 1 chance in 100 of an error.
 */
static const double VARYING_EVIDENCE = 5.5;

/* Noise below this share of the response's deviation is rounding, and has no pattern to find. */
static const double FAINTEST = 1e-6;

enum { FEWEST_ROWS = 12 };

static lissom_status weigh_by_variance(const lsm_job *job, const void *variance,
                                       const lsm_rows_block *block)
{
    double precision[LSM_BLOCK_ROWS];
    (void)job;
    lsm_variance_at(variance, block->x, -1, precision);
    for (size_t i = 0; i < block->x.rows; i++) {
        block->w[i] *= precision[i];
    }
    return LISSOM_OK;
}

static lissom_status look_at_rows(const lsm_job *job, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = lsm_store_frame(self->raw)->inputs;
    lsm_pool pool = {0};
    lsm_matrix rows;

    self->survey =
        (lsm_survey){.inputs = inputs, .groups = LSM_NEW(&self->pool, lsm_groups, inputs)};
    LSM_TRY(lsm_pool_check(&self->pool, job));
    LSM_TRY(lsm_sample_glimpse(job, &pool, lsm_store_sample(self->raw), &rows));
    for (size_t j = 0; j < inputs; j++) {
        lsm_groups_cut(rows.rows, lsm_column(rows, j), &self->survey.groups[j]);
    }
    double *y = lsm_column(rows, inputs);
    const size_t run = 2 + rows.rows / 12;
    lsm_sort(rows.rows, y);
    for (size_t i = run; i < rows.rows; i++) {
        self->discrete |= y[i] == y[i - run];
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static lissom_status take_survey(const lsm_job *job, lsm_inquiry *self)
{
    const lsm_yardstick yardstick = {&self->fitted, &self->weighted_by, &self->noise.variance,
                                     fmax(self->scout.sigma, 1e-100)};
    return lsm_survey_take(job, lsm_store_sample(self->raw), &yardstick, &self->survey);
}

/* Tune the scout on the working rows, and survey its residuals. */
static lissom_status scout(const lsm_job *job, bool warm, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    LSM_TRY(lsm_scout_tune(job, self->working, warm, &self->scout));
    LSM_TRY(lsm_fitted_solve(job, &self->scout.best, self->working, LSM_FOR_TUNING, &self->fitted));
    LSM_TRY(take_survey(job, self));
out:
    return status;
}

static void drop_working(lsm_inquiry *self)
{
    lsm_fitted_free(&self->fitted);
    if (self->working != self->raw) {
        lsm_store_free(self->working);
    }
    self->working = NULL;
}

static lissom_status reweigh(const lsm_job *job, bool warm, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample rows =
        lsm_sample_adjusted(lsm_store_sample(self->raw), weigh_by_variance, &self->weighted_by);

    drop_working(self);
    self->weighted_by = self->noise.variance;
    LSM_TRY(lsm_store_create(job, &rows, &self->working));
    LSM_TRY(scout(job, warm, self));
out:
    return status;
}

static lissom_status refit_term(const lsm_job *job, lsm_inquiry *self, size_t input)
{
    /* A run of equal counts has no scatter, yet the next count may differ. */
    const double floor = self->discrete ? 6 / (double)lsm_store_frame(self->raw)->rows : 1e-6;
    return lsm_variance_refit(job, &self->noise.variance, input, &self->survey.groups[input],
                              floor);
}

/* Add a term for the input along which the residuals change most, for as long as there is one. */
static lissom_status add_terms(const lsm_job *job, bool forced, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = self->survey.inputs;

    for (size_t round = 0; round < lsm_min(inputs, LSM_MAX_VARIANCE_TERMS); round++) {
        double strongest = forced && round == 0 ? -1 : VARYING_EVIDENCE + 2 * log((double)inputs);
        size_t chosen = inputs;
        if (round > 0) {
            LSM_TRY(take_survey(job, self));
        }
        for (size_t j = 0; j < inputs; j++) {
            double evidence = 0;
            LSM_TRY(lsm_groups_evidence(job, &self->survey.groups[j], &evidence));
            chosen = evidence > strongest ? j : chosen;
            strongest = fmax(strongest, evidence);
        }
        if (chosen == inputs) {
            break;
        }
        LSM_TRY(refit_term(job, self, chosen));
    }
out:
    return status;
}

/* An unweighted fit is poor where the noise is low, so the terms are fitted again after weighting.
 */
static lissom_status find_variance(const lsm_job *job, bool forced, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_variance *variance = &self->noise.variance;

    LSM_TRY(add_terms(job, forced, self));
    if (variance->count == 0) {
        goto out;
    }
    LSM_TRY(reweigh(job, self->survey.inputs > 1, self));
    for (size_t k = 0; k < variance->count; k++) {
        if (k > 0) {
            LSM_TRY(take_survey(job, self));
        }
        LSM_TRY(refit_term(job, self, variance->terms[k].input));
    }
    LSM_TRY(reweigh(job, self->survey.inputs > LSM_CELL_INPUTS, self));
out:
    return status;
}

lissom_status lsm_inquire(const lsm_job *job, const lsm_noise_wishes *wishes, bool warm,
                          lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const size_t rows = lsm_store_frame(self->raw)->rows;
    lsm_noise *noise = &self->noise;

    self->working = self->raw;
    LSM_TRY(look_at_rows(job, self));
    LSM_TRY(scout(job, warm, self));
    const bool telling = rows >= FEWEST_ROWS && self->scout.sigma > FAINTEST;
    if (wishes->varying == LSM_ALWAYS || (wishes->varying == LSM_IF_FOUND && telling)) {
        LSM_TRY(find_variance(job, wishes->varying == LSM_ALWAYS, self));
    }
    noise->sigma = self->scout.sigma;
    noise->nu = self->scout.nu;
    noise->shape = lsm_shape_from(&self->survey.histogram);

    /* Each degree of freedom of the variance function has its own share of the rows. */
    double shares = 1;
    for (size_t k = 0; k < noise->variance.count; k++) {
        shares += noise->variance.terms[k].df - 1;
    }
    noise->nu = fmax(noise->nu / shares, fmin(noise->nu, 6));
out:
    return status;
}

void lsm_inquiry_free(lsm_inquiry *self)
{
    drop_working(self);
    lsm_pool_free(&self->pool);
}
