/*
 * Noise that has been through a rolling mean. It has next to nothing at some high frequencies, so
 * AR(1) fits it worse than a curve that follows every wiggle does. Its own likelihood tells them
 * apart: the white noise about a real curve has no such gaps.
 */
#ifndef LISSOM_NOISE_ROLLING_H
#define LISSOM_NOISE_ROLLING_H

#include "sample/tally.h"

/*
 * Twice the log likelihood ratio by which it must beat a curve in white noise. It is the best of
 * many, and in a few dozen rows a cycle can pass half of this.
 */
#define LSM_ROLLING_BELIEF 16.0

typedef struct lsm_rolling {
    size_t span;     /* the points that one mean draws on */
    double deviance; /* on the scale of REML's score; infinite if no rolling mean fits */
} lsm_rolling;

/*
 * A cubic spline plus the likeliest rolling mean of white noise. The points count as evenly spaced
 * and of weight 1. Cost: O(points), and a single pass for most white noise.
 */
lissom_status lsm_rolling_fit(const lsm_job *job, const lsm_list *points, lsm_rolling *rolling);

#endif
