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

/* For each of `draws`: `size` standard normals, and one chi-squared on `freedom` degrees. */
lissom_status lsm_student_draws(const lsm_job *job, uint64_t seed, size_t draws, size_t size,
                                double freedom, double *normals, double *chi_squared);

#endif
