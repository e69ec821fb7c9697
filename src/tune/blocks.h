/* Blocks for leave-(2l+1)-out: the points in the order of the first input, and their lag. */
#ifndef LISSOM_TUNE_BLOCKS_H
#define LISSOM_TUNE_BLOCKS_H

#include "tune/criterion.h"

/* A group is the points that share a value of the first input. It must not move once made. */
typedef struct lsm_blocks {
    const lsm_summary *points; /* exact: the store's, or `own` */
    lsm_tally tally;
    lsm_summary own;
    size_t groups, lag;
    size_t *first;         /* the point at which each group starts, and one past the last */
    double *weight, *mean; /* of each point */
} lsm_blocks;

/* With a lag of 0. Free them, and the pool, also after a failure. */
lissom_status lsm_blocks_gather(const lsm_job *job, lsm_pool *pool, const lsm_store *store,
                                lsm_blocks *self);
void lsm_blocks_free(lsm_blocks *self);

/* The points of the groups within `reach` of one. */
static inline lsm_stretch lsm_blocks_around(const lsm_blocks *self, size_t group, size_t reach)
{
    return (lsm_stretch){self->first[group - lsm_min(group, reach)],
                         self->first[lsm_min(self->groups, group + reach + 1)]};
}

/* The most points that lie within `reach` groups of any one. */
size_t lsm_blocks_widest(const lsm_blocks *self, size_t reach);

/*
 * Each point's value under the fit without its block; NaN where there is none. The exact form costs
 * the cube of a block for each group, and a row of the smoother for each point; the running form
 * costs a few operations a point.
 */
lissom_status lsm_blocks_predict(const lsm_job *job, const lsm_blocks *self,
                                 const lsm_scoring *scoring, lsm_fit *fit, double *values);
lissom_status lsm_blocks_predict_running(const lsm_job *job, const lsm_blocks *self, lsm_fit *fit,
                                         double *values);

/* The most degrees of freedom in a block for which the running form is sound. */
#define LSM_MOST_FREEDOM 1.5

/* Replace each block's degrees of freedom by how far its mean residual moves the fit. */
void lsm_blocks_gains(size_t count, double *freedom);

/* The lag beyond which the noise shows no correlation. */
lissom_status lsm_blocks_find_lag(const lsm_job *job, const lsm_blocks *self,
                                  const lsm_scoring *scoring, size_t *lag);

#endif
