/*
 * A low-rank factor of a kernel: features phi with K(x, x') = phi(x) . phi(x') to a tolerance.
 *
 * Pivoted Cholesky picks landmarks among the candidates, and phi(x) = L^-1 K(landmarks, x).
 * Cost: candidates x rank^2, in matrix products. Or else the features are those of a product.
 */
#ifndef LISSOM_KERNEL_BASIS_H
#define LISSOM_KERNEL_BASIS_H

#include "kernel/product.h"

typedef struct lsm_basis {
    lsm_pool pool;
    const lsm_kernel *kernel;
    const double *bandwidth; /* borrowed */
    size_t rank;
    const lsm_product *product; /* if not NULL, it stands for all that follows */
    lsm_matrix landmarks, factor;
    lsm_matrix at_candidates; /* the features, a row a candidate */
    double missed;            /* the largest share of a candidate's variance that is left out */
} lsm_basis;

/* Stop at `tolerance`, or at `max_rank`. Free it also after a failure. */
lissom_status lsm_basis_build(const lsm_job *job, const lsm_kernel *kernel, const double *bandwidth,
                              lsm_matrix candidates, double tolerance, size_t max_rank,
                              lsm_basis *self);
/*
 * For a kernel of high rank: draw landmarks in proportion to the variance that is still left out,
 * which serves the bulk of the candidates where the rule above would chase the remote ones. Stop
 * when the mean that is left out is below `tolerance` times the rank. It keeps no `at_candidates`,
 * and `missed` is that mean.
 */
lissom_status lsm_basis_draw(const lsm_job *job, const lsm_kernel *kernel, const double *bandwidth,
                             lsm_matrix candidates, double tolerance, size_t max_rank,
                             lsm_basis *self);

/* All the nodes or, of over `most`, one from each stretch, at offsets that fall into no pattern. */
lsm_matrix lsm_basis_candidates(lsm_pool *pool, lsm_matrix nodes, size_t most);

void lsm_basis_free(lsm_basis *self);

/* The features, or their slopes, with a column for each point. */
void lsm_basis_columns(const lsm_job *job, const lsm_basis *self, lsm_matrix points, int slope,
                       lsm_matrix features);

/* The features, with a row for each point. */
void lsm_basis_rows(const lsm_job *job, const lsm_basis *self, lsm_matrix points,
                    lsm_matrix features);

/* The matrix E with which the kernel changes by phi' E phi as the input's log bandwidth grows. */
lissom_status lsm_basis_change(const lsm_job *job, const lsm_basis *self, size_t input,
                               lsm_matrix change);

#endif
