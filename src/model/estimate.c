#include "model/estimate.h"

#include <math.h>

enum { MOST_ROUNDS = 200 };

/* In robust scales: reweighting has converged when a round moves the fit less than this. */
static const double CONVERGED = 1e-4;

static lissom_status tune(const lsm_job *job, const lsm_tuning *tuning, const lsm_inquiry *inquiry,
                          lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    lsm_candidate best = {.setting = self->setting};

    if (tuning->scoring.store == inquiry->raw && inquiry->first_tuned.rank > 0 &&
        lsm_scout_shares(&inquiry->scout, tuning)) {
        best = inquiry->first_tuned;
    } else {
        LSM_TRY(lsm_tune(job, tuning, &best));
    }
    self->setting = best.setting;
    self->criterion = tuning->scoring.criterion;
    self->tuned = tuning->tune_bandwidths || tuning->tune_gamma;
    if (tuning->tune_bandwidths) {
        LSM_TRY(lsm_tune_at_edge(job, tuning->scoring.store, &self->setting, &self->at_edge));
    }
out:
    return status;
}

/* Tune, solve and score on the tuning's store. */
static lissom_status tune_and_solve(const lsm_job *job, const lsm_tuning *given,
                                    const lsm_inquiry *inquiry, lissom_model *self, lsm_fit **fit)
{
    lissom_status status = LISSOM_OK;
    lsm_tuning tuning = *given;
    double score = 0;

    /* The search and the report share what is prepared, unless that depends on the search's start.
     */
    if (!tuning.scoring.criterion->reweighs) {
        LSM_TRY(lsm_scoring_begin(job, &given->scoring, &tuning.scoring));
    }
    if (tuning.scoring.criterion->adapt != NULL) {
        LSM_TRY(tuning.scoring.criterion->adapt(job, &tuning.scoring));
    }
    LSM_TRY(tune(job, &tuning, inquiry, self));
    lsm_scoring scoring = tuning.scoring;
    scoring.final = true;
    self->lag = scoring.lag;
    LSM_TRY(lsm_fit_solve(job, &self->spec, scoring.store, &self->setting, LSM_EXACT, fit));
    LSM_TRY(lsm_score(job, &scoring, *fit, &score));
    self->criterion_value = self->criterion->value(&scoring, score);
out:
    lsm_scoring_end(&given->scoring, &tuning.scoring);
    return status;
}

/* The textbook robust estimate has one scale, whatever the variance function, and no other weights.
 */
static lissom_status solve_robustly(const lsm_job *job, const lsm_tuning *given,
                                    const lsm_inquiry *inquiry, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample *rows = lsm_store_sample(inquiry->raw);
    lsm_reweighted robust = {.weigher = inquiry->reweighted.weigher};
    lsm_weigher *weigher = &robust.weigher;
    const lsm_sample pseudo = lsm_sample_adjusted(rows, lsm_pseudo, weigher);
    lsm_tuning tuning = *given;
    lsm_store *pseudo_store = NULL;
    lsm_fit *pseudo_fit = NULL;

    weigher->variance = NULL;
    weigher->trusts_runs = false;
    LSM_TRY(lsm_weigher_measure(job, rows, weigher));
    weigher->tunes_constant = false;
    if (tuning.scoring.criterion->reweighs) {
        tuning.scoring.weigher = weigher;
    } else {
        LSM_TRY(lsm_store_create(job, &pseudo, &pseudo_store));
        tuning.scoring.store = pseudo_store;
    }
    const double fixed_gamma = self->setting.gamma;
    const double slope = pseudo_store != NULL ? weigher->robust.mean_slope : 1;
    self->setting.gamma *= slope;
    LSM_TRY(tune_and_solve(job, &tuning, inquiry, self, &pseudo_fit));
    self->setting.gamma = tuning.tune_gamma ? self->setting.gamma / slope : fixed_gamma;

    LSM_TRY(lsm_reweigh(job, rows, &(lsm_recipe){self->spec, self->setting}, LSM_EXACT, MOST_ROUNDS,
                        CONVERGED, &robust));
    self->unsettled = robust.change >= CONVERGED;
    /* With the scale at rest, the rows set aside are counted one by one. */
    weigher->keeps_scale = true;
    LSM_TRY(lsm_weigher_measure(job, rows, weigher));
    self->noise.robust = weigher->robust;
    self->noise.aside = weigher->aside;
    self->noise.scale_is_local = false;
    self->fit = robust.fitted.fit;
    self->store = robust.store;
    robust.fitted.fit = NULL;
    robust.store = NULL;
out:
    lsm_fit_close(pseudo_fit);
    lsm_store_free(pseudo_store);
    lsm_reweighted_free(&robust);
    return status;
}

lissom_status lsm_estimate_solve(const lsm_job *job, const lsm_tuning *tuning,
                                 const lsm_inquiry *inquiry, lissom_model *self)
{
    if (self->noise.robust.function != NULL) {
        return solve_robustly(job, tuning, inquiry, self);
    }
    self->store = inquiry->raw;
    return tune_and_solve(job, tuning, inquiry, self, &self->fit);
}
