/* A start for robust fits: a running median along one input, or the plain median for several. */
#ifndef LISSOM_REWEIGHT_GUIDE_H
#define LISSOM_REWEIGHT_GUIDE_H

#include "sample/sample.h"

typedef struct lsm_guide {
    size_t count; /* 1 for a constant */
    double *x, *y;

    /*
     * A robust scale below this has collapsed: onto the commonest value of a rounded response, or
     * onto half of the rows, which a fit has come to interpolate.
     */
    double least_scale;

    /*
     * Against a constant guide, no row counts as heavier than this. Otherwise the curve itself
     * would make every precise row an outlier.
     */
    double most_weight;
    double farthest; /* the largest residual, in local scales */
} lsm_guide;

/*
 * From a glimpse of the rows. The window is as short as the share of outliers allows.
 * The guide is left unfinished if `farthest` is below `wanted`.
 */
lissom_status lsm_guide_build(const lsm_job *job, lsm_pool *pool, const lsm_sample *sample,
                              double wanted, lsm_guide *self);

/* Straight between its points, and level beyond them. */
double lsm_guide_at(const lsm_guide *self, double x);

#endif
