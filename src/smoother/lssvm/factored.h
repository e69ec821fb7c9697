/* The inside of a fit on a kernel's factor, for the additive model that builds on it. */
#ifndef LISSOM_SMOOTHER_LSSVM_FACTORED_H
#define LISSOM_SMOOTHER_LSSVM_FACTORED_H

#include "kernel/cover.h"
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
    lsm_matrix root;     /* of the ridge's T */
    lsm_matrix rotation; /* Q', once it is needed */
    lsm_matrix rotated;  /* the span at every node, once it is needed and if it is not too large */
    double *coefficients;
    double *alpha,
        *features_alpha; /* the multipliers at the nodes, and their sum on each feature */
} lsm_factored;

/* The columns that a part reads. */
static inline lsm_matrix lsm_part_inputs(const lsm_factored *self, const lsm_part *part,
                                         lsm_matrix points)
{
    return self->part_count > 1 ? lsm_columns(points, (size_t)(part - self->parts), 1) : points;
}

/* The features, as lsm_functions whose context is the fit. */
lissom_status lsm_factored_at_nodes(const lsm_job *job, const void *context, size_t first,
                                    lsm_matrix values);

/* Find the multipliers, if the fit is to have them. It needs the coefficients. */
lissom_status lsm_factored_prepare_reach(const lsm_job *job, lsm_factored *self);

/* Then, alpha . (K - phi phi') for one part at a point. `room` has a row a node. */
double lsm_factored_reach(const lsm_job *job, const lsm_factored *self, const lsm_part *part,
                          lsm_matrix point, int slope, const double *features, lsm_matrix room);

#endif
