#include "noise/noise.h"

#include "base/vector.h"
#include "noise/trend.h"
#include "sample/glimpse.h"

/* Twice the log likelihood ratio that shows a varying variance: about 1 chance in 100 of an error.
 */
static const double VARYING_EVIDENCE = 5.5;

enum { FEWEST_ROWS = 12 };

/* With fewer, it costs little to follow the finest wiggles in case they are curve. */
enum { MANY_ROWS = 2048 };

/* From the run of equal values that starts at `first`, to the nearest half as many others. */
static double step_from(size_t count, const double *y, size_t first)
{
    size_t low = first, high = first;
    double step = 0;
    while (high < count && y[high] == y[first]) {
        high++;
    }
    for (size_t wanted = (high - low) / 2; wanted > 0 && (low > 0 || high < count); wanted--) {
        const double below = low > 0 ? y[first] - y[low - 1] : INFINITY;
        const double above = high < count ? y[high] - y[first] : INFINITY;
        step = fmin(below, above);
        low -= below <= above;
        high += below > above;
    }
    return step;
}

/* A fit resolves less than this does, and what it leaves of an exact line has a pattern. */
static bool lies_on_a_line(size_t count, const double *x, const double *y)
{
    size_t low = 0, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = x[i] < x[low] ? i : low;
        high = x[i] > x[high] ? i : high;
    }
    bool straight = count > 0 && y[high] != y[low];
    for (size_t i = 0; i < count && straight; i++) {
        const double share = (x[i] - x[low]) / (x[high] - x[low]);
        straight = fabs(y[i] - y[low] - share * (y[high] - y[low])) <= LSM_FAINTEST;
    }
    return straight;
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
    double *y = lsm_column(rows, inputs);
    self->straight = inputs == 1 && lies_on_a_line(rows.rows, rows.values, y);
    for (size_t j = 0; j < inputs; j++) {
        lsm_groups_cut(rows.rows, lsm_column(rows, j), &self->survey.groups[j]);
    }
    const size_t run = 2 + rows.rows / 12;
    if (!lsm_may_repeat(rows.rows, y, run)) {
        goto out;
    }
    lsm_sort(rows.rows, y);
    for (size_t i = run; i < rows.rows; i++) {
        /* A code for a missing value repeats itself too, but far from the rest. */
        if (y[i] == y[i - run] && fabs(y[i]) < 20 && (i == run || y[i - run - 1] < y[i])) {
            self->discrete = true;
            self->step = fmax(self->step, step_from(rows.rows, y, i - run));
        }
    }
out:
    lsm_pool_free(&pool);
    return status;
}

static bool is_robust(const lsm_inquiry *self)
{
    return self->reweighted.weigher.robust.function != NULL;
}

/* Among outliers the variance is read from clipped residuals, unless the `whole` is asked for. */
static lissom_status take_survey(const lsm_job *job, bool whole, lsm_inquiry *self)
{
    const lsm_sample *rows = lsm_store_sample(self->raw);
    const lsm_sample clipped = lsm_sample_adjusted(rows, lsm_clip, &self->pseudo_by);
    const lsm_yardstick yardstick = {&self->fitted, &self->weighted_by, &self->noise.variance,
                                     fmax(self->noise.row_sigma, 1e-100)};
    return lsm_survey_take(job, is_robust(self) && !whole ? &clipped : rows, &yardstick,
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
    self->pseudo = lsm_sample_adjusted(raw, is_robust(self) ? lsm_pseudo : NULL, &self->pseudo_by);
    if (is_robust(self) || self->weighted_by.count > 0) {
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
    LSM_TRY(take_survey(job, false, self));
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

bool lsm_inquiry_is_straight(const lsm_inquiry *self)
{
    return self->straight && self->scout.sigma < 1000 * LSM_FAINTEST;
}

bool lsm_inquiry_is_telling(const lsm_inquiry *self)
{
    return !is_spent(self) && lsm_store_frame(self->raw)->rows >= FEWEST_ROWS &&
           self->scout.sigma > LSM_FAINTEST && !lsm_inquiry_is_straight(self) &&
           !(self->adapts && lsm_noise_is_faint(&self->noise));
}

static lissom_status refit_term(const lsm_job *job, lsm_inquiry *self, size_t input)
{
    /* A run of equal counts has no scatter, yet the next count may differ. */
    const double coarseness = fmin(1, lsm_square(self->step / self->scout.sigma));
    const double floor =
        fmax(1e-6, coarseness * fmin(1, 100 / (double)lsm_store_frame(self->raw)->rows));
    /* The shape of discrete noise changes with its scale, and clipped residuals have no tail. */
    return lsm_variance_refit(job, &self->noise.variance, input, &self->survey.groups[input], floor,
                              self->discrete || is_robust(self));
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
            LSM_TRY(take_survey(job, false, self));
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
            LSM_TRY(take_survey(job, false, self));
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
    LSM_TRY(take_survey(job, false, self));
    self->noise.row_sigma *= sqrt(mean_square(&self->survey.groups[0]));
    LSM_TRY(take_survey(job, false, self));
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

/* The degrees of freedom of the noise's scale, which each thing estimated about it wears down. */
static double freedom(const lsm_inquiry *self)
{
    const lsm_noise *noise = &self->noise;
    const lsm_histogram *r = &self->survey.histogram;
    const double kurtosis = lsm_histogram_moment(r, 4, INFINITY) /
                            (lsm_square(lsm_histogram_moment(r, 2, INFINITY)) + 1e-300);
    double shares = (is_robust(self) ? 2.5 : lsm_clamp(kurtosis - 2.5, 1, 8)) +
                    lsm_variance_df(&noise->variance);
    if (noise->series_points > 0 && !self->hedges_memory) {
        shares += 2 * (1 + noise->rho) / (1 - noise->rho);
    }
    return fmax(self->scout.nu / shares, fmin(self->scout.nu, 6));
}

lissom_status lsm_inquire(const lsm_job *job, const lsm_noise_wishes *wishes, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    lsm_noise *noise = &self->noise;

    LSM_TRY(look_at_rows(job, self));
    self->trend_deviance = INFINITY;
    self->scout.shuns_noise = wishes->trusts_runs && wishes->serial != LSM_NEVER &&
                              lsm_store_frame(self->raw)->rows > MANY_ROWS &&
                              self->survey.inputs == 1 && !lsm_store_frame(self->raw)->additive;
    LSM_TRY(wishes->outliers == LSM_NEVER ? lsm_inquiry_plain(job, wishes->varying, self)
                                          : lsm_inquiry_outliers(job, wishes, self));
    LSM_TRY(lsm_inquiry_serial(job, wishes, self));
    if (is_robust(self) && noise->series_points > 0 && wishes->trusts_runs) {
        LSM_TRY(lsm_inquiry_outliers_in_series(job, wishes, self));
    }
    if (is_robust(self)) {
        LSM_TRY(take_survey(job, true, self));
    }
    noise->sigma = self->scout.sigma;
    noise->nu = freedom(self);
    noise->shape = lsm_shape_from(&self->survey.histogram);
    const double *outcomes = lsm_store_frame(self->raw)->outcomes;
    noise->outcomes = (lsm_outcomes){outcomes[0], outcomes[1]};
out:
    return status;
}

void lsm_inquiry_free(lsm_inquiry *self)
{
    drop_working(self);
    lsm_reweighted_free(&self->reweighted);
    lsm_pool_free(&self->pool);
}
