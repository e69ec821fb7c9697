#include "band/claims.h"

#include "band/band.h"
#include "base/vector.h"

enum { CENTRE, HALF, COLUMNS };

static lissom_status find_band(const lsm_job *job, lsm_band band, lsm_matrix points,
                               lsm_matrix found)
{
    lissom_status status = LISSOM_OK;
    LSM_TRY(
        lsm_band_evaluate(job, &band, points, lsm_column(found, CENTRE), lsm_column(found, HALF)));
    for (size_t i = 0; i < found.rows; i++) {
        /* No claim rests on rounding, where there is no noise. */
        LSM_AT(found, i, HALF) = band.tube.critical * LSM_AT(found, i, HALF) + 1e-6;
    }
out:
    return status;
}

/* By how much every line of this slope misses the band. It is convex in the slope. */
static double misfit(const double *x, lsm_matrix band, double slope)
{
    double floor = -INFINITY, ceiling = INFINITY;
    for (size_t i = 0; i < band.rows; i++) {
        const double rest = LSM_AT(band, i, CENTRE) - slope * x[i], half = LSM_AT(band, i, HALF);
        floor = rest - half > floor ? rest - half : floor;
        ceiling = rest + half < ceiling ? rest + half : ceiling;
    }
    return floor - ceiling;
}

static bool holds_a_line(const double *x, lsm_matrix band)
{
    const size_t last = band.rows - 1;
    const double chord = LSM_AT(band, last, CENTRE) - LSM_AT(band, 0, CENTRE);
    const double slack = LSM_AT(band, last, HALF) + LSM_AT(band, 0, HALF);
    double low = chord - slack, high = chord + slack;

    for (int round = 0; round < 40; round++) {
        const double middle = (low + high) / 2, nudge = (high - low) / 1000;
        *(misfit(x, band, middle - nudge) < misfit(x, band, middle + nudge) ? &high : &low) =
            middle;
    }
    return misfit(x, band, low) <= 0;
}

/* A trend ends where the band's near edge crosses 0, between two points. */
static void find_trends(const double *x, lsm_matrix band, lsm_claims *self)
{
    double last_sign = 0;
    for (size_t i = 0; i < band.rows; i++) {
        const double centre = LSM_AT(band, i, CENTRE);
        const double sign = fabs(centre) > LSM_AT(band, i, HALF) ? copysign(1, centre) : 0;
        for (int opens = 0; sign != last_sign && opens <= 1; opens++) {
            const double way = opens ? sign : last_sign;
            double edge = x[i];
            if (i > 0) {
                const double before = way * LSM_AT(band, i - 1, CENTRE) - LSM_AT(band, i - 1, HALF);
                edge = x[i - 1] +
                       (x[i] - x[i - 1]) * before / (before - way * centre + LSM_AT(band, i, HALF));
            }
            if (way != 0 && !opens) {
                self->trends[self->count - 1].to = edge;
            } else if (way != 0 && self->count == LSM_MAX_TRENDS) {
                return;
            } else if (way != 0) {
                self->trends[self->count++] = (lsm_trend){edge, 1, sign};
            }
        }
        last_sign = sign;
    }
}

lissom_status lsm_claims_make(const lsm_job *job, const lsm_axis *axis, const lsm_process *curve,
                              const lsm_process *slope, lsm_claims *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix nodes = curve->summary->nodes;
    const size_t each = (size_t)lsm_clamp(2 * curve->df, 32, 4000), count = 2 * each + 1;
    lsm_pool pool = {0};
    const lsm_matrix points = lsm_matrix_new(&pool, count, 1),
                     band = lsm_matrix_new(&pool, count, COLUMNS);
    double *x = points.values, *unbent = LSM_NEW(&pool, double, count);

    LSM_TRY(lsm_pool_check(&pool, job));
    /* Half of the points are evenly spaced, and half lie where the rows do. */
    for (size_t k = 0; k < each; k++) {
        x[k] = (double)k / (double)each;
        x[each + k] = nodes.values[(2 * k + 1) * nodes.rows / (2 * each)];
    }
    x[2 * each] = 1;
    lsm_sort(count, x);
    *self = (lsm_claims){.made = true};
    lsm_band of_slope = {
        .process = slope, .interval = LSM_SIMULTANEOUS, .level = LSM_CLAIM_LEVEL, .slope = 0};
    LSM_TRY(lsm_band_calibrate(job, &of_slope));
    /* A slope is rougher than its curve, so its critical value serves both. */
    LSM_TRY(find_band(job,
                      (lsm_band){.process = curve, .slope = LSM_NO_SLOPE, .tube = of_slope.tube},
                      points, band));
    self->not_flat = misfit(x, band, 0) > 0;
    for (size_t i = 0; i < count; i++) {
        unbent[i] = axis->width > 0
                        ? (lsm_axis_unscale(axis, x[i]) - axis->min) / lsm_axis_range(axis)
                        : x[i];
    }
    self->not_straight = !holds_a_line(unbent, band);
    LSM_TRY(find_band(job, of_slope, points, band));
    find_trends(x, band, self);
    self->not_flat |= self->count > 0;
out:
    lsm_pool_free(&pool);
    return status;
}
