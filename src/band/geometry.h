/* The tube's constants for several inputs, as integrals over the box, its faces and their edges. */
#ifndef LISSOM_BAND_GEOMETRY_H
#define LISSOM_BAND_GEOMETRY_H

#include "band/curvature.h"
#include "band/process.h"

typedef struct lsm_geometry {
    const lsm_process *process;
    int slope;
    bool third; /* whether the third term is measured; if not, its constants are NaN */
    double step[LISSOM_MAX_INPUTS];
    /* By the number of inputs fixed: the last rule's points in a part, and what they gave. */
    size_t done[3];
    lsm_constants found[3];
    bool holed; /* the process was NaN somewhere */
} lsm_geometry;

/* Choose the steps of the differences, given the first three fields. */
lissom_status lsm_geometry_start(const lsm_job *job, lsm_geometry *self);

/* At how many points the rule of this fineness, from 0, evaluates the process. */
double lsm_geometry_cost(const lsm_geometry *self, unsigned fineness);

/* By Gauss-Legendre panels for two inputs, and on Sobol points for more. Rules come in order. */
lissom_status lsm_geometry_measure(const lsm_job *job, lsm_geometry *self, unsigned fineness,
                                   lsm_constants *constants);

#endif
