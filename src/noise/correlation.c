/* Whether the noise is serially correlated. */
#include "noise/noise.h"

#include <math.h>

/*
 * Twice the log likelihood ratio at which a spline's verdict is looked into, and at which the
 * averages' verdict is believed. Independent noise passes the second in about 1 sample of 200.
 */
static const double SUSPICION = 6, BELIEF = 8;

/* More is asked of a negative rho, which it is safe to ignore, and of runs with a scale of their
 * own. */
static double handicap(const lsm_series *series)
{
    const bool narrows = series->tally.grain.rho < 0 && series->scale_evidence < SUSPICION;
    return (narrows ? 8 : 0) + (series->within_freedom > 0 ? 3 : 0);
}

enum { FEWEST_DECLARED = 6, FEWEST_FOUND = 25 };

/* The deviance of the best average at the series' rho. A `fresh` scout is first tuned there. */
static lissom_status weigh_reading(const lsm_job *job, const lsm_inquiry *inquiry,
                                   const lsm_series *series, bool fresh, double *deviance)
{
    lissom_status status = LISSOM_OK;
    lsm_scout scout = inquiry->scout;
    lsm_store *store = NULL;
    lsm_ensemble ensemble;

    LSM_TRY(lsm_series_store(job, lsm_store_frame(inquiry->raw), series, &store));
    if (fresh) {
        LSM_TRY(lsm_scout_tune(job, store, false, &scout));
    }
    const lsm_leads leads = lsm_inquiry_leads(inquiry, &scout);
    LSM_TRY(lsm_evidence_search(job, store, &leads, &ensemble, deviance));
    *deviance += lsm_store_exact(store)->log_det;
out:
    lsm_store_free(store);
    return status;
}

/*
 * A spline mistakes a sharp feature for correlated noise, and a regular wave for a high rho. So the
 * readings are weighed again with every curve that the automatic smoother has: no correlation, the
 * spline's rho and, if that is high, 0.6 of it on Fisher's scale.
 */
static lissom_status confirm(const lsm_job *job, const lsm_inquiry *inquiry, lsm_series *series,
                             double *evidence)
{
    lissom_status status = LISSOM_OK;
    double *rho = &series->tally.grain.rho, best_rho = *rho, best = 0, other = 0;

    LSM_TRY(weigh_reading(job, inquiry, series, true, &best));
    if (best_rho > 0.85) {
        *rho = tanh(0.6 * atanh(best_rho));
        LSM_TRY(weigh_reading(job, inquiry, series, true, &other));
        best_rho = other < best ? *rho : best_rho;
        best = fmin(best, other);
    }
    *rho = 0;
    LSM_TRY(weigh_reading(job, inquiry, series, series->within_freedom > 0, &other));
    *evidence = other - best + series->scale_evidence;
    *rho = best_rho;
out:
    return status;
}

lissom_status lsm_inquiry_serial(const lsm_job *job, lsm_wish wish, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(self->raw);
    const bool declared = wish == LSM_ALWAYS;
    const bool has_spline = self->scout.flexible.spec.smoother == &lsm_spline;
    lsm_series series;
    double evidence = 0;

    if (wish == LSM_NEVER || (!declared && !(has_spline && lsm_inquiry_is_telling(self)))) {
        return LISSOM_OK;
    }
    LSM_TRY(lsm_series_gather(job, self->working, &series));
    const size_t points = series.tally.points.count;
    if (declared && points < FEWEST_DECLARED) {
        LSM_TRY(lsm_fail(job->error, LISSOM_ERROR_DATA,
                         "serial correlation needs %d distinct values of '%s', and there are %zu",
                         FEWEST_DECLARED, frame->input[0].name, points));
    }
    if (!declared && points < FEWEST_FOUND) {
        goto out;
    }
    /* Bandwidths that were tuned to follow the noise would hide it. */
    if (frame->inputs > 1) {
        series.tally.grain.rho = 0.5;
        LSM_TRY(lsm_inquiry_adopt(job, &series, self));
    }
    LSM_TRY(lsm_series_estimate(job, frame, &self->scout.flexible, declared, &series));
    if (has_spline && (declared ? series.tally.grain.rho > 0.85
                                : series.evidence > SUSPICION + handicap(&series))) {
        LSM_TRY(confirm(job, self, &series, &evidence));
    }
    if (declared || evidence > BELIEF + handicap(&series)) {
        LSM_TRY(lsm_inquiry_adopt(job, &series, self));
    }
out:
    lsm_tally_free(&series.tally);
    return status;
}
