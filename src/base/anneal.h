/* Coupled simulated annealing: a global search of a box by chains that share one temperature. */
#ifndef LISSOM_BASE_ANNEAL_H
#define LISSOM_BASE_ANNEAL_H

#include "base/minimise.h"

#include <stdint.h>

/*
 * `at` becomes the best point seen. The chains run in parallel, so the surface's value must be safe
 * to ask from several threads; it needs no gradient and may be infinite in places.
 */
lissom_status lsm_minimise_annealing(const lsm_job *job, const lsm_surface *surface, size_t rounds,
                                     uint64_t seed, double *at);

#endif
