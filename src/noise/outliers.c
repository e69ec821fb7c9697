/* Whether there are outliers, and the scout among them. */
#include "noise/noise.h"

#include <math.h>

enum { MOST_ROUNDS = 7, STEPS_A_ROUND = 2 };

/* In scales: a round that moves the fit less than this is the last. */
static const double SETTLED = 0.15;

/* In robust scales: a residual that is far, one that is gross, and one that calls for a closer
 * look. */
static const double FAR = 6, GROSS = 20, SUSPECT = 9;

/* Short of gross outliers, reweighting must cut the variance by this factor to be worth its name.
 */
static const double WORTHWHILE = 1.4;

/*
 * On its short side, normal noise has its 2% point 3.05 times as far out as its quartile, and still
 * 2.8 times with a fifth of outliers opposite. Exponential and lognormal noise have about 1.7.
 */
static const double COMPRESSED = 2.4;

/* In robust scales: the bulk's extent, and how far its mean may lie from the robust centre. */
static const double BULK = 4, LEANING = 0.04;

/* A scale that reweighting has cut by more than this factor has collapsed. */
static const double COLLAPSE = 1.5;

/* Pseudo-responses tune the scout, and reweighting, which cannot overshoot, moves it. */
static lissom_status resist(const lsm_job *job, lsm_wish varying, lsm_weigher start,
                            lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample *rows = lsm_store_sample(self->raw);
    const bool several = rows->frame->inputs > 1;
    lsm_reweighted *robust = &self->reweighted;
    lsm_weigher *weigher = &robust->weigher;

    lsm_reweighted_free(robust);
    *weigher = start;
    self->noise.variance = (lsm_variance){0};
    weigher->guide = &self->guide;
    weigher->variance = &self->noise.variance;
    LSM_TRY(lsm_weigher_measure(job, rows, weigher));
    for (int round = 0, calm = 0; round < MOST_ROUNDS && calm < 2; round++) {
        const double scale = weigher->robust.scale;
        if (round == 1 && start.trusts_runs) {
            lsm_inquiry_adapt(self);
        }
        LSM_TRY(lsm_inquiry_rework(job, round > (several ? 2 : 0), self));
        /* The first residuals, from a crude start, say little of the noise's variance. */
        if (round > (several ? 1 : 0)) {
            LSM_TRY(lsm_inquiry_variance(job, varying, self));
            if (self->noise.variance.count > 0) {
                LSM_TRY(lsm_weigher_measure(job, rows, weigher));
            }
        }
        lsm_recipe recipe = self->scout.best;
        recipe.setting.gamma /= self->pseudo_by.robust.mean_slope;
        LSM_TRY(
            lsm_reweigh(job, rows, &recipe, LSM_FOR_TUNING, STEPS_A_ROUND, SETTLED / 3, robust));
        const bool steady =
            fabs(weigher->robust.scale / scale - 1) < 0.05 && robust->change < SETTLED;
        calm = steady ? calm + 1 + (self->noise.variance.count == 0 && round > several) : 0;
    }
    LSM_TRY(lsm_inquiry_rework(job, false, self));
    self->noise.robust = weigher->robust;
    self->noise.scale_is_local = true;
    self->noise.aside = weigher->aside;
out:
    return status;
}

typedef struct verdict {
    bool heavy;    /* the far rows matter */
    bool skewed;   /* the bulk is lopsided, so that a robust centre is not its mean */
    bool apart;    /* the far rows are a population of their own */
    bool detached; /* some lie beyond what even a long tail would reach */
    double farthest;
} verdict;

static verdict read_tails(const lsm_histogram *r, double robust_variance)
{
    const double rows = lsm_histogram_total(r), median = lsm_histogram_quantile(r, 0.5);
    const double lowest = lsm_histogram_quantile(r, 0.5 / rows) - median;
    const double highest = lsm_histogram_quantile(r, 1 - 0.5 / rows) - median;
    const double farthest = fmax(highest, -lowest), end = fmax(0.02, 1.5 / rows);
    const bool upwards =
        lsm_histogram_quantile(r, 1 - end) + lsm_histogram_quantile(r, end) > 2 * median;
    const double outer = lsm_histogram_quantile(r, upwards ? end : 1 - end) - median;
    const double inner = lsm_histogram_quantile(r, upwards ? 0.25 : 0.75) - median;
    const double opposite = lsm_histogram_quantile(r, upwards ? 0.75 : 0.25) - median;

    const bool compressed = fabs(outer) < COMPRESSED * fabs(inner) + 3 / sqrt(rows) &&
                            fabs(outer) < 1.3 * fabs(opposite - inner) &&
                            fabs(opposite) > fabs(inner) && (upwards ? -lowest : highest) < FAR;
    const bool leans = fabs(lsm_histogram_moment(r, 1, BULK)) > LEANING + 1.5 / sqrt(rows);
    /* A tail thins out with distance; a second population does not. */
    const double within = lsm_histogram_count(r, 2 * BULK),
                 near = within - lsm_histogram_count(r, BULK);
    const bool apart = rows - within > 1.5 * near + 3;

    return (verdict){.heavy = farthest > GROSS ||
                              (farthest > FAR &&
                               lsm_histogram_moment(r, 2, INFINITY) > WORTHWHILE * robust_variance),
                     .skewed = (compressed && !(apart && farthest < 1000)) || leans,
                     .apart = apart,
                     .detached = apart || (!compressed && farthest > 3 * GROSS),
                     .farthest = farthest};
}

static lissom_status judge(const lsm_job *job, const lsm_sample *rows, const lsm_weigher *weigher,
                           verdict *found)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample standard = lsm_sample_adjusted(rows, lsm_standardise, weigher);
    lsm_answer answer;

    LSM_TRY(lsm_sample_ask(job, &standard, &lsm_ask_histogram, NULL, &answer));
    *found = read_tails((const lsm_histogram *)answer.sums, weigher->robust.variance);
out:
    lsm_answer_free(&answer);
    return status;
}

/*
 * Whether a survey of the plain scout shows residuals far beyond the bulk. A fixed-size fit has too
 * many rows for outliers to hide, and a closer look is dear, so there they must be seen to matter.
 */
static bool has_long_tail(const lsm_inquiry *self)
{
    const lsm_histogram *r = &self->survey.histogram;
    const bool fixed_size =
        lsm_frame_is_scattered(lsm_store_frame(self->raw)) && self->fitted.fit->approximate;
    const double half = 0.5 / lsm_histogram_total(r), median = lsm_histogram_quantile(r, 0.5);
    const double scale =
        (lsm_histogram_quantile(r, 0.75) - lsm_histogram_quantile(r, 0.25)) / 1.349;
    const verdict rough = read_tails(r, scale * scale);
    const double farthest = fmax(lsm_histogram_quantile(r, 1 - half) - median,
                                 median - lsm_histogram_quantile(r, half));
    return farthest > (FAR + 1) * scale && (rough.heavy || !fixed_size) &&
           !(rough.skewed && !rough.detached && scale > 0.4);
}

/* Least squares in the bulk, which sets aside only what lies beyond `reject` scales. */
static lsm_weigher gentle(lsm_weigher start, double reject)
{
    start.robust = (lsm_robust){.function = &lsm_myriad, .constant = 1000, .reject = reject};
    start.tunes_constant = false;
    return start;
}

static double usual_scale(const lsm_inquiry *self)
{
    return self->noise.robust.scale * sqrt(lsm_variance_mean(&self->noise.variance));
}

/*
 * A supple curve can hug most rows of correlated noise, so that the scale collapses and all other
 * rows seem far. Where that could have happened, gentle weights give a second opinion.
 */
static lissom_status doubt_scale(const lsm_job *job, lsm_wish varying, lsm_weigher start,
                                 lsm_inquiry *self, verdict *found)
{
    lissom_status status = LISSOM_OK;
    const double rows = (double)lsm_store_frame(self->raw)->rows, scale = usual_scale(self);
    const double df = self->fitted.fit->df;
    const bool many = (double)self->noise.aside >= 10 + rows / 30;
    /* A curve with so few rows to a bend can hug them whatever the noise, though not by that much.
     */
    const bool hugs = df > fmax(rows / 4, 20) && found->farthest < 3 * GROSS;
    /* Once it passes through most of the rows that it keeps, all others lie apart. */
    const bool passes = df > (rows - (double)self->noise.aside) / 2;

    if (!found->heavy || !(hugs || (many && (passes || (!found->apart && df >= rows / 50))))) {
        return LISSOM_OK;
    }
    LSM_TRY(resist(job, varying, gentle(start, 3 * BULK), self));
    verdict second;
    LSM_TRY(judge(job, lsm_store_sample(self->raw), &self->reweighted.weigher, &second));
    if (!second.heavy || (many && passes) || usual_scale(self) > COLLAPSE * scale) {
        *found = second;
    } else {
        LSM_TRY(resist(job, varying, start, self));
    }
out:
    return status;
}

/* Go on as if no row had been far. */
static lissom_status relent(const lsm_job *job, lsm_wish varying, lsm_inquiry *self)
{
    self->reweighted.weigher = (lsm_weigher){0};
    self->noise = (lsm_noise){0};
    self->hedges_memory = false;
    return lsm_inquiry_plain(job, varying, self);
}

lissom_status lsm_inquiry_outliers(const lsm_job *job, const lsm_noise_wishes *wishes,
                                   lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample *rows = lsm_store_sample(self->raw);
    const bool wild = rows->frame->wild, declared = wishes->outliers == LSM_ALWAYS;
    const bool possible = wild || (!self->discrete && rows->frame->rows >= 8);
    /* Myriad weights never reach 0, so outliers on one side would leave a bias at any number of
     * rows. */
    lsm_weigher start = {.robust =
                             declared ? wishes->robust : (lsm_robust){.function = &lsm_myriad},
                         .trusts_runs = wishes->trusts_runs};
    verdict found;

    start.tunes_constant = start.robust.constant == 0;
    start.robust.reject = wishes->trusts_runs && start.robust.function == &lsm_myriad ? FAR : 0;
    if (declared || possible) {
        LSM_TRY(
            lsm_guide_build(job, &self->pool, rows, declared || wild ? 0 : SUSPECT, &self->guide));
    }
    if (!declared && !wild && !(possible && self->guide.farthest >= SUSPECT)) {
        LSM_TRY(lsm_inquiry_plain(job, wishes->varying, self));
        if (!possible || !lsm_inquiry_is_telling(self) || !has_long_tail(self)) {
            goto out;
        }
        LSM_TRY(lsm_guide_build(job, &self->pool, rows, 0, &self->guide));
        if (self->scout.sigma < self->guide.least_scale / GROSS) {
            goto out;
        }
    }
    LSM_TRY(resist(job, wishes->varying, start, self));
    if (declared) {
        goto out;
    }
    /* Without noise the scale collapses, and rows stay aside only because the fit lacks them. */
    if (rows->frame->inputs > 1 && !lsm_inquiry_is_telling(self)) {
        LSM_TRY(relent(job, wishes->varying, self));
        if (!lsm_inquiry_is_telling(self)) {
            goto out;
        }
        LSM_TRY(resist(job, wishes->varying, start, self));
    }
    LSM_TRY(judge(job, rows, &self->reweighted.weigher, &found));
    LSM_TRY(doubt_scale(job, wishes->varying, start, self, &found));
    if ((wild || found.detached) && found.heavy && (found.skewed || self->discrete)) {
        /* Keep the mean of a lopsided bulk, and set aside only what no such tail would reach. */
        LSM_TRY(resist(job, wishes->varying, gentle(start, wild ? 150 : 3 * BULK), self));
    } else if (!found.heavy || found.skewed) {
        LSM_TRY(relent(job, wishes->varying, self));
    }
out:
    return status;
}

lissom_status lsm_inquiry_outliers_in_series(const lsm_job *job, const lsm_noise_wishes *wishes,
                                             lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    lsm_weigher *weigher = &self->reweighted.weigher, around_series = *weigher;
    const lsm_sample *rows = lsm_store_sample(self->raw);
    verdict found;

    around_series.around = &self->fitted;
    around_series.trusts_runs = around_series.tunes_constant = false;
    LSM_TRY(lsm_weigher_measure(job, rows, &around_series));
    LSM_TRY(judge(job, rows, &around_series, &found));
    if (found.heavy || wishes->outliers == LSM_ALWAYS) {
        self->noise.robust.scale = weigher->robust.scale = around_series.robust.scale;
    } else {
        LSM_TRY(relent(job, wishes->varying, self));
        LSM_TRY(lsm_inquiry_serial(job, wishes, self));
    }
out:
    return status;
}
