/* The integrands of the tube's constants at one point, from differences of T around it. */
#ifndef LISSOM_BAND_CURVATURE_H
#define LISSOM_BAND_CURVATURE_H

#include "linalg/matrix.h"

typedef struct lsm_constants {
    double kappa0, zeta0, kappa2, zeta1, m0;
} lsm_constants;

/* A part of the box: its inside, a face, or the meeting of two faces. */
typedef struct lsm_part {
    size_t fixed;    /* how many inputs are held at an end: 0, 1 or 2 */
    size_t input[2]; /* which */
    bool upper[2];   /* and at which end */
} lsm_part;

/* The points around x are x, each x + step and, if `curved`, each x - step and x + two steps. */
typedef struct lsm_stencil {
    size_t inputs;
    const double *step;
    bool curved;
} lsm_stencil;

size_t lsm_stencil_size(const lsm_stencil *self);

/* Move rows that all hold x to the stencil's points. */
void lsm_stencil_spread(const lsm_stencil *self, lsm_matrix points);

/* Room for lsm_curvature_add, for directions of length `size`. */
typedef struct lsm_curvature {
    lsm_matrix tangents, factor, inverse;
    lsm_matrix second, raised;          /* T_ij, in column i + j d; and with an index raised */
    lsm_matrix christoffel, tangential; /* T_m . T_ij, and the same in an orthonormal frame */
} lsm_curvature;

lsm_curvature lsm_curvature_new(lsm_pool *pool, const lsm_stencil *stencil, size_t size);

/*
 * Add `weight` times the part's integrands, given T at the stencil's points. Unless the stencil is
 * curved, kappa2 and zeta1 gain nothing. False, with nothing added, where T is NaN.
 */
bool lsm_curvature_add(const lsm_job *job, const lsm_curvature *self, const lsm_stencil *stencil,
                       const lsm_part *part, lsm_matrix unit, double weight, lsm_constants *sums);

#endif
