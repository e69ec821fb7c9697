/* The working rows of an inquiry, and the scout and the survey that go with them. */
#include "noise/noise.h"

#include "base/vector.h"
#include "noise/trend.h"

enum { FEWEST_ROWS = 12 };

lissom_status lsm_inquiry_survey(const lsm_job *job, bool whole, lsm_inquiry *self)
{
    const lsm_sample *rows = lsm_store_sample(self->raw);
    const lsm_sample clipped = lsm_sample_adjusted(rows, lsm_clip, &self->pseudo_by);
    const lsm_yardstick yardstick = {&self->fitted, &self->weighted_by, &self->noise.variance,
                                     fmax(self->noise.row_sigma, 1e-100)};
    return lsm_survey_take(job, lsm_inquiry_is_robust(self) && !whole ? &clipped : rows, &yardstick,
                           &self->survey);
}

static void drop_working(lsm_inquiry *self)
{
    lsm_fitted_free(&self->fitted);
    if (self->working != self->raw) {
        lsm_store_free(self->working);
    }
    self->working = NULL;
    self->searched = false;
}

lissom_status lsm_inquiry_search(const lsm_job *job, lsm_inquiry *self)
{
    const lsm_leads leads = lsm_inquiry_leads(self, &self->scout);
    const bool known = self->searched;
    self->searched = true;
    return known ? LISSOM_OK : lsm_evidence_search(job, self->working, &leads, &self->found);
}

/* Solve the scout that is tuned, or the average if it adapts. */
static lissom_status solve_scout(const lsm_job *job, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    lsm_fitted_free(&self->fitted);
    if (self->adapts) {
        LSM_TRY(lsm_inquiry_search(job, self));
        self->scout.best = lsm_average_recipe(&self->found.ensemble);
    }
    LSM_TRY(lsm_fitted_solve(job, &self->scout.best, self->working, LSM_FOR_TUNING, &self->fitted));
out:
    return status;
}

static lissom_status scout(const lsm_job *job, bool warm, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    LSM_TRY(lsm_scout_tune(job, self->working, warm, &self->scout, &self->fitted.fit));
    if (self->working == self->raw && !warm) {
        self->first_tuned = self->scout.tuned;
    }
    lsm_fit *kept = self->fitted.fit;
    if (kept != NULL && isfinite(kept->rss)) {
        LSM_TRY(kept->methods->finish(job, kept));
        return lsm_fitted_over(job, kept, &self->fitted);
    }
    if (lsm_store_only(self->working) == NULL) {
        bool misled = false;
        LSM_TRY(lsm_trend_look(job, self->working, &self->scout, &misled, &self->trend_deviance));
        if (misled) {
            lsm_inquiry_adapt(self);
        }
    }
    LSM_TRY(solve_scout(job, self));
out:
    return status;
}

bool lsm_inquiry_adapt(lsm_inquiry *self)
{
    const bool can = !self->adapts && self->scout.flexible.spec.smoother == &lsm_spline;
    self->adapts |= can;
    return can;
}

lissom_status lsm_inquiry_rework(const lsm_job *job, bool warm, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample *raw = lsm_store_sample(self->raw);

    drop_working(self);
    self->weighted_by = self->noise.variance;
    self->pseudo_by = self->reweighted.weigher;
    self->pseudo_by.variance = &self->weighted_by;
    self->pseudo =
        lsm_sample_adjusted(raw, lsm_inquiry_is_robust(self) ? lsm_pseudo : NULL, &self->pseudo_by);
    if (lsm_inquiry_is_robust(self) || self->weighted_by.count > 0) {
        const lsm_sample rows =
            lsm_sample_adjusted(&self->pseudo, lsm_weigh_by_variance, &self->weighted_by);
        LSM_TRY(lsm_store_create(job, &rows, &self->working));
    } else {
        self->working = self->raw;
    }
    LSM_TRY(scout(job, warm, self));
    const lsm_fit *fit = self->fitted.fit;
    self->noise.row_sigma = self->adapts && 2 * fit->df < fit->summary->rows
                                ? sqrt(fit->penalised / (fit->summary->rows - 1))
                                : self->scout.sigma;
    LSM_TRY(lsm_inquiry_survey(job, false, self));
out:
    return status;
}

/* With several inputs, a scout whose gamma is near its limit leaves only its own errors. */
static bool is_spent(const lsm_inquiry *self)
{
    const lsm_frame *frame = lsm_store_frame(self->raw);
    return frame->inputs > 1 &&
           self->scout.tuned.setting.gamma * (double)frame->rows > LSM_STRONGEST / 2;
}

bool lsm_inquiry_is_telling(const lsm_inquiry *self)
{
    return !is_spent(self) && lsm_store_frame(self->raw)->rows >= FEWEST_ROWS &&
           self->scout.sigma > LSM_FAINTEST && !self->straight &&
           !(self->adapts && lsm_noise_is_faint(&self->noise));
}

static double mean_square(const lsm_groups *groups)
{
    double squares = 0, rows = 0;
    for (size_t k = 0; k < groups->count; k++) {
        squares += groups->group[k].square;
        rows += groups->group[k].count;
    }
    return squares / rows;
}

lissom_status lsm_inquiry_reach_rows(const lsm_job *job, const lsm_inquiry *self,
                                     lsm_fitted *fitted)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *own = fitted->fit->summary, *cells = NULL;

    if (own->carry != NULL && self->survey.inputs == 1 &&
        lsm_store_frame(self->raw)->rows > 4 * own->points) {
        LSM_TRY(lsm_store_summary(job, self->raw, (double[]){1.0 / 512}, &cells));
        LSM_TRY(lsm_fitted_move(job, cells, fitted));
    }
out:
    return status;
}

/* The scout had taken some of the noise for curve. */
static lissom_status survey_again(const lsm_job *job, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    LSM_TRY(lsm_inquiry_survey(job, false, self));
    self->noise.row_sigma *= sqrt(mean_square(&self->survey.groups[0]));
    LSM_TRY(lsm_inquiry_survey(job, false, self));
out:
    return status;
}

lissom_status lsm_inquiry_wander(const lsm_job *job, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *points = lsm_store_exact(self->working);
    const lsm_wander wander = self->found.ensemble.members[0].wander;

    self->noise.series_points = points->points;
    self->noise.rho = wander.rho;
    self->noise.white = wander.white;
    /* Tied rows say nothing more of the wandering part. */
    self->scout.nu *= (double)points->points / points->rows;
    self->scout.best = lsm_average_recipe(&self->found.ensemble);
    lsm_fitted_free(&self->fitted);
    LSM_TRY(lsm_fitted_solve(job, &self->scout.best, self->working, LSM_FOR_TUNING, &self->fitted));
    LSM_TRY(survey_again(job, self));
out:
    return status;
}

lissom_status lsm_inquiry_adopt(const lsm_job *job, const lsm_series *series, lsm_reading *reading,
                                lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    lsm_noise *noise = &self->noise;

    drop_working(self);
    if (reading != NULL && reading->store != NULL) {
        self->working = reading->store;
        reading->store = NULL;
        self->scout = reading->scout;
        self->found = reading->found;
        self->searched = true;
        LSM_TRY(solve_scout(job, self));
    } else {
        LSM_TRY(lsm_series_store(job, lsm_store_frame(self->raw), series, &self->working));
        LSM_TRY(scout(job, false, self));
    }
    LSM_TRY(lsm_inquiry_reach_rows(job, self, &self->fitted));
    noise->series_points = series->tally.points.count;
    noise->rho = series->tally.grain.rho;
    LSM_TRY(survey_again(job, self));
out:
    return status;
}

lsm_leads lsm_inquiry_leads(const lsm_inquiry *self, const lsm_scout *scout)
{
    const lsm_groups *groups = &self->survey.groups[0];
    return (lsm_leads){.gaussian = scout->tuned.setting,
                       .spline = scout->flexible.setting,
                       .df = scout->tuned.df,
                       .sigma = scout->sigma,
                       .quantiles = groups->edge,
                       .quantile_count = groups->count - 1};
}

void lsm_inquiry_free(lsm_inquiry *self)
{
    drop_working(self);
    lsm_reweighted_free(&self->reweighted);
    lsm_pool_free(&self->pool);
}
