/*
 * The inside of a fit by Cholesky, on a drawn basis of fixed size or on one that covers the kernel.
 *
 * With L the factor of the landmarks' kernel matrix, their features are phi(x) = L^-1 k(x). G is
 * their Gram matrix about their mean, B = G + I / gamma, and w are the ridge's coefficients.
 */
#ifndef LISSOM_SMOOTHER_LSSVM_FIXED_H
#define LISSOM_SMOOTHER_LSSVM_FIXED_H

#include "kernel/cover.h"
#include "smoother/smoother.h"

typedef struct lsm_fixed {
    lsm_fit fit;
    lsm_pool pool;
    lsm_basis basis;
    lsm_matrix gram;       /* G, in the lower triangle */
    double *mean, *target; /* the features' mean, and their centred products with the response */
    double level, squares; /* the response's mean, and its sum of squares about that */
    double
        missed; /* the weighted sum over the rows of the prior variance that a drawn basis misses */
    bool drawn;

    /* For the gamma solved last. */
    lsm_matrix factor;    /* of B */
    lsm_matrix root;      /* the inverse of that factor */
    double *coefficients; /* w */
    double *alpha;        /* with landmarks, L'^-1 w: the fit is intercept + alpha . k(x) */
    double intercept;
} lsm_fixed;

/* The basis and the sums over the rows, as docs/model-format.md lays them out. */
bool lsm_fixed_write_sums(const lsm_fit *fit, lsm_list *sums);
lissom_status lsm_fixed_read_sums(const lsm_job *job, const lsm_list *sums, lsm_fixed *self);

lissom_status lsm_fixed_derivatives(const lsm_job *job, const lsm_fit *fit, lsm_derivatives *out);

lissom_status lsm_covered_derivatives(const lsm_job *job, const lsm_fit *fit, lsm_derivatives *out);

#endif
