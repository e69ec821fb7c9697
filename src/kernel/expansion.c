#include "kernel/expansion.h"

#include "base/vector.h"

/*
 * At u bandwidths from the middle, the squares of Taylor's features are Poisson's chances for the
 * mean u^2. Gives more than `most` if so many leave too much out at the ends.
 */
static size_t taylor_rank(double mean, double tolerance, size_t most)
{
    double chance = exp(-mean);
    size_t rank = 0;
    /* Past the mean, the tail is below a geometric series. */
    while (rank <= most && chance >= tolerance * (1 - mean / (double)(rank + 1))) {
        chance *= mean / (double)++rank;
    }
    return rank;
}

bool lsm_expansion_plan(double low, double high, double bandwidth, double tolerance, size_t most,
                        lsm_expansion *self)
{
    /* The kernel falls to the tolerance in so many bandwidths, and its spectrum likewise. */
    const double reach = sqrt(-2 * log(tolerance)), period = high - low + reach * bandwidth;
    const double waves = round(reach * period / (2 * M_PI * bandwidth));
    const size_t fourier = (size_t)fmin(2 * waves, (double)most + 1);
    const size_t taylor = taylor_rank(lsm_square((high - low) / 2 / bandwidth), tolerance, fourier);

    *self = (lsm_expansion){.middle = (low + high) / 2,
                            .bandwidth = bandwidth,
                            .period = fourier < taylor ? period : 0,
                            .rank = lsm_min(fourier, taylor)};
    return self->rank <= most;
}

LSM_VECTORISED static void fill_taylor(const lsm_expansion *self, const double *x,
                                       lsm_matrix features)
{
    const double middle = self->middle, per_bandwidth = 1 / self->bandwidth;
#pragma omp simd
    for (size_t i = 0; i < features.rows; i++) {
        features.values[i] = exp(-lsm_square((x[i] - middle) * per_bandwidth) / 2);
    }
    for (size_t k = 1; k < features.columns; k++) {
        const double *last = lsm_column(features, k - 1), step = per_bandwidth / sqrt((double)k);
        double *next = lsm_column(features, k);
#pragma omp simd
        for (size_t i = 0; i < features.rows; i++) {
            next[i] = last[i] * (x[i] - middle) * step;
        }
    }
}

/* Each wave is the last one, turned by the first and scaled down to its share of the spectrum. */
LSM_VECTORISED static void fill_fourier(const lsm_expansion *self, const double *x,
                                        lsm_matrix features)
{
    const double frequency = 2 * M_PI / self->period;
    const double decay = lsm_square(frequency * self->bandwidth) / 4;
    const double first = sqrt(2 * sqrt(2 * M_PI) * self->bandwidth / self->period) * exp(-decay);
    double *cosine = lsm_column(features, 0), *sine = lsm_column(features, 1);

    for (size_t i = 0; i < features.rows; i++) {
        const double angle = frequency * (x[i] - self->middle);
        cosine[i] = first * cos(angle);
        sine[i] = first * sin(angle);
    }
    for (size_t k = 2; k < features.columns; k += 2) {
        const double *real = lsm_column(features, k - 2), *imaginary = lsm_column(features, k - 1);
        const double step = exp(-decay * (double)(k + 1)) / first;
        double *next_real = lsm_column(features, k), *next_imaginary = lsm_column(features, k + 1);
#pragma omp simd
        for (size_t i = 0; i < features.rows; i++) {
            next_real[i] = step * (real[i] * cosine[i] - imaginary[i] * sine[i]);
            next_imaginary[i] = step * (real[i] * sine[i] + imaginary[i] * cosine[i]);
        }
    }
}

void lsm_expansion_rows(const lsm_expansion *self, const double *x, lsm_matrix features)
{
    (self->period > 0 ? fill_fourier : fill_taylor)(self, x, features);
}
