#include "noise/shape.h"

#include "base/vector.h"

#include <stdint.h>
#include <string.h>

static const double SCORE_STEP = 0.25, LAST_SCORE = 4;

/* The bits of 1 + |r| hold its octave and its place there. */
void lsm_histogram_add(lsm_histogram *self, size_t count, const double *r)
{
    for (size_t i = 0; i < count; i++) {
        const double size = 1 + fabs(r[i]);
        uint64_t bits;
        memcpy(&bits, &size, sizeof bits);
        const uint64_t place = (bits >> 46) - ((uint64_t)1023 << 6);
        const size_t bin = place < LSM_HALF_BINS ? place : LSM_HALF_BINS - 1;
        self->count[r[i] < 0 ? LSM_HALF_BINS - 1 - bin : LSM_HALF_BINS + bin] += 1;
    }
}

static double lower_edge(size_t bin)
{
    const size_t place = bin < LSM_HALF_BINS ? LSM_HALF_BINS - bin : bin - LSM_HALF_BINS;
    const double size = ldexp(1 + (double)(place % 64) / 64, (int)(place / 64)) - 1;
    return bin < LSM_HALF_BINS ? -size : size;
}

double lsm_histogram_total(const lsm_histogram *self)
{
    double total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t bin = 0; bin < 2 * (size_t)LSM_HALF_BINS; bin++) {
        total += self->count[bin];
    }
    return total;
}

static double middle_of(size_t bin)
{
    return (lower_edge(bin) + lower_edge(bin + 1)) / 2;
}

static double power_sum(const lsm_histogram *self, int power, double reach)
{
    double sum = 0;
    for (size_t bin = 0; bin < 2 * (size_t)LSM_HALF_BINS; bin++) {
        if (self->count[bin] > 0) {
            const double middle = middle_of(bin);
            sum += fabs(middle) < reach ? self->count[bin] * __builtin_powi(middle, power) : 0;
        }
    }
    return sum;
}

double lsm_histogram_count(const lsm_histogram *self, double reach)
{
    return power_sum(self, 0, reach);
}

double lsm_histogram_moment(const lsm_histogram *self, int power, double reach)
{
    return power_sum(self, power, reach) / power_sum(self, 0, reach);
}

double lsm_histogram_tilt(const lsm_histogram *self, int power)
{
    double sum = 0, total = 1e-300;
    for (size_t bin = 0; bin < 2 * (size_t)LSM_HALF_BINS; bin++) {
        if (self->count[bin] > 0) {
            const double middle = middle_of(bin);
            const double weight = self->count[bin] * __builtin_powi(fabs(middle), power);
            sum += weight * middle;
            total += weight;
        }
    }
    return sum / total;
}

/* A place in the histogram, which only moves on. Starts as {0}. */
typedef struct cursor {
    size_t bin;
    double before; /* the rows in the bins below */
} cursor;

static double value_at_rank(const lsm_histogram *self, double rank, cursor *at)
{
    for (; at->bin < 2 * (size_t)LSM_HALF_BINS; at->before += self->count[at->bin++]) {
        const double left = rank - at->before, count = self->count[at->bin];
        if (count > 0 && left <= count) {
            return lower_edge(at->bin) +
                   left / count * (lower_edge(at->bin + 1) - lower_edge(at->bin));
        }
    }
    return 0;
}

double lsm_histogram_quantile(const lsm_histogram *self, double share)
{
    return value_at_rank(self, share * lsm_histogram_total(self), &(cursor){0});
}

static double score_of(size_t k)
{
    return (double)k * SCORE_STEP - LAST_SCORE;
}

lsm_shape lsm_shape_from(const lsm_histogram *residuals)
{
    const double rows = lsm_histogram_total(residuals);
    const size_t middle = LSM_SHAPE_POINTS / 2;
    double surprise = 0, seen = 0, gap[LSM_SHAPE_POINTS] = {0};
    size_t reach = 0;
    cursor at = {0};
    lsm_shape self;

    /* Past the third row from an end, the sample says nothing. */
    while (reach < middle && rows * erfc(score_of(middle + reach + 1) * M_SQRT1_2) / 2 >= 2.5) {
        reach++;
    }
    for (size_t k = middle - reach; k <= middle + reach; k++) {
        const double z = score_of(k), share = erfc(-z * M_SQRT1_2) / 2;
        gap[k] = value_at_rank(residuals, rows / 2 + (share - 0.5) * (rows + 1), &at) - z;
        surprise += lsm_square(gap[k]) * rows * exp(-z * z) / (2 * M_PI * share * (1 - share));
        seen += 1;
    }
    const double trust = surprise > seen ? 1 - seen / surprise : 0;
    for (size_t k = 0; k < LSM_SHAPE_POINTS; k++) {
        const size_t last = k < middle - reach   ? middle - reach
                            : k > middle + reach ? middle + reach
                                                 : k;
        const double growth = last == k || reach == 0 ? 1 : score_of(k) / score_of(last);
        self.quantile[k] = score_of(k) + trust * gap[last] * growth;
    }
    return self;
}

double lsm_shape_at(const lsm_shape *self, double z)
{
    const double place = (z + LAST_SCORE) / SCORE_STEP;
    const size_t k = (size_t)lsm_clamp(place, 0, LSM_SHAPE_POINTS - 2);
    return self->quantile[k] + (place - (double)k) * (self->quantile[k + 1] - self->quantile[k]);
}
