/* A basis for the nodes of a summary: which kind, its features there, and their Gram matrix. */
#ifndef LISSOM_KERNEL_COVER_H
#define LISSOM_KERNEL_COVER_H

#include "kernel/basis.h"
#include "sample/summary.h"

typedef struct lsm_cover {
    const lsm_kernel *kernel;
    double tolerance; /* the share of the prior variance that may be left out at a node */
    size_t max_rank;
    double
        solving; /* the cost of using a basis, over the cube of its rank; a node's is the square */
} lsm_cover;

/* Pivots below this share of the kernel's peak are rounding. */
#define LSM_EXACT_TOLERANCE 1e-14

/* Landmarks or a product, whichever costs less. Free it also after a failure. */
lissom_status lsm_cover_build(const lsm_job *job, const lsm_cover *cover, const double *bandwidth,
                              lsm_matrix nodes, lsm_basis *basis);

/* The features at those nodes from `first` on. */
void lsm_cover_features(const lsm_job *job, const lsm_basis *basis, lsm_matrix nodes, size_t first,
                        lsm_matrix features);

/* Whether lsm_cover_gram sums any cells from moments, and so leaves the summary an outline. */
bool lsm_cover_is_by_moments(const lsm_basis *basis, const lsm_summary *summary);

/*
 * The lower triangle of `gram` gains the weighted products, over all the rows, of [features, 1,
 * response]. `features` gives those of the basis, or of the bases that it is the first of.
 */
lissom_status lsm_cover_gram(const lsm_job *job, const lsm_basis *basis, const lsm_summary *summary,
                             lsm_stage features, lsm_matrix gram);

#endif
