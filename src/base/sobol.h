/* Evenly spread points, from GSL. */
#ifndef LISSOM_BASE_SOBOL_H
#define LISSOM_BASE_SOBOL_H

#include "base/job.h"

/*
 * The first `count` points of a digitally shifted Sobol sequence in the open unit cube, a
 * coordinate after another. Coordinates past GSL's 40 are multiples of the roots of primes.
 */
lissom_status lsm_sobol_points(const lsm_job *job, size_t count, size_t dimensions, double *points);

#endif
