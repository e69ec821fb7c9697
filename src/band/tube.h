/*
 * The volume-of-tube formula (Sun and Loader 1994): the chance that a Gaussian process, over its
 * own standard error, passes c anywhere in the data's bounding box.
 */
#ifndef LISSOM_BAND_TUBE_H
#define LISSOM_BAND_TUBE_H

#include "band/process.h"

#include <stdint.h>

typedef struct lsm_tube {
    /*
     * The one field that is read: 0, or 1 to 3 to have that many terms of the formula measured for
     * any number of inputs. Their root is taken only where it is above the usual critical value.
     */
    int terms;
    double kappa0;            /* the volume of the image of the box under T = factor / |factor| */
    double zeta0;             /* that of its boundary */
    double kappa2, zeta1, m0; /* the third term, for two inputs or more; NaN if not measured */
    double nu;
    bool simulated; /* the critical value comes from simulation */
    double critical;
} lsm_tube;

/* Where the process is NaN, it is left out of the region. The seed serves any simulation. */
lissom_status lsm_tube_measure(const lsm_job *job, const lsm_process *process, int slope,
                               double level, uint64_t seed, lsm_tube *tube);

#endif
