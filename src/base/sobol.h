/* Evenly spread points and seeded normal draws, from GSL. */
#ifndef LISSOM_BASE_SOBOL_H
#define LISSOM_BASE_SOBOL_H

#include "base/job.h"

#include <stdint.h>

/*
 * The first `count` points of a digitally shifted Sobol sequence in the open unit cube, a
 * coordinate after another. Coordinates past GSL's 40 are multiples of the roots of primes.
 */
lissom_status lsm_sobol_points(const lsm_job *job, size_t count, size_t dimensions, double *points);

/*
 * For each of many `draws`, `size` standard normals. Each coordinate is scaled to a mean square of
 * 1, which steadies what is averaged over them. One more coordinate leaves the others as they were.
 */
lissom_status lsm_normal_draws(const lsm_job *job, uint64_t seed, size_t draws, size_t size,
                               double *normals);

lissom_status lsm_chi_squared_draws(const lsm_job *job, uint64_t seed, size_t draws, double freedom,
                                    double *chi_squared);

#endif
