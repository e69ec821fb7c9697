/* Whether the noise's variance changes, and the scout under the weights that follow. */
#include "noise/noise.h"

#include "base/vector.h"

/* Twice the log likelihood ratio that shows a varying variance: about 1 chance in 100 of an error.
 */
static const double VARYING_EVIDENCE = 5.5;

static lissom_status refit_term(const lsm_job *job, lsm_inquiry *self, size_t input)
{
    /* A run of equal counts has no scatter, yet the next count may differ. */
    const double coarseness = fmin(1, lsm_square(self->step / self->scout.sigma));
    const double floor =
        fmax(1e-6, coarseness * fmin(1, 100 / (double)lsm_store_frame(self->raw)->rows));
    /* The shape of discrete noise changes with its scale, and clipped residuals have no tail. */
    return lsm_variance_refit(job, &self->noise.variance, input, &self->survey.groups[input], floor,
                              self->discrete || lsm_inquiry_is_robust(self));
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
            LSM_TRY(lsm_inquiry_survey(job, false, self));
        }
        for (size_t j = 0; j < inputs; j++) {
            double evidence = 0;
            LSM_TRY(lsm_groups_evidence(job, &self->survey.groups[j], inputs == 1, &evidence));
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

lissom_status lsm_inquiry_variance(const lsm_job *job, lsm_wish wish, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_variance *variance = &self->noise.variance;

    if (variance->count == 0) {
        const bool looks =
            wish == LSM_ALWAYS || (wish == LSM_IF_FOUND && lsm_inquiry_is_telling(self));
        return looks ? add_terms(job, wish == LSM_ALWAYS, self) : LISSOM_OK;
    }
    for (size_t k = 0; k < variance->count; k++) {
        if (k > 0) {
            LSM_TRY(lsm_inquiry_survey(job, false, self));
        }
        LSM_TRY(refit_term(job, self, variance->terms[k].input));
    }
out:
    return status;
}

/* The covariance of a row's error with its own pull on the log variance. */
static double lean(const lsm_inquiry *self)
{
    const lsm_histogram *r = &self->survey.histogram;
    double sum = 0;
    for (size_t k = 0; k < self->noise.variance.count; k++) {
        const lsm_variance_term *term = &self->noise.variance.terms[k];
        sum += (term->df - 1) * 2 / term->power * lsm_histogram_tilt(r, term->power);
    }
    return self->noise.row_sigma * sum / lsm_histogram_total(r);
}

/* An unweighted fit is poor where the noise is low, so the variance is fitted again after
 * weighting. */
lissom_status lsm_inquiry_plain(const lsm_job *job, lsm_wish varying, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const size_t inputs = self->survey.inputs;

    LSM_TRY(lsm_inquiry_rework(job, false, self));
    LSM_TRY(lsm_inquiry_variance(job, varying, self));
    if (self->noise.variance.count > 0 && lsm_inquiry_adapt(self)) {
        self->noise.variance.count = 0;
        LSM_TRY(lsm_inquiry_rework(job, true, self));
        LSM_TRY(lsm_inquiry_variance(job, varying, self));
    }
    if (self->noise.variance.count > 0) {
        LSM_TRY(lsm_inquiry_rework(job, true, self));
        LSM_TRY(lsm_inquiry_variance(job, varying, self));
        self->noise.variance.lean = lean(self);
        LSM_TRY(lsm_inquiry_rework(job, inputs > LSM_CELL_INPUTS, self));
    }
out:
    return status;
}
