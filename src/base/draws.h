/* Seeded draws from the normal and chi-squared distributions, from GSL. */
#ifndef LISSOM_BASE_DRAWS_H
#define LISSOM_BASE_DRAWS_H

#include "base/job.h"

#include <stdint.h>

/*
 * For each of many `draws`, `size` standard normals. Each coordinate is scaled to a mean square of
 * 1, which steadies what is averaged over them. One more coordinate leaves the others as they were.
 */
lissom_status lsm_normal_draws(const lsm_job *job, uint64_t seed, size_t draws, size_t size,
                               double *normals);

lissom_status lsm_chi_squared_draws(const lsm_job *job, uint64_t seed, size_t draws, double freedom,
                                    double *chi_squared);

#endif
