/* One input's rows as a short ordered list of lumps, and small polynomial fits to them. */
#ifndef LISSOM_TUNE_LUMPS_H
#define LISSOM_TUNE_LUMPS_H

#include "sample/store.h"

/* The rows at one x, or those of a narrow cell at their centre of mass. */
typedef struct lsm_lump {
    double x, rows, weight, mean, scatter;
} lsm_lump;

typedef struct lsm_lumps {
    lsm_lump *lump;
    size_t count;
    double rows;
} lsm_lumps;

static inline double lsm_lumps_range(const lsm_lumps *self)
{
    return self->lump[self->count - 1].x - self->lump[0].x;
}

/* The distinct x or, of very many, cells of `*width`, which is narrowed until none is crowded. */
lissom_status lsm_lumps_read(const lsm_job *job, lsm_pool *pool, lsm_store *store, double *width,
                             lsm_lumps *self);

/* The rows whose ranks lie between two counts. A lump that straddles one is shared. */
void lsm_lumps_slice(const lsm_lumps *self, double from, double to, lsm_lumps *slice);

/* Join lumps too close for a window of this bandwidth to tell apart. Only x, weight and mean. */
void lsm_lumps_merge(const lsm_lumps *self, double bandwidth, lsm_lumps *merged);

enum { LSM_MOST_TERMS = 5 };

/* Weighted least squares on the first powers of t. Starts as {.terms = their number}. */
typedef struct lsm_polynomial {
    size_t terms;
    double moments[2 * LSM_MOST_TERMS - 1], products[LSM_MOST_TERMS];
    double coefficients[LSM_MOST_TERMS];
} lsm_polynomial;

static inline void lsm_polynomial_add(lsm_polynomial *self, double t, double weight, double y)
{
    for (size_t k = 0; k + 1 < 2 * self->terms; k++) {
        self->moments[k] += weight;
        if (k < self->terms) {
            self->products[k] += weight * y;
        }
        weight *= t;
    }
}

/*
 * Gives how many terms it fitted: it stops at a power of which the lower ones leave less than the
 * share `least` unexplained.
 */
size_t lsm_polynomial_solve(lsm_polynomial *self, double least);

/*
 * Fit afresh about x, in a Gaussian window, with t in bandwidths. `squared`, unless NULL, gains the
 * moments of the squared window. Gives how many terms it fitted.
 */
size_t lsm_lumps_fit(const lsm_lumps *self, double x, double bandwidth, lsm_polynomial *fit,
                     lsm_polynomial *squared);

#endif
