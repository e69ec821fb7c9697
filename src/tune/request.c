/* From the user's choices to a tuning. */
#include "tune/loss.h"
#include "tune/tune.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_FOLDS = 10 };

/* In deviations of the response: a corner above 0 for data with no noise. */
static const double LEAST_SCALE = 1e-9;

static lissom_status does_not_apply(const lsm_job *job, const char *option,
                                    const lsm_scoring *scoring)
{
    return lsm_fail(job->error, LISSOM_ERROR_USAGE, "option '%s' does not apply to tuning by %s",
                    option, scoring->criterion->name);
}

static lissom_status choose_folds(const lsm_job *job, size_t folds, lsm_scoring *scoring)
{
    const lsm_summary *exact = lsm_store_exact(scoring->store);
    const size_t rows = lsm_store_frame(scoring->store)->rows;

    if (folds > 0 && !scoring->criterion->takes_folds) {
        return does_not_apply(job, "folds", scoring);
    }
    if (folds > rows) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'folds': %zu folds are more than the %zu rows", folds, rows);
    }
    if (exact != NULL && folds > exact->points) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'folds': %zu folds are more than the %zu distinct inputs, and tied "
                        "rows are held out together",
                        folds, exact->points);
    }
    scoring->folds = folds > 0 ? folds : DEFAULT_FOLDS;
    return LISSOM_OK;
}

lissom_status lsm_usual_fit(const lsm_job *job, lsm_store *store, lsm_fit **fit)
{
    static const lsm_spec spec = {.smoother = &lsm_lssvm, .kernel = "gauss", .degree = -1};
    lissom_status status = LISSOM_OK;
    const lsm_tuning usual = {.spec = &spec,
                              .scoring = {.criterion = &lsm_reml, .store = store},
                              .tune_bandwidths = true,
                              .tune_gamma = true};
    lsm_candidate best = {0};

    LSM_TRY(lsm_tune(job, &usual, &best));
    LSM_TRY(lsm_fit_solve(job, &spec, store, &best.setting, LSM_EXACT, fit));
out:
    return status;
}

/* One scale for all candidates and all smoothers. */
static lissom_status place_corner(const lsm_job *job, lsm_scoring *scoring)
{
    lissom_status status = LISSOM_OK;
    lsm_fit *fit = NULL;
    double scale = 0;

    LSM_TRY(lsm_usual_fit(job, scoring->store, &fit));
    LSM_TRY(lsm_robust_scale(job, scoring->store, fit, &scale));
    scoring->corner = scoring->loss->corner * fmax(scale, LEAST_SCALE);
out:
    lsm_fit_close(fit);
    return status;
}

static lissom_status choose_loss(const lsm_job *job, const char *name, lsm_scoring *scoring)
{
    const char *usual = scoring->criterion->default_loss;
    if (usual == NULL) {
        return name[0] != '\0' ? does_not_apply(job, "loss", scoring) : LISSOM_OK;
    }
    scoring->loss = lsm_loss_find(name[0] != '\0' ? name : usual);
    if (scoring->loss == NULL) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "option 'loss': there is no loss '%s'",
                        name);
    }
    /* A criterion that reweighs takes the scale of its robust fit. */
    return scoring->loss->corner > 0 && !scoring->criterion->reweighs ? place_corner(job, scoring)
                                                                      : LISSOM_OK;
}

static lissom_status choose_search(const lsm_job *job, const char *name, lsm_tuning *self)
{
    self->anneal = strcmp(name, "csa") == 0;
    if (self->anneal && self->scoring.criterion->solve != NULL) {
        return does_not_apply(job, "search", &self->scoring);
    }
    if (self->anneal && !self->tune_bandwidths && !self->tune_gamma) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'search' does not apply when every parameter is fixed");
    }
    return LISSOM_OK;
}

lissom_status lsm_tuning_request(const lsm_job *job, lsm_tuning *self,
                                 const lsm_tuning_choices *choices)
{
    lissom_status status = LISSOM_OK;
    const lsm_smoother *smoother = self->spec->smoother;
    const char *name = choices->criterion[0] != '\0' ? choices->criterion : smoother->criterion;
    const lsm_criterion *criterion = lsm_criterion_find(name);

    if (criterion == NULL || (criterion->needs_prior && smoother->gamma_unit == NULL)) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "option 'tune': %s does not apply to %s",
                        name, smoother->name);
    }
    self->scoring.criterion = criterion;
    self->scoring.spec = self->spec;
    self->scoring.seed = choices->seed;
    self->scoring.lag_is_given = choices->lag >= 0;
    self->scoring.lag = choices->lag >= 0 ? (size_t)choices->lag : 0;
    if (choices->lag >= 0 && !criterion->takes_lag) {
        return does_not_apply(job, "lag", &self->scoring);
    }
    LSM_TRY(choose_search(job, choices->search, self));
    LSM_TRY(choose_folds(job, choices->folds, &self->scoring));
    LSM_TRY(choose_loss(job, choices->loss, &self->scoring));
    if (criterion->request != NULL) {
        LSM_TRY(criterion->request(job, &self->scoring));
    }
out:
    return status;
}
