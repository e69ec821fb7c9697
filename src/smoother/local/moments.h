/*
 * The moments of one window, and the local least-squares problem that they define.
 *
 * With t the offset from the window's centre and p(t) the monomials up to the degree, the matrix is
 * M = sum w K p p'. The fit is a . sum w y K p, where M a = (1, 0, ...). Moments add, so the fit
 * without some rows is the solve of the moments less theirs.
 */
#ifndef LISSOM_SMOOTHER_LOCAL_MOMENTS_H
#define LISSOM_SMOOTHER_LOCAL_MOMENTS_H

#include "base/pool.h"

/* Monomials by rising degree: 1, then each input, and so on. Each is its parent times an input. */
typedef struct lsm_monomials {
    size_t inputs, degree;
    size_t terms, products; /* how many there are up to the degree, and up to twice the degree */
    size_t count;           /* with those of the spare degrees */
    size_t *parent, *input, *order;
    size_t *times;   /* [k * inputs + j]: monomial k times input j */
    size_t *product; /* [a * terms + b]: term a times term b */
} lsm_monomials;

/* The number of monomials up to a degree; it saturates at 1e9. */
size_t lsm_monomials_up_to(size_t inputs, size_t degree);

/* List them up to twice `degree`, and `spare` degrees more. */
lissom_status lsm_monomials_list(const lsm_job *job, lsm_pool *pool, size_t inputs, size_t degree,
                                 size_t spare, lsm_monomials *self);

typedef struct lsm_moments {
    double *design;       /* sum w K t^k, for each product */
    double *response;     /* sum w y K t^k, for each term */
    double noise, radius; /* a moment of order k may be off by noise * radius^k */
} lsm_moments;

/* M = L D L', without the terms that the window's points cannot tell from earlier ones. */
typedef struct lsm_local_system {
    double *factor;  /* L, a row after another */
    double *inverse; /* of D; 0 for a term left out */
    double *weights; /* a */
    bool deficient;  /* a term was left out */
    bool estimable;  /* the value at the centre is the same whatever such terms are given */
    double error;    /* the moments' noise against the pivots: about the fit's relative error */
} lsm_local_system;

/* Room only; check the pool. */
lsm_moments lsm_moments_new(lsm_pool *pool, const lsm_monomials *basis);
lsm_local_system lsm_local_system_new(lsm_pool *pool, const lsm_monomials *basis);

/* Factor M and find a. Cost: terms^3 / 6. */
void lsm_local_solve(const lsm_monomials *basis, const lsm_moments *moments,
                     lsm_local_system *self);

/* b = M^-1 b */
void lsm_local_divide(const lsm_monomials *basis, const lsm_local_system *self, double *b);

/* Row k of the matrix of the moments `design`, times a. */
static inline double lsm_moments_row(const lsm_monomials *basis, const double *design, size_t k,
                                     const double *a)
{
    double sum = 0;
    for (size_t b = 0; b < basis->terms; b++) {
        sum += design[basis->product[k * basis->terms + b]] * a[b];
    }
    return sum;
}

#endif
