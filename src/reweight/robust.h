/* Robust weights: Table 1 of the StatLSSVM paper, as functions of a residual r in robust scales. */
#ifndef LISSOM_REWEIGHT_ROBUST_H
#define LISSOM_REWEIGHT_ROBUST_H

#include "base/archive.h"

typedef struct lsm_weight_function {
    const char *name;
    double (*weight)(double size, double constant); /* of |r| */
    double least, most;                             /* its constant's range; 0 if it has none */
} lsm_weight_function;

extern const lsm_weight_function lsm_huber, lsm_hampel, lsm_logistic, lsm_myriad;

/* NULL if there is none of that name. */
const lsm_weight_function *lsm_weight_function_find(const char *name);

typedef struct lsm_robust {
    const lsm_weight_function *function; /* NULL for no reweighting */
    double constant, scale;
    double reject; /* if above 0, the |r| from which weights are 0; they taper from 2/3 of it */

    /* Over the rows, with psi(r) = r V(r): the means of V and psi', and that of psi^2 over psi'^2.
     */
    double mean_weight, mean_slope, variance;
    double slope_scatter; /* var(psi') / mean(psi')^2 */
} lsm_robust;

/* A row counts as set aside when it keeps less than this share of its weight. */
#define LSM_ASIDE 0.1

double lsm_robust_weight(const lsm_robust *self, double r);

/*
 * Fill in the means over the residuals r, each of which occurs so many `times`. If `tunes`, first
 * take the constant of least variance.
 */
void lsm_robust_calibrate(lsm_robust *self, size_t count, const double *r, const double *times,
                          bool tunes);

/* As much as weighs a row. It must have a function. */
void lsm_robust_archive(lsm_archive *archive, lsm_robust *self);

#endif
