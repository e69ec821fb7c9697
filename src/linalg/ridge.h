/*
 * Ridge regression with a free intercept, from the centred Gram matrix G of the features.
 *
 * For one penalty 1 / gamma it is solved by Cholesky. For every penalty at once it is reduced to
 * G = Q T Q', with T tridiagonal, at a quarter of the cost of its eigenvectors. Each penalty then
 * costs O(size).
 */
#ifndef LISSOM_LINALG_RIDGE_H
#define LISSOM_LINALG_RIDGE_H

#include "linalg/matrix.h"

/*
 * `gram` holds, in its lower triangle, the products of [features, 1, response]. Make the features'
 * block into G, and find their `mean`, their centred products with the response, and its `level`.
 * Gives the response's sum of squares about that.
 */
double lsm_ridge_centre(lsm_matrix gram, double *mean, double *target, double *level);

/* One penalty. The first four members are given. */
typedef struct lsm_ridge_fit {
    lsm_matrix factor;    /* G, which becomes the factor of G + 1 / gamma */
    double *coefficients; /* the centred products of features and response, at first */
    double gamma, squares;
    double penalised; /* the sum of squares with the penalty; infinite if there is no factor */
    double log_det;   /* of I + gamma G */
    double rss, df;
} lsm_ridge_fit;

/* As far as REML needs: `penalised` and `log_det`. */
lissom_status lsm_ridge_factor(const lsm_job *job, lsm_ridge_fit *self);

/* Then the rest, and the factor's `inverse`, whose upper triangle must be 0 already. */
lissom_status lsm_ridge_finish(const lsm_job *job, lsm_ridge_fit *self, lsm_matrix inverse);

/* Every penalty. */
typedef struct lsm_ridge {
    size_t size;
    lsm_matrix reflectors;
    double *scales, *diagonal, *beside;
    double *target;       /* Q' times the centred products of features and response */
    double *mean;         /* of each feature */
    double weight, level; /* the sum of the weights, and the mean response */
    double squares;       /* of the response about its mean */

    /* For the gamma solved last: T + 1 / gamma = L D L', and Q' times the coefficients. */
    double gamma, *inverse_pivots, *multipliers, *solution;
    double penalised; /* the sum of squares with the penalty */
    double rss, df;
    double log_det; /* of I + gamma G */
} lsm_ridge;

/* `gram` is as for lsm_ridge_centre. The ridge keeps and overwrites it, and lives in `pool`. */
lissom_status lsm_ridge_reduce(const lsm_job *job, lsm_pool *pool, lsm_matrix gram,
                               lsm_ridge *self);

/* False if gamma is so large that rounding makes the system indefinite. */
bool lsm_ridge_solve(lsm_ridge *self, double gamma);

/* Q', whole. */
lissom_status lsm_ridge_rotation(const lsm_job *job, const lsm_ridge *self, lsm_matrix rotation);

/* b = (T + 1 / gamma)^-1 b, for each column. */
void lsm_ridge_divide(const lsm_ridge *self, lsm_matrix b);

/* The two diagonals of an upper triangle U with U' U = T, as columns; and b = U b. */
void lsm_ridge_root(const lsm_ridge *self, lsm_matrix root);
void lsm_ridge_apply_root(lsm_matrix root, double *b);

/* For each row v of `rotated`, v (T + 1 / gamma)^-1 v'. `room` holds one number a row. */
void lsm_ridge_forms(const lsm_ridge *self, lsm_matrix rotated, double *room, double *forms);

/* The eigenvalues of the smoother matrix, but for the intercept's 1. `room` holds `size`. */
void lsm_ridge_shrinkage(const lsm_ridge *self, double *room, double *shrinkage);

#endif
