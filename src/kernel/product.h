/*
 * A factor of the Gaussian kernel in two or three inputs, as products of one factor an input.
 *
 * Along each input the features are the kernel's eigenfunctions on the whole range. A product is
 * kept if its share of the prior variance, the product of their eigenvalues, is above a tolerance.
 * No step costs more as the rows grow: the features' sums follow from a tally's moments.
 */
#ifndef LISSOM_KERNEL_PRODUCT_H
#define LISSOM_KERNEL_PRODUCT_H

#include "kernel/kernel.h"
#include "sample/tally.h"

enum { LSM_MOST_PRODUCT_NODES = 384 };

/* Feature a at x is K(x, nodes) . map[, a]. An absent input has the one feature 1, and no nodes. */
typedef struct lsm_product_axis {
    const double *bandwidth; /* borrowed */
    size_t size;
    lsm_matrix nodes; /* of Chebyshev, as many as interpolate the features over the range */
    lsm_matrix map;
    double *share; /* falling */
} lsm_product_axis;

typedef struct lsm_product_term {
    size_t along[LSM_CELL_INPUTS];
    double share;
} lsm_product_term;

typedef struct lsm_product {
    size_t inputs, rank;
    double tolerance;
    lsm_product_axis axes[LSM_CELL_INPUTS];
    lsm_product_term *terms; /* by falling share */
} lsm_product;

/* Find the axes and the rank, in `pool`. `*made` is NULL if an input needs over `most_nodes`. */
lissom_status lsm_product_plan(const lsm_job *job, lsm_pool *pool, size_t inputs,
                               const double *bandwidth, double tolerance, size_t most_nodes,
                               lsm_product **made);

/* Then list the terms, with the tolerance raised until they are at most `max_rank`. */
lissom_status lsm_product_list(const lsm_job *job, lsm_pool *pool, size_t max_rank,
                               lsm_product *self);

/* The features, or their slopes: a row a point or, transposed, a column a point. */
void lsm_product_features(const lsm_product *self, lsm_matrix points, int slope, lsm_side side,
                          lsm_matrix features);

/* One input's own features, or their slopes, at the column x: a row a point. */
void lsm_product_along(const lsm_product_axis *axis, lsm_matrix x, bool slope, lsm_matrix features);

/* The matrix E with which the kernel changes by phi' E phi as the input's log bandwidth grows. */
lissom_status lsm_product_change(const lsm_job *job, const lsm_product *self, size_t input,
                                 lsm_matrix change);

/*
 * Whether lsm_product_gram serves a tally's cells or, if it has none, its points, at less cost than
 * the features at their nodes would.
 */
bool lsm_product_sums_pay(const lsm_product *self, const lsm_tally *tally);

/* The lower triangle of `gram` gains the weighted products of [features, 1, response]. */
lissom_status lsm_product_gram(const lsm_job *job, const lsm_product *self, const lsm_tally *tally,
                               lsm_matrix gram);

#endif
