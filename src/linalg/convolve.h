/* Convolution on a lattice of up to three axes, with a window that is even along each. */
#ifndef LISSOM_LINALG_CONVOLVE_H
#define LISSOM_LINALG_CONVOLVE_H

#include "base/job.h"

enum { LSM_LATTICE_AXES = 3 };

/* Arrays go by site, the first axis fastest, and hold `width` numbers a site: a multiple of 4. */
typedef struct lsm_convolution {
    size_t sites[LSM_LATTICE_AXES], width;
    size_t reach[LSM_LATTICE_AXES];
    const double *window; /* at each offset from 0 to the reach, the first axis fastest */
    const double *from;
    double *to;
} lsm_convolution;

/* About how many sites each one draws on. */
size_t lsm_convolution_taps(const lsm_convolution *self);

lissom_status lsm_convolve(const lsm_job *job, const lsm_convolution *self);

#endif
