/*
 * The inside of a fit by Cholesky, on a drawn basis of fixed size or on one that covers the kernel.
 *
 * With L the factor of the landmarks' kernel matrix, their features are phi(x) = L^-1 k(x). G is
 * their Gram matrix about their mean, B = G + I / gamma, and w are the ridge's coefficients.
 */
#ifndef LISSOM_SMOOTHER_LSSVM_CHOLESKY_H
#define LISSOM_SMOOTHER_LSSVM_CHOLESKY_H

#include "kernel/cover.h"
#include "smoother/smoother.h"

typedef struct lsm_cholesky_fit {
    lsm_fit fit;
    lsm_fit_methods methods; /* each kind of basis adds its own */
    lsm_pool pool;
    lsm_basis basis;
    lsm_matrix gram;       /* G, in the lower triangle */
    double *mean, *target; /* the features' mean, and their centred products with the response */
    double level, squares; /* the response's mean, and its sum of squares about that */
    bool drawn;
    double missed; /* if so, the weighted sum over the rows of the prior variance that it misses */

    /* For the gamma solved last. */
    lsm_matrix factor;    /* of B */
    lsm_matrix root;      /* the inverse of that factor */
    double *coefficients; /* w */
    double *alpha;        /* with landmarks, L'^-1 w: the fit is intercept + alpha . k(x) */
    double intercept;
} lsm_cholesky_fit;

/* The steps of opening one. The basis comes between the first two; the second reads the summary. */
lissom_status lsm_cholesky_fit_create(const lsm_job *job, const lsm_summary *summary,
                                      const lsm_setting *setting, lsm_cholesky_fit **self);
lissom_status lsm_cholesky_fit_gather(const lsm_job *job, lsm_cholesky_fit *self);
lissom_status lsm_cholesky_fit_solve(const lsm_job *job, lsm_cholesky_fit *self);

/* The method `reml_derivatives`, for a drawn basis. */
lissom_status lsm_fixed_derivatives(const lsm_job *job, const lsm_fit *fit, lsm_derivatives *out);

#endif
