/*
 * Features of the Gaussian kernel of one input in closed form: Taylor's series for a wide kernel,
 * Fourier's for a narrow one. Their products give the kernel, less some constant, to a tolerance.
 * They are a few more than a basis of landmarks has on even data, but cost only points x rank.
 */
#ifndef LISSOM_KERNEL_EXPANSION_H
#define LISSOM_KERNEL_EXPANSION_H

#include "linalg/matrix.h"

typedef struct lsm_expansion {
    double middle, bandwidth;
    double period; /* of Fourier's series; 0 for Taylor's */
    size_t rank;
} lsm_expansion;

/* The shorter series for points from `low` to `high`. False if both have over `most` features. */
bool lsm_expansion_plan(double low, double high, double bandwidth, double tolerance, size_t most,
                        lsm_expansion *self);

/* The features, with a row for each of the points x. */
void lsm_expansion_rows(const lsm_expansion *self, const double *x, lsm_matrix features);

#endif
