/* A band around a process, at any points. */
#ifndef LISSOM_BAND_BAND_H
#define LISSOM_BAND_BAND_H

#include "band/tube.h"

typedef enum lsm_interval {
    LSM_SIMULTANEOUS,
    LSM_POINTWISE,
    LSM_PREDICTION,
    LSM_NO_INTERVAL
} lsm_interval;

/* In the order of lsm_interval. */
extern const char *const lsm_interval_names[];

/* The name must be one of those. */
lsm_interval lsm_interval_find(const char *name);

typedef struct lsm_band {
    const lsm_process *process;
    lsm_interval interval;
    double level;
    int slope;
    uint64_t seed;
    lsm_tube tube; /* for other intervals than the simultaneous, only nu and critical */
} lsm_band;

/* Find the critical value. */
lissom_status lsm_band_calibrate(const lsm_job *job, lsm_band *self);

/* The band's centre and standard error at the rows of `points`, in parallel. */
lissom_status lsm_band_evaluate(const lsm_job *job, const lsm_band *self, lsm_matrix points,
                                double *centre, double *se);

#endif
