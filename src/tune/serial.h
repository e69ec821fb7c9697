/* What AR(1) noise does to a smoother. */
#ifndef LISSOM_TUNE_SERIAL_H
#define LISSOM_TUNE_SERIAL_H

#include "tune/criterion.h"

/*
 * The mean of the noise's spectrum, over its variance, across the lowest `df` of `points`
 * frequencies: the factor by which the correlation multiplies the variance of a smooth fit.
 */
double lsm_serial_inflation(double rho, double points, double df);

/* Mallows' Cp for such noise. The scoring's `serial` must be set. */
extern const lsm_criterion lsm_serial_cp;

#endif
