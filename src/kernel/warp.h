/*
 * Warps of one input. Near each of its centres a warp stretches x, which shortens a kernel there:
 *
 *     du / dx = 1 + sum of height / sqrt(1 + ((x - centre) / width)^2).
 *
 * The rate falls as 1 / distance, as the scale of detail does beside a corner, a root or a
 * logarithm.
 */
#ifndef LISSOM_KERNEL_WARP_H
#define LISSOM_KERNEL_WARP_H

#include <stddef.h>

enum { LSM_MAX_FOCI = 4 };

typedef struct lsm_focus {
    double centre, width, height;
} lsm_focus;

typedef struct lsm_warp {
    size_t count;
    lsm_focus stretch[LSM_MAX_FOCI];
} lsm_warp;

void lsm_warp_apply(const lsm_warp *self, size_t count, const double *x, double *u);

/* The largest rate between `from` and `to`, or a bound on it. */
double lsm_warp_rate(const lsm_warp *self, double from, double to);

/* The rate at each x. The two arrays may be the same. */
void lsm_warp_rates(const lsm_warp *self, size_t count, const double *x, double *rates);

#endif
