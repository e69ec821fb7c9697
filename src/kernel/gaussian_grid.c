/*
 * exp(-(x - x')^2 / 2h^2) is the integral over t of g(x - t) g(x' - t), with g(u) = exp(-u^2 /
 * h^2), and the trapezoid rule is exact for it to within exp(-(pi h / step)^2 / 2). Only the grid
 * points near data are kept; the others are independent of the data, and count as missed variance.
 */
#include "base/vector.h"
#include "kernel/local.h"

#include <stdlib.h>
#include <string.h>

static size_t first_feature(const lsm_local_basis *self, double x)
{
    /* Where the grid has no holes, its step tells the place without a search. */
    const double from = x - self->reach, last = (double)(self->size - self->width);
    const double guess = lsm_clamp((from - self->knots[0]) / self->step + 1, 0, last);
    const size_t first = guess >= 0 ? (size_t)(ptrdiff_t)guess : 0;
    if ((guess == last || self->knots[first] > from) &&
        (first == 0 || self->knots[first - 1] <= from)) {
        return first;
    }
    return lsm_min(lsm_knots_below(self->knots, self->size, from), self->size - self->width);
}

/*
 * A run of features comes from two exponentials, since on an even grid the ratio of neighbours
 * falls by a constant factor. The run is short enough that all of it is negligible at a place this
 * many bandwidths from its start, beyond which the start would underflow.
 */
enum { LONGEST_RUN = 24 };
static const double FARTHEST = 24;

/* Products of features stay above the range where underflow makes them slow. */
static const double FLOOR = 1e-130;

/* The features in the run that starts at `knots`, of at most `most`. */
static size_t run_length(const lsm_local_basis *self, const double *knots, size_t most)
{
    size_t count = lsm_min(most, LONGEST_RUN);
    while (knots[count - 1] - knots[0] > ((double)count - 0.5) * self->step) {
        count--;
    }
    return count;
}

LSM_VECTORISED static void features(const lsm_local_basis *self, size_t first, const lsm_quad *x,
                                    bool slope, lsm_quad *values, lsm_quad *missed)
{
    const double *knots = self->knots + first, per_scale = 1 / self->scale;
    const double stride = self->step * per_scale, decay = self->decay;
    const double plain = !slope, sloped = slope ? -2 * per_scale : 0;
    lsm_quad squares = {0};

    for (size_t k = 0, end; k < self->width; k = end) {
        const lsm_quad distance = (*x - knots[k]) * per_scale;
        const lsm_mask near = distance * distance < FARTHEST * FARTHEST;
        lsm_quad u = LSM_CHOOSE(near, distance, LSM_ALL(0.0));
        lsm_quad powers[] = {-u * u, stride * (2 * u - stride)};
        double *power = (double *)powers;
#pragma omp simd
        for (size_t i = 0; i < 2 * (size_t)LSM_LANES; i++) {
            power[i] = exp(power[i]);
        }
        lsm_quad value = LSM_CHOOSE(near, self->height * powers[0], LSM_ALL(0.0)),
                 ratio = powers[1];

        end = k + run_length(self, knots + k, self->width - k);
        for (size_t j = k; j < end; j++) {
            const lsm_quad own = value * (plain + u * sloped) + FLOOR;
            values[j] = own;
            squares += own * own;
            value *= ratio;
            ratio *= decay;
            u -= stride;
        }
    }
    const lsm_quad left = (slope ? per_scale * per_scale : 1) * (1 - self->ripple) - squares;
    *missed = LSM_POSITIVE(left);
}

lissom_status lsm_gaussian_grid(const lsm_job *job, lsm_pool *pool, const lsm_summary *summary,
                                const double *x, double bandwidth, double strength,
                                lsm_local_basis *self)
{
    /* A feature's error counts against the root of the strength, and the kernel's against it all.
     */
    const double depth = log(1000 * fmax(strength, 10));
    const double step = bandwidth * M_PI / sqrt(2 * fmin(depth, 34));
    const double reach = bandwidth * sqrt(fmin(depth, 60) / 2);
    lsm_list grid = {.size = sizeof(double)};
    double widest = 0, last = -INFINITY;

    for (size_t node = summary->points; node < summary->nodes.rows; node += LSM_ORDER) {
        widest = fmax(widest, x[node + LSM_ORDER - 1] - x[node]);
    }
    const size_t width = lsm_min(summary->carry != NULL ? LSM_WIDEST_BAND / 2 : LSM_WIDEST_BAND,
                                 4 * (size_t)ceil(fmin((2 * reach + widest) / step, 99) / 4));
    for (size_t point = 0, cell = 0, count;;) {
        const size_t node = lsm_next_group(summary, &point, &cell, &count);
        if (count == 0) {
            break;
        }
        const double lowest = floor((x[node] - reach) / step) + 1;
        if (!(fabs(lowest) < 0x1p52)) {
            free(grid.items);
            return lsm_fail(job->error, LISSOM_ERROR_NUMERIC,
                            "a bandwidth is finer than numbers can resolve");
        }
        const double from = fmax(lowest, last + 1), to = lowest + (double)width;
        double *knots = lsm_list_extend(&grid, to > from ? (size_t)(to - from) : 0);
        if (knots == NULL) {
            free(grid.items);
            return lsm_fail_memory(job->error);
        }
        for (size_t k = 0; from + (double)k < to; k++) {
            last = from + (double)k;
            knots[k] = last * step;
        }
    }
    double *knots = LSM_NEW(pool, double, grid.count);
    if (knots != NULL && grid.count > 0) {
        memcpy(knots, grid.items, grid.count * sizeof *knots);
    }
    free(grid.items);
    *self = (lsm_local_basis){.size = grid.count,
                              .width = width,
                              .first = first_feature,
                              .features = features,
                              .knots = knots,
                              .scale = bandwidth,
                              .reach = reach,
                              .step = step,
                              .decay = exp(-2 * lsm_square(step / bandwidth)),
                              .ripple = 100 * exp(-2 * lsm_square(reach / bandwidth)),
                              .height = sqrt(step / bandwidth * sqrt(2 / M_PI))};
    return lsm_pool_check(pool, job);
}
