/* The simplex search of Nelder and Mead, from GSL. */
#ifndef LISSOM_BASE_SIMPLEX_H
#define LISSOM_BASE_SIMPLEX_H

#include "base/minimise.h"

/*
 * Search from `at`, which becomes the best point, with first steps of `step`. The surface needs no
 * gradient and may be infinite in places. It stops when a run of steps wins less than `gain`,
 * and far sooner if it has not got below `to_beat`.
 */
lissom_status lsm_minimise_simplex(const lsm_job *job, const lsm_surface *surface, double step,
                                   double gain, double to_beat, double *at);

#endif
