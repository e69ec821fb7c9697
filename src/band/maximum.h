/* Critical values by simulation of the largest |t| of a process over a set of points. */
#ifndef LISSOM_BAND_MAXIMUM_H
#define LISSOM_BAND_MAXIMUM_H

#include "band/process.h"

#include <stdint.h>

typedef struct lsm_maximum {
    const lsm_process *process;
    int slope;
    double level, nu;
    uint64_t seed;
} lsm_maximum;

/*
 * Over the rows of `points`, less those at which the process is NaN. Never below the pointwise t.
 * Cost: for each point, a factor and some hundreds of products of factors.
 */
lissom_status lsm_maximum_at(const lsm_job *job, const lsm_maximum *self, lsm_matrix points,
                             double *critical);

/* Over the summary's nodes and Sobol points of the box: more of each as the process has detail. */
lissom_status lsm_maximum_in_box(const lsm_job *job, const lsm_maximum *self, double *critical);

#endif
