#include "noise/rolling.h"

#include "base/pool.h"
#include "base/vector.h"

#include <math.h>

/* A longer window leaves noise that AR(1) fits well enough. */
enum { LONGEST = 24, WIDEST = LONGEST + 2 };

/* Successive steps have a correlation of -1/2 in white noise, and of 0 or more in a rolling mean.
 */
static const double LEAST_STEP_CORRELATION = -0.3;

/* Second differences, whose covariance is banded for both the spline and the noise. */
typedef struct bends {
    size_t count;
    double *value;
    double *factor, *solved; /* room for a Cholesky factor by rows, and a forward solve */
} bends;

typedef struct reading {
    size_t first, second; /* the windows of two means, one after the other */
    double white;         /* the variance added afterwards, as by rounding, over the noise's */
    double log_roughness; /* of the spline */
    double score;
} reading;

static double mean_at(const lsm_list *points, size_t i)
{
    return ((const lsm_point *)lsm_list_at(points, i))->mean;
}

static bool steps_zigzag(const lsm_list *points)
{
    double squares = 0, products = 0, last = 0;
    for (size_t i = 1; i < points->count; i++) {
        const double step = mean_at(points, i) - mean_at(points, i - 1);
        squares += step * step;
        products += step * last;
        last = step;
    }
    return products <= LEAST_STEP_CORRELATION * squares;
}

/* The bends' covariance at each lag. Gives the number of lags. */
static size_t covary(const reading *own, double covariance[WIDEST])
{
    const size_t length = own->first + own->second - 1, width = length + 2;
    double taps[WIDEST] = {0}, variance = 0;

    for (size_t k = 0; k < own->first * own->second; k++) {
        taps[k % own->first + k / own->first] += 1;
    }
    for (size_t k = 0; k < length; k++) {
        variance += lsm_square(taps[k]);
    }
    for (size_t pass = 0; pass < 2; pass++) {
        for (size_t k = width - 1; k > 0; k--) {
            taps[k] -= taps[k - 1];
        }
    }
    for (size_t lag = 0; lag < width; lag++) {
        covariance[lag] = 0;
        for (size_t k = lag; k < width; k++) {
            covariance[lag] += taps[k] * taps[k - lag] / variance;
        }
    }
    const double roughness = exp(own->log_roughness);
    covariance[0] += 6 * own->white + 4 * roughness;
    covariance[1] += -4 * own->white + roughness;
    covariance[2] += own->white;
    return width;
}

/* Minus twice the log likelihood, with the scale profiled out. Cost: count x width^2 / 2. */
static void weigh(const bends *self, reading *own)
{
    double covariance[WIDEST], squares = 0, log_det = 0;
    const size_t width = covary(own, covariance);

    for (size_t i = 0; i < self->count; i++) {
        double *row = self->factor + i * width; /* row[lag] is entry (i, i - lag) */
        double pivot = covariance[0], rest = self->value[i];
        const size_t reach = lsm_min(i, width - 1);
        for (size_t lag = reach; lag > 0; lag--) {
            const double *above = row - lag * width;
            double entry = covariance[lag];
            for (size_t k = lag + 1; k <= reach; k++) {
                entry -= row[k] * above[k - lag];
            }
            row[lag] = entry / above[0];
            pivot -= lsm_square(row[lag]);
            rest -= row[lag] * self->solved[i - lag];
        }
        if (!(pivot > 0)) {
            own->score = INFINITY;
            return;
        }
        row[0] = sqrt(pivot);
        self->solved[i] = rest / row[0];
        squares += lsm_square(self->solved[i]);
        log_det += log(pivot);
    }
    const double count = (double)self->count;
    own->score = squares > 0 ? count * log(squares / count) + log_det : INFINITY;
}

static void keep_better(const bends *self, reading trial, reading *best)
{
    weigh(self, &trial);
    *best = trial.score < best->score ? trial : *best;
}

/* From a straight line to a spline with a degree of freedom for about every `spacing` points. */
static void tune_spline(const bends *self, double spacing, reading *best)
{
    reading trial = *best;
    trial.log_roughness = 4 * log(2 / spacing);
    while (trial.log_roughness > -4 * log((double)self->count)) {
        keep_better(self, trial, best);
        trial.log_roughness -= 2;
    }
}

/* The windows are chosen under a supple spline, since a curve left in the noise would hide them. */
static reading best_rolling(const bends *self)
{
    static const double whites[] = {1e-4, 1e-3, 0.03, 0.1};
    reading best = {1, 1, .score = INFINITY};

    for (size_t first = 2; first <= lsm_min(LONGEST, self->count / 6); first++) {
        /* A plain mean, a centred one of even length, and a mean of means. */
        const size_t seconds[] = {1, 2, first};
        for (size_t k = 0; k < (first > 2 ? 3 : 2) && first + seconds[k] <= LONGEST + 1; k++) {
            keep_better(self, (reading){first, seconds[k], 0.005, -7, 0}, &best);
        }
    }
    for (size_t k = 0; k < sizeof whites / sizeof whites[0]; k++) {
        keep_better(self, (reading){best.first, best.second, whites[k], best.log_roughness, 0},
                    &best);
    }
    tune_spline(self, 2 * (double)best.first, &best);
    return best;
}

/*
 * A regular cycle may pass for a rolling mean, but then it is still there in the innovations. This
 * is the Ljung-Box test of them, at five deviations.
 */
static bool leaves_pattern(const bends *self, reading own)
{
    const size_t count = self->count, lags = lsm_min(count / 4, 2 * (size_t)LONGEST);
    double statistic = 0;

    weigh(self, &own);
    const double squares = lsm_dot(count, self->solved, self->solved);
    for (size_t lag = 1; lag <= lags; lag++) {
        statistic += lsm_square(lsm_dot(count - lag, self->solved, self->solved + lag) / squares) /
                     (double)(count - lag);
    }
    return statistic * (double)(count * (count + 2)) > (double)lags + 5 * sqrt(2 * (double)lags);
}

lissom_status lsm_rolling_fit(const lsm_job *job, const lsm_list *points, lsm_rolling *rolling)
{
    lissom_status status = LISSOM_OK;
    lsm_pool pool = {0};
    const double count = (double)points->count;
    double sum = 0, squares = 0;

    *rolling = (lsm_rolling){0, INFINITY};
    if (steps_zigzag(points)) {
        return LISSOM_OK;
    }
    const bends self = {points->count - 2, LSM_NEW(&pool, double, points->count),
                        LSM_NEW(&pool, double, WIDEST * points->count),
                        LSM_NEW(&pool, double, points->count)};
    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t i = 0; i < self.count; i++) {
        self.value[i] = mean_at(points, i) - 2 * mean_at(points, i + 1) + mean_at(points, i + 2);
    }
    for (size_t i = 0; i < points->count; i++) {
        sum += mean_at(points, i);
        squares += lsm_square(mean_at(points, i));
    }
    reading white = {1, 1, .score = INFINITY};
    tune_spline(&self, 4, &white);
    const reading best = best_rolling(&self);
    if (white.score - best.score > LSM_ROLLING_BELIEF && !leaves_pattern(&self, best)) {
        /* The first slope is paid for as a spline member's is: see docs/automatic.md. */
        const double variance = squares / count - lsm_square(sum / count);
        rolling->span = best.first + best.second - 1;
        rolling->deviance = best.score + log(30 * variance / lsm_square(count));
    }
out:
    lsm_pool_free(&pool);
    return status;
}
