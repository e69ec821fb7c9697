/* Local minimisers for costly functions: few evaluations, inside bounds. */
#ifndef LISSOM_BASE_MINIMISE_H
#define LISSOM_BASE_MINIMISE_H

#include "base/job.h"

typedef struct lsm_trial {
    double at, value;
} lsm_trial;

typedef lissom_status (*lsm_line_function)(const lsm_job *job, void *context, double at,
                                           double *value);

/*
 * Improve the middle of three trials, which is the lowest, by parabolas and golden sections.
 * It stops when a parabola promises less than `gain`.
 */
lissom_status lsm_minimise_bracket(const lsm_job *job, lsm_line_function function, void *context,
                                   const lsm_trial bracket[3], double gain, lsm_trial *best);

typedef struct lsm_surface {
    size_t size;
    const double *lower, *upper;
    void *context;
    lissom_status (*value)(const lsm_job *job, void *context, const double *at, double *value);
    /* Only ever asked at the point whose value was asked last. */
    lissom_status (*gradient)(const lsm_job *job, void *context, const double *at, double value,
                              double *gradient);
} lsm_surface;

/*
 * Projected BFGS from `at`, which becomes the best point. Steps are at most 1 in each coordinate,
 * as suits logarithms. It stops when two steps in a row win less than `gain`.
 */
lissom_status lsm_minimise_surface(const lsm_job *job, const lsm_surface *surface, double gain,
                                   double *at, double *value);

#endif
