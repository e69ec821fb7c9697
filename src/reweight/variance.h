/*
 * The variance function: the log of the noise's variance is a sum of one smooth term an input.
 *
 * Each input is cut into groups of equal size. A term is a gamma-type smooth, on the scale of
 * ranks, of the groups' squared residuals, or of their absolute ones if the noise has a long tail.
 * It is straight between the groups' centres.
 */
#ifndef LISSOM_REWEIGHT_VARIANCE_H
#define LISSOM_REWEIGHT_VARIANCE_H

#include "sample/question.h"

enum { LSM_MAX_GROUPS = 128, LSM_MAX_VARIANCE_TERMS = 6 };

typedef struct lsm_variance_term {
    size_t input, count;
    double centre[LSM_MAX_GROUPS], log_variance[LSM_MAX_GROUPS];
    double df;
    int power; /* of the residuals that it was fitted to; a saved model does not keep it */
} lsm_variance_term;

/* With no terms the variance is 1 everywhere. */
typedef struct lsm_variance {
    size_t count;
    lsm_variance_term terms[LSM_MAX_VARIANCE_TERMS];

    /*
     * Weights that were fitted to the same rows fall where the errors are large, which pulls a fit
     * away from the long tail of skewed noise. Adding this many deviations to each response makes
     * up for it.
     */
    double lean;
} lsm_variance;

/* The variance at the rows of x, over that at the reference level, to the given power. */
void lsm_variance_at(const lsm_variance *self, lsm_matrix x, double power, double *values);

/* Its degrees of freedom, less the 1 of a constant. */
double lsm_variance_df(const lsm_variance *self);

/* Its mean over the rows. */
double lsm_variance_mean(const lsm_variance *self);

/* An adjustment of a sample, whose context is a variance function: it divides the weights, and adds
 * the lean. */
lissom_status lsm_weigh_by_variance(const lsm_job *job, const void *variance,
                                    const lsm_rows_block *block);
const void *lsm_variance_archive(lsm_archive *archive, const lsm_setup *setup, const void *given);

/* Sums over a group of residuals r, each standardised by the whole function as it stands. */
typedef struct lsm_group {
    double count, x, absolute, square, fourth;
} lsm_group;

typedef struct lsm_groups {
    size_t count;
    double edge[LSM_MAX_GROUPS]; /* the lowest x of each but the first */
    lsm_group group[LSM_MAX_GROUPS];
} lsm_groups;

/* Edges at quantiles of `x`, which is sorted in place. Equal values share a group. */
void lsm_groups_cut(size_t count, double *x, lsm_groups *self);

/* Twice the log likelihood ratio for the claim that |r| changes along the groups. Where the
 * noise may be serial, groups that scatter more than they should count for less. */
lissom_status lsm_groups_evidence(const lsm_job *job, const lsm_groups *groups, bool may_be_serial,
                                  double *evidence);

/*
 * Add the input's term, or fit it anew, from groups taken under the function as it stands. No
 * group's variance is taken below `floor` times the mean. Unless `squares_only`, noise with a long
 * tail is measured by its absolute residuals.
 */
lissom_status lsm_variance_refit(const lsm_job *job, lsm_variance *self, size_t input,
                                 const lsm_groups *groups, double floor, bool squares_only);

#endif
