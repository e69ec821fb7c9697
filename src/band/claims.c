#include "band/claims.h"

#include "band/band.h"
#include "base/vector.h"

enum { CENTRE, HALF, COLUMNS };
enum { FEW_POINTS = 9 };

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

/* Whether the curve's band at these points, which run from 0 to 1, holds no constant or no line. */
static lissom_status rule_out(const lsm_job *job, const lsm_axis *axis, lsm_band of_curve,
                              lsm_matrix points, lsm_claims *self)
{
    lissom_status status = LISSOM_OK;
    const double *x = points.values;
    lsm_pool pool = {0};
    const lsm_matrix band = lsm_matrix_new(&pool, points.rows, COLUMNS);
    double *unbent = LSM_NEW(&pool, double, points.rows);

    LSM_TRY(lsm_pool_check(&pool, job));
    LSM_TRY(find_band(job, of_curve, points, band));
    for (size_t i = 0; i < points.rows; i++) {
        unbent[i] = axis->width > 0
                        ? (lsm_axis_unscale(axis, x[i]) - axis->min) / lsm_axis_range(axis)
                        : x[i];
    }
    self->not_flat = misfit(x, band, 0) > 0;
    self->not_straight = !holds_a_line(unbent, band);
out:
    lsm_pool_free(&pool);
    return status;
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
    double *x = points.values;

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
    const lsm_band of_curve = {.process = curve, .slope = LSM_NO_SLOPE, .tube = of_slope.tube};
    /* What a few of the points rule out, all of them do. */
    double few[FEW_POINTS];
    for (size_t k = 0; k < FEW_POINTS; k++) {
        few[k] = x[k * (count - 1) / (FEW_POINTS - 1)];
    }
    LSM_TRY(rule_out(job, axis, of_curve, lsm_matrix_over(few, FEW_POINTS, 1), self));
    if (!self->not_straight) {
        LSM_TRY(rule_out(job, axis, of_curve, points, self));
    }
    LSM_TRY(find_band(job, of_slope, points, band));
    find_trends(x, band, self);
    self->not_flat |= self->count > 0;
out:
    lsm_pool_free(&pool);
    return status;
}
