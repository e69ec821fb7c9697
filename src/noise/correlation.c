/* Whether the noise is serially correlated. */
#include "noise/noise.h"

#include "noise/blemish.h"
#include "noise/rival.h"
#include "noise/rolling.h"

#include <math.h>

/*
 * Twice the log likelihood ratio at which a spline's verdict is looked into, and at which the
 * averages' verdict is believed. Independent noise passes the second in about 1 sample of 200.
 */
static const double SUSPICION = 6, BELIEF = LSM_SERIAL_BELIEF;

/* More is asked of a negative rho, which it is safe to ignore, and of runs with a scale of their
 * own. */
static double handicap(const lsm_series *series)
{
    const bool narrows = series->tally.grain.rho < 0 && series->scale_evidence < SUSPICION;
    return (narrows ? 8 : 0) + (series->within_freedom > 0 ? 3 : 0);
}

enum { FEWEST_DECLARED = 6, FEWEST_FOUND = 25, MANY_BENDS = 64 };

/* The best average at this rho. A `fresh` scout is first tuned there. Free the store in any case.
 */
static lissom_status take_reading(const lsm_job *job, const lsm_inquiry *inquiry, lsm_series series,
                                  double rho, bool fresh, lsm_reading *self)
{
    lissom_status status = LISSOM_OK;

    series.tally.grain.rho = rho;
    self->scout = inquiry->scout;
    LSM_TRY(lsm_series_store(job, lsm_store_frame(inquiry->raw), &series, &self->store));
    if (fresh) {
        LSM_TRY(lsm_scout_tune(job, self->store, false, &self->scout, NULL));
    }
    const lsm_leads leads = lsm_inquiry_leads(inquiry, &self->scout);
    LSM_TRY(lsm_evidence_search(job, self->store, &leads, &self->found));
out:
    return status;
}

static double deviance_of(const lsm_reading *self)
{
    return self->found.deviance + lsm_store_exact(self->store)->log_det;
}

static void drop_reading(lsm_reading *self)
{
    lsm_store_free(self->store);
    self->store = NULL;
}

enum { MOST_READINGS = 3 };

typedef struct contest {
    const lsm_inquiry *inquiry;
    const lsm_series *series;
    double rho[MOST_READINGS];
    lsm_reading readings[MOST_READINGS];
} contest;

static lissom_status read_one(const lsm_job *job, void *context, size_t k)
{
    contest *self = context;
    return take_reading(job, self->inquiry, *self->series, self->rho[k], true, &self->readings[k]);
}

/*
 * A spline mistakes a sharp feature for correlated noise, and a regular wave for a high rho. So the
 * readings are weighed again with every curve that the automatic smoother has: no correlation, the
 * spline's rho and, if that is high, 0.6 of it on Fisher's scale.
 */
static lissom_status confirm(const lsm_job *job, lsm_inquiry *inquiry, lsm_series *series,
                             lsm_reading *best, double *evidence)
{
    lissom_status status = LISSOM_OK;
    const double rho = series->tally.grain.rho;
    const size_t serial = rho > 0.85 ? 2 : 1;
    /* With a point for each row, 0 is the search that the automatic smoother needs anyway. */
    const bool merged = series->within_freedom > 0;
    contest work = {inquiry, series, .rho = {rho, serial > 1 ? tanh(0.6 * atanh(rho)) : 0, 0}};
    const lsm_reading *readings = work.readings;

    LSM_TRY(lsm_job_for(job, serial + merged, read_one, &work));
    LSM_TRY(merged ? LISSOM_OK : lsm_inquiry_search(job, inquiry));
    size_t won = 0;
    for (size_t k = 1; k < serial + merged; k++) {
        won = deviance_of(&readings[k]) < deviance_of(&readings[won]) ? k : won;
    }
    if (merged) {
        const lsm_trial_member *curve = lsm_probe_best(&readings[serial].found.probe);
        series->scale_evidence = lsm_series_scale_evidence(series, curve->squares);
    }
    *evidence = (merged ? deviance_of(&readings[serial]) : lsm_inquiry_deviance(inquiry)) -
                deviance_of(&readings[won]) + series->scale_evidence;
    series->tally.grain.rho = work.rho[won];
    *best = readings[won];
    work.readings[won].store = NULL;
out:
    for (size_t k = 0; k < MOST_READINGS; k++) {
        drop_reading(&work.readings[k]);
    }
    return status;
}

/* The scout has a degree of freedom for fewer points than this if it follows a rolling mean. */
static const double ROLLING_SPACING = 16;

/*
 * The span of the rolling mean of noise that a scout with fast wiggles is following, or 0. The raw
 * rows are read with equal weights, since weights from such a scout's residuals mean nothing.
 */
static lissom_status find_rolling(const lsm_job *job, const lsm_inquiry *inquiry, size_t points,
                                  size_t *span)
{
    lissom_status status = LISSOM_OK;
    lsm_series series;
    lsm_rolling rolling;
    lsm_reading curve = {0};

    *span = 0;
    if (ROLLING_SPACING * inquiry->scout.tuned.df < (double)points) {
        return LISSOM_OK;
    }
    LSM_TRY(lsm_series_gather(job, inquiry->raw, inquiry->scout.tuned.df, &series));
    for (size_t i = 0; i < series.tally.points.count; i++) {
        ((lsm_point *)lsm_list_at(&series.tally.points, i))->weight = 1;
    }
    LSM_TRY(lsm_rolling_fit(job, &series.tally.points, &rolling));
    if (isfinite(rolling.deviance)) {
        const bool fresh = inquiry->working != inquiry->raw || series.within_freedom > 0 ||
                           lsm_store_frame(inquiry->raw)->weighted;
        LSM_TRY(take_reading(job, inquiry, series, 0, fresh, &curve));
        *span = deviance_of(&curve) - rolling.deviance > LSM_ROLLING_BELIEF ? rolling.span : 0;
    }
out:
    drop_reading(&curve);
    lsm_tally_free(&series.tally);
    return status;
}

/* The correlation of neighbouring points' residuals from the scout, or 0 if there is no noise. */
static lissom_status correlate(const lsm_job *job, const lsm_tally *tally, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const size_t count = tally->points.count;
    const lsm_matrix x = lsm_matrix_new(&pool, count, tally->inputs);
    double *fit = LSM_NEW(&pool, double, count);
    double squares = 0, products = 0, last = 0;

    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t i = 0; i < count; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        for (size_t j = 0; j < tally->inputs; j++) {
            lsm_column(x, j)[i] = point->x[j];
        }
    }
    for (size_t first = 0; first < count; first += LSM_BLOCK_ROWS) {
        const lsm_matrix block = {lsm_min(LSM_BLOCK_ROWS, count - first), x.columns, x.stride,
                                  x.values + first};
        LSM_TRY(lsm_fitted_at(job, &self->fitted, block, fit + first, NULL));
    }
    for (size_t i = 0; i < count; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        const double residual = sqrt(point->weight) * (point->mean - fit[i]);
        squares += residual * residual;
        products += residual * last;
        last = residual;
    }
    self->noise.neighbours = count;
    self->noise.lag_one = squares > 0 && !lsm_noise_is_faint(&self->noise) ? products / squares : 0;
out:
    lsm_pool_free(&pool);
    return status;
}

/*
 * A series' rho is whatever makes AR(1) serve best, perhaps for runs of values; for a cycle it may
 * even have the other sign. So the correlation that is reported is measured apart.
 */
static lissom_status adopt_and_measure(const lsm_job *job, const lsm_series *series,
                                       lsm_reading *reading, lsm_inquiry *self)
{
    enum { MOST_MEASURED = 1 << 16 };
    lissom_status status = LISSOM_OK;
    lsm_tally values = lsm_tally_start(series->tally.inputs, (lsm_grain){.form = LSM_DISTINCT});

    /* With several inputs a series has every distinct point already. */
    if (values.inputs == 1) {
        LSM_TRY(lsm_tally_distinct(job, lsm_store_sample(self->working), MOST_MEASURED, &values));
    }
    LSM_TRY(lsm_inquiry_adopt(job, series, reading, self));
    LSM_TRY(correlate(job, values.points.count > 0 ? &values : &series->tally, self));
out:
    lsm_tally_free(&values);
    return status;
}

/*
 * A spline that is supple enough for many strong cycles follows the noise on them too, whatever
 * rho. A Gaussian kernel need not, so it gives a second opinion, tuned at a high rho.
 */
static lissom_status estimate_on_cycles(const lsm_job *job, const lsm_inquiry *self, bool declared,
                                        lsm_series *series)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = lsm_store_frame(self->raw);
    lsm_scout scout = self->scout;
    lsm_store *store = NULL;

    series->tally.grain.rho = 0.7;
    LSM_TRY(lsm_series_store(job, frame, series, &store));
    LSM_TRY(lsm_scout_tune(job, store, false, &scout, NULL));
    const lsm_recipe curves[] = {self->scout.flexible, {scout.family, scout.tuned.setting}};
    LSM_TRY(lsm_series_estimate(job, frame, curves, scout.tuned.df > MANY_BENDS ? 2 : 1, declared,
                                series));
out:
    lsm_store_free(store);
    return status;
}

/* Estimate the series' rho, and say whether to act on it. It may leave a reading there. */
static lissom_status read_series(const lsm_job *job, lsm_inquiry *self, bool declared,
                                 lsm_series *series, lsm_reading *reading, bool *believed)
{
    lissom_status status = LISSOM_OK;
    double evidence = 0;
    bool blemish = false;

    drop_reading(reading);
    const double df = self->scout.tuned.df;
    const bool crowded = self->scout.flexible.spec.smoother == &lsm_spline && df > 2 * MANY_BENDS &&
                         ROLLING_SPACING * df > (double)series->tally.points.count;
    LSM_TRY(crowded ? estimate_on_cycles(job, self, declared, series)
                    : lsm_series_estimate(job, lsm_store_frame(self->raw), &self->scout.flexible, 1,
                                          declared, series));
    if (self->scout.flexible.spec.smoother == &lsm_spline &&
        (declared ? series->tally.grain.rho > 0.85
                  : series->evidence > SUSPICION + handicap(series))) {
        LSM_TRY(confirm(job, self, series, reading, &evidence));
    }
    if (!declared && evidence > BELIEF + handicap(series)) {
        const double within = series->within / fmax(1, series->within_freedom);
        LSM_TRY(lsm_is_blemish(job, reading->store, &reading->found.ensemble, within, &blemish));
    }
    *believed = declared || (evidence > BELIEF + handicap(series) && !blemish);
out:
    return status;
}

lissom_status lsm_inquiry_serial(const lsm_job *job, const lsm_noise_wishes *wishes,
                                 lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_wish wish = wishes->serial;
    const lsm_frame *frame = lsm_store_frame(self->raw);
    const bool declared = wish == LSM_ALWAYS;
    const bool has_spline = self->scout.flexible.spec.smoother == &lsm_spline;
    lsm_series series;
    lsm_reading reading = {0};
    bool believed = false, wanders = false;
    size_t span = 0;

    if (wish == LSM_NEVER || (!declared && !(has_spline && lsm_inquiry_is_telling(self)))) {
        return LISSOM_OK;
    }
    LSM_TRY(lsm_series_gather(job, self->working, self->scout.tuned.df, &series));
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
        LSM_TRY(lsm_inquiry_adopt(job, &series, NULL, self));
    }
    LSM_TRY(read_series(job, self, declared, &series, &reading, &believed));
    const bool telling = has_spline && points >= FEWEST_FOUND && lsm_inquiry_is_telling(self);
    const bool has_rivals = telling && wishes->trusts_runs;
    if (telling && (declared || !believed)) {
        LSM_TRY(find_rolling(job, self, points, &span));
    }
    /* Runs of half a rolling mean's span lose no detail that it kept, and are near to AR(1). */
    if (span > 0) {
        lsm_inquiry_adapt(self);
        lsm_tally_free(&series.tally);
        LSM_TRY(lsm_series_gather(job, self->working, self->scout.tuned.df, &series));
        lsm_series_merge(&series, lsm_max(FEWEST_FOUND, lsm_pieces(points, (span + 1) / 2)));
        LSM_TRY(read_series(job, self, true, &series, &reading, &believed));
    } else if (has_rivals) {
        LSM_TRY(lsm_rival_wander(job, &series, believed, self, &wanders));
    }
    if (wanders) {
        LSM_TRY(lsm_inquiry_wander(job, self));
        LSM_TRY(correlate(job, lsm_store_exact(self->working)->tally, self));
    } else if (believed) {
        LSM_TRY(adopt_and_measure(job, &series, &reading, self));
    }
    if (has_rivals && (wanders || believed)) {
        LSM_TRY(lsm_rival_longer(job, self));
    }
out:
    drop_reading(&reading);
    lsm_tally_free(&series.tally);
    return status;
}
