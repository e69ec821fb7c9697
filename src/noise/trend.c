#include "noise/trend.h"

#include "base/vector.h"
#include "tune/lumps.h"

enum { TERMS = 4, FEWEST_POINTS = 25 };

/* A strong trend leaves less than this share of the variance. */
static const double MOST_LEFT = 0.1;

/* A scout whose log variance is so far out has left some of the curve, or swallowed noise. */
static const double MISLED = 0.2;

/* What its prior typically adds to the deviance of a plain Gaussian in an average. */
static const double MEMBERSHIP = 15;

/*
 * Cycles show as a spline with many bends, or as a scout that leaves far more than the differences
 * of neighbours do.
 */
static bool may_have_cycles(const lsm_summary *points, const lsm_scout *scout)
{
    const double count = (double)points->points;
    double squares = 0;

    for (size_t i = 2; i < points->points; i++) {
        const lsm_point *a = lsm_list_at(&points->tally->points, i - 2),
                        *b = lsm_list_at(&points->tally->points, i - 1),
                        *c = lsm_list_at(&points->tally->points, i);
        squares += lsm_square(a->mean - 2 * b->mean + c->mean) /
                   (1 / a->weight + 4 / b->weight + 1 / c->weight);
    }
    return 4 * scout->flexible_df > count || lsm_square(scout->sigma) > 2 * squares / (count - 2);
}

/* Take a cubic out of the points. Gives the share of their variance that is left. */
static double take_out_trend(lsm_list *points)
{
    lsm_polynomial trend = {.terms = TERMS};
    double before = 0, after = 0;

    for (size_t i = 0; i < points->count; i++) {
        const lsm_point *point = lsm_list_at(points, i);
        lsm_polynomial_add(&trend, 2 * point->x[0] - 1, point->weight, point->mean);
    }
    lsm_polynomial_solve(&trend, 1e-9);
    for (size_t i = 0; i < points->count; i++) {
        lsm_point *point = lsm_list_at(points, i);
        double value = 0;
        for (size_t k = TERMS; k-- > 0;) {
            value = value * (2 * point->x[0] - 1) + trend.coefficients[k];
        }
        before += point->weight * lsm_square(point->mean - trend.products[0] / trend.moments[0]);
        point->mean -= value;
        after += point->weight * lsm_square(point->mean);
    }
    return after / before;
}

lissom_status lsm_trend_look(const lsm_job *job, lsm_store *store, lsm_scout *scout, bool *misled,
                             double *deviance)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *points = lsm_store_exact(store);
    lsm_tuning tuning = {.spec = &scout->family,
                         .scoring = {.criterion = &lsm_reml},
                         .tune_bandwidths = true,
                         .tune_gamma = true,
                         .shuns_noise = scout->shuns_noise};
    lsm_candidate best = {0};
    lsm_tally tally;

    *misled = false;
    *deviance = INFINITY;
    if (scout->flexible.spec.smoother != &lsm_spline || points == NULL ||
        points->points < FEWEST_POINTS || !may_have_cycles(points, scout)) {
        return LISSOM_OK;
    }
    LSM_TRY(lsm_tally_thin(job, points->tally, SIZE_MAX, &tally));
    const double left = take_out_trend(&tally.points);
    if (!(left > LSM_RESOLUTION && left < MOST_LEFT)) {
        goto out;
    }
    LSM_TRY(lsm_store_adopt(job, lsm_store_frame(store), &tally, 1, &tuning.scoring.store));
    LSM_TRY(lsm_tune(job, &tuning, &best));
    /* Each coefficient has the response's variance as its prior, and is known to that of a mean. */
    const double score = best.score + (TERMS - 1) * log((double)points->points / left);
    if (score < scout->tuned.score) {
        *deviance = score + MEMBERSHIP;
        *misled =
            fabs(log(best.penalised / (points->rows - 1) / lsm_square(scout->sigma))) > MISLED;
    }
    if (*misled) {
        LSM_TRY(lsm_scout_follow(job, store, &best, scout));
    }
out:
    lsm_store_free(tuning.scoring.store);
    lsm_tally_free(&tally);
    return status;
}
