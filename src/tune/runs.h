/*
 * The running form of block cross-validation by squares, from sums over runs of neighbouring
 * points.
 *
 * With r a point's residual, m its block's mean residual and g the gain, the error is r + g m. The
 * fit gives the sum of r^2. The rest is a small correction, for which the fit is taken as straight
 * in each run, and g as constant. So a score costs nothing for each row.
 */
#ifndef LISSOM_TUNE_RUNS_H
#define LISSOM_TUNE_RUNS_H

#include "tune/blocks.h"

typedef struct lsm_runs {
    lsm_matrix x; /* the middle point of each */
    struct lsm_run *sums;
    double groups;
} lsm_runs;

/* There are none unless the blocks are many and short, and have one input. */
lissom_status lsm_runs_gather(const lsm_job *job, lsm_pool *pool, const lsm_blocks *blocks,
                              lsm_runs *self);

/* The sum of the squared errors; infinite where the running form is not sound. */
lissom_status lsm_runs_total(const lsm_job *job, const lsm_runs *self, lsm_fit *fit, double *total);

#endif
