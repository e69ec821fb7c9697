/*
 * Ridge regression with a free intercept, for features that each touch only their neighbours.
 *
 * The Gram matrix G and the prior precision P are banded, so A = G + P / gamma is solved in
 * O(size x width^2). A band is stored by columns from the diagonal down: entry (j + k, j) is at
 * [j * width + k]. Every array has `width` further columns or entries of 0, so that no loop needs
 * to stop short.
 */
#ifndef LISSOM_LINALG_BANDED_H
#define LISSOM_LINALG_BANDED_H

#include "base/pool.h"
#include "base/vector.h"

enum { LSM_WIDEST_BAND = 64 };

typedef struct lsm_banded {
    size_t size;
    size_t width; /* a multiple of 4 */
    double *gram;
    double *prior; /* NULL for the identity */
    double prior_log_det;
    double *sums, *target;         /* of w times each feature, and of w y times each */
    double weight, total, squares; /* of w, w y and w y^2 */

    /* After lsm_banded_factorise: all that REML needs. */
    double gamma;
    double *factor;              /* L of A = L D L', with 1 / D in place of its diagonal */
    double intercept, precision; /* and the intercept's precision */
    double penalised, log_det;

    /* After lsm_banded_solve. */
    double *coefficients;
    double *mean;    /* A^-1 sums */
    double *inverse; /* the band of A^-1 */
    double rss, df;
} lsm_banded;

/* Zeroed room for the sums and G, from the pool, which the caller checks. */
lsm_banded lsm_banded_new(lsm_pool *pool, size_t size, size_t width);

/* Room for a band, or for a vector if `width` is 1. */
double *lsm_banded_room(lsm_pool *pool, const lsm_banded *self, size_t width);

/* Give a system, or a copy that shares its sums, room to be factorised and solved in. */
void lsm_banded_equip(lsm_pool *pool, lsm_banded *self);

/* False if rounding makes the system indefinite. */
bool lsm_banded_factorise(lsm_banded *self, double gamma);

/* What a factorisation adds up: the pivots that log_det lacks, and products through A^-1. */
typedef struct lsm_banded_forward {
    double pivots, sums_sums, sums_target, target_target;
} lsm_banded_forward;

/* Its last step, which eliminates the intercept. */
bool lsm_banded_conclude(lsm_banded *self, lsm_banded_forward found);

/* The coefficients, the band of the inverse, and the degrees of freedom. */
void lsm_banded_solve(lsm_banded *self);

/* b = A^-1 b, for a vector that is 0 before `first`. */
void lsm_banded_divide(const lsm_banded *self, size_t first, double *b);

/* a' P a */
double lsm_banded_roughness(const lsm_banded *self, const double *a);

/* Of two functionals in each lane. The variances and the covariance are over sigma^2. */
typedef struct lsm_banded_moments {
    lsm_quad mean[2], variance[2], covariance;
} lsm_banded_moments;

/* Functionals with `count` features from `first` on. */
typedef struct lsm_functionals {
    size_t first, count;
    const lsm_quad *a, *b; /* `b` may be NULL */
    double constant;       /* times the intercept in `a`: 1 for a value and 0 for a slope */
} lsm_functionals;

/* The mean of `a` and, if `whole`, all the other moments; else they are 0. */
void lsm_banded_posterior(const lsm_banded *self, const lsm_functionals *of, bool whole,
                          lsm_banded_moments *found);

#endif
