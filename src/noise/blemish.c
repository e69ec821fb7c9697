#include "noise/blemish.h"

#include "base/vector.h"

/* With fewer single rows, one large swing of true noise could be all that there is to see. */
enum { FEWEST_POINTS = 100 };

/* In robust deviations; and the variance of a normal value that is clipped there. */
static const double CLIP = 2, CLIPPED_VARIANCE = 0.92;

/* Normal noise keeps about 0.9 of its evidence when it is clipped. */
static const double LEAST_KEPT = 0.125;

/* Runs with no correlation have only their scale to show, and a curve's penalty adds to that. */
static const double LEAST_BY_SCALE = 8;

/* The squared standard scores of the lag-one correlation and of an excess over `within`. */
static double evidence(size_t count, const double *r, double within)
{
    const double squares = lsm_dot(count, r, r), points = (double)count;
    const double excess = within > 0 ? fmax(0, log(squares / points / within)) : 0;
    return points * (lsm_square(lsm_dot(count - 1, r, r + 1) / squares) + excess * excess / 2);
}

lissom_status lsm_is_blemish(const lsm_job *job, lsm_store *store, const lsm_ensemble *ensemble,
                             double within, bool *blemish)
{
    lissom_status status = LISSOM_OK;
    const lsm_summary *points = lsm_store_exact(store);
    const lsm_recipe recipe = lsm_average_recipe(ensemble);
    const size_t count = points->points;
    lsm_pool pool = {0};
    lsm_fit *fit = NULL;

    *blemish = false;
    if (count < FEWEST_POINTS && within == 0) {
        return LISSOM_OK;
    }
    double *r = LSM_NEW(&pool, double, count), *sizes = LSM_NEW(&pool, double, count);
    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(lsm_fit_solve(job, &recipe.spec, store, &recipe.setting, LSM_FOR_TUNING, &fit));
    LSM_TRY(lsm_fit_values(job, fit, points->nodes, LSM_NO_SLOPE, r));
    for (size_t i = 0; i < count; i++) {
        const lsm_point *point = lsm_list_at(&points->tally->points, i);
        r[i] = sqrt(point->weight) * (point->mean - r[i]);
        sizes[i] = fabs(r[i]);
    }
    const double whole = evidence(count, r, within);
    const double limit = CLIP * LSM_MAD_TO_SIGMA * lsm_median(count, sizes);
    for (size_t i = 0; i < count; i++) {
        r[i] = lsm_clamp(r[i], -limit, limit);
    }
    const bool by_scale = within > 0 && points->tally->grain.rho == 0;
    *blemish = evidence(count, r, CLIPPED_VARIANCE * within) <
               fmax(LEAST_KEPT * whole, by_scale ? LEAST_BY_SCALE : 0);
out:
    lsm_fit_close(fit);
    lsm_pool_free(&pool);
    return status;
}
