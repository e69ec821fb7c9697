/* The curve of the automatic smoother: a fit to the working rows, whose noise has been dealt with.
 */
#include "model/estimate.h"

#include <math.h>

/* The average is solved after the store has let go of its rows, just as when it is opened again. */
static lissom_status solve_average(const lsm_job *job, const lsm_inquiry *inquiry,
                                   lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_leads leads = lsm_inquiry_leads(inquiry, &inquiry->scout);
    const lsm_summary *finest = NULL;
    lsm_findings found;

    if (inquiry->searched) {
        self->ensemble = inquiry->found.ensemble;
    } else {
        LSM_TRY(lsm_evidence_search(job, self->store, &leads, &found));
        self->ensemble = found.ensemble;
    }
    self->pilot = self->slope_pilot = lsm_average_recipe(&self->ensemble);
    self->spec = self->pilot.spec;
    self->setting = self->pilot.setting;
    LSM_TRY(lsm_ensemble_summary(job, &self->ensemble, self->store, &finest));
    lsm_store_keep(self->store, &finest, 1);
    LSM_TRY(lsm_fit_solve(job, &self->spec, self->store, &self->setting, LSM_EXACT, &self->fit));
    /* The average leaves less of the curve in its residuals than the scout did. */
    const double sigma = sqrt(self->fit->penalised / (self->fit->summary->rows - 1));
    self->noise.sigma =
        fmax(sigma, self->fit->df > self->fit->summary->rows / 2 ? self->noise.sigma : 0);
    self->noise.row_sigma = sigma <= LSM_FAINTEST ? sigma : self->noise.row_sigma;
out:
    return status;
}

static lissom_status solve_scout(const lsm_job *job, lsm_inquiry *inquiry, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_scoring scoring = {.criterion = &lsm_reml, .store = self->store, .final = true};
    double score = 0;

    self->spec.kernel = inquiry->scout.family.kernel;
    self->setting = inquiry->scout.tuned.setting;
    self->criterion = &lsm_reml;
    self->tuned = true;
    if (!lsm_lssvm.gamma_is_cheap(&self->spec, self->store)) {
        /* A dense fit for tuning is exact, and the scout has made it already. */
        self->fit = inquiry->fitted.fit;
        inquiry->fitted.fit = NULL;
    } else {
        LSM_TRY(lsm_fit_solve(job, &self->spec, self->store, &self->setting,
                              lsm_model_accuracy(self), &self->fit));
    }
    if (lsm_frame_is_scattered(&self->frame) && self->fit->approximate) {
        /* A larger basis leaves less of the curve in the residuals than the scout's did. */
        const double share = sqrt(self->fit->penalised / inquiry->scout.tuned.penalised);
        self->noise.sigma *= fmin(1, share);
        self->noise.row_sigma *= fmin(1, share);
    }
    LSM_TRY(lsm_score(job, &scoring, self->fit, &score));
    self->criterion_value = lsm_reml.value(&scoring, score);
out:
    return status;
}

/* Count the rows set aside as the residuals will show them: by the final curve. */
static lissom_status count_aside(const lsm_job *job, const lsm_sample *rows,
                                 const lsm_inquiry *inquiry, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    lsm_fitted fitted = {0};
    lsm_weigher weigher = inquiry->reweighted.weigher;

    LSM_TRY(lsm_fitted_over(job, self->fit, &fitted));
    LSM_TRY(lsm_inquiry_reach_rows(job, inquiry, &fitted));
    weigher.around = &fitted;
    weigher.keeps_scale = true;
    weigher.trusts_runs = weigher.tunes_constant = false;
    LSM_TRY(lsm_weigher_measure(job, rows, &weigher));
    self->noise.aside = weigher.aside;
out:
    fitted.fit = NULL;
    lsm_fitted_free(&fitted);
    return status;
}

lissom_status lsm_automatic_solve(const lsm_job *job, lsm_inquiry *inquiry, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample rows = *lsm_store_sample(inquiry->raw);

    self->store = inquiry->working;
    LSM_TRY(self->frame.inputs == 1 && !self->frame.additive ? solve_average(job, inquiry, self)
                                                             : solve_scout(job, inquiry, self));
    if (self->noise.robust.function != NULL) {
        /* Huber's allowance: each part of the curve rests on few rows, whose slopes psi' scatter.
         */
        self->noise.sigma *=
            1 + self->noise.robust.slope_scatter * self->fit->df / self->fit->summary->rows;
        LSM_TRY(count_aside(job, &rows, inquiry, self));
    }
out:
    return status;
}
