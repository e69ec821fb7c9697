/* The inside of a fit on a kernel's factor, for the additive model that builds on it. */
#ifndef LISSOM_SMOOTHER_LSSVM_FACTORED_H
#define LISSOM_SMOOTHER_LSSVM_FACTORED_H

#include "kernel/basis.h"
#include "linalg/ridge.h"
#include "smoother/smoother.h"

/* The kernel is a sum of parts: one of all the inputs or, in an additive fit, one an input. */
typedef struct lsm_part {
    lsm_basis basis;
    size_t first; /* its place among the features */
} lsm_part;

typedef struct lsm_factored {
    lsm_fit fit;
    lsm_pool pool;
    size_t part_count;
    lsm_part *parts;
    const lsm_part *only; /* in a view of one centred term, its part; otherwise NULL */
    lsm_ridge ridge;
    double tolerance, missed;
    lsm_matrix rotation; /* Q', once it is needed */
    lsm_matrix rotated;  /* the span at every node, once it is needed and if it is not too large */
    double *coefficients;
    double *alpha,
        *features_alpha; /* the multipliers at the nodes, and their sum on each feature */
} lsm_factored;

#endif
