/* The distribution of the standardised noise, for prediction intervals. */
#ifndef LISSOM_NOISE_SHAPE_H
#define LISSOM_NOISE_SHAPE_H

#include <stddef.h>

/* Each octave of 1 + |r|, on each side of 0, has 64 bins. */
enum { LSM_OCTAVES = 12, LSM_HALF_BINS = 64 * LSM_OCTAVES };

typedef struct lsm_histogram {
    double count[2 * LSM_HALF_BINS];
} lsm_histogram;

void lsm_histogram_add(lsm_histogram *self, size_t count, const double *r);

/* The number of residuals within `reach` of 0, and the mean of a power of those. */
double lsm_histogram_count(const lsm_histogram *self, double reach);
double lsm_histogram_moment(const lsm_histogram *self, int power, double reach);
double lsm_histogram_total(const lsm_histogram *self);

/* The mean of r, with each residual weighted by |r|^power. */
double lsm_histogram_tilt(const lsm_histogram *self, int power);

/* The value below which `share` of the residuals lie. */
double lsm_histogram_quantile(const lsm_histogram *self, double share);

/* Quantiles at the normal scores -4, -3.75, .. 4. */
enum { LSM_SHAPE_POINTS = 33 };

typedef struct lsm_shape {
    double quantile[LSM_SHAPE_POINTS];
} lsm_shape;

/* The normal shape, moved towards the histogram as far as that differs by more than chance. */
lsm_shape lsm_shape_from(const lsm_histogram *residuals);

/* The quantile at normal score z. */
double lsm_shape_at(const lsm_shape *self, double z);

#endif
