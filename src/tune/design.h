/*
 * An additive model while it is tuned: each term's features, and their products. A new bandwidth
 * changes only its own input's features, so REML with one term changed costs little.
 */
#ifndef LISSOM_TUNE_DESIGN_H
#define LISSOM_TUNE_DESIGN_H

#include "sample/summary.h"

#include <lissom/data.h>

/* The nodes at which an input varies. */
typedef struct lsm_design_input {
    size_t first;
    lsm_matrix x;
    double low, high;
    size_t places; /* how many of some hundreds of equal steps from low to high hold a node */
} lsm_design_input;

/*
 * The whitened and centred product of one term with another is that of its features with the
 * other's image, at its input's nodes. Where the nodes are the rows, the two are the same matrix.
 */
typedef struct lsm_design_term {
    lsm_pool pool;
    lsm_matrix features, image;
} lsm_design_term;

typedef struct lsm_design {
    const lsm_summary *summary;
    lsm_pool pool;
    lsm_design_input inputs[LISSOM_MAX_INPUTS];
    lsm_matrix metric;   /* on axes, what takes features to their image; otherwise it has no rows */
    lsm_matrix response; /* its image */
    double squares;      /* of the response about its mean */

    lsm_design_term terms[LISSOM_MAX_INPUTS];
    lsm_pool joint_pool;
    lsm_matrix images, gram; /* of all the terms and then the response; a lower triangle */
    size_t first[LISSOM_MAX_INPUTS + 1];
} lsm_design;

/* With every term flat. Free it also after a failure. */
lissom_status lsm_design_start(const lsm_job *job, const lsm_summary *summary, lsm_design *self);
void lsm_design_free(lsm_design *self);

/* A term, as finely as this gamma needs. An infinite bandwidth is flat. */
typedef struct lsm_design_move {
    size_t input;
    double bandwidth, gamma;
} lsm_design_move;

lissom_status lsm_design_change(const lsm_job *job, lsm_design *self, size_t count,
                                const lsm_design_move *moves);

lissom_status lsm_design_score(const lsm_job *job, const lsm_design *self, double gamma,
                               double *score);

/* The score that a move would give. One above `bar` may be somewhat too low, but stays above. */
lissom_status lsm_design_try(const lsm_job *job, const lsm_design *self, lsm_design_move move,
                             double bar, double *score);

#endif
