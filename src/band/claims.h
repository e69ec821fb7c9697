/* What the simultaneous bands of a curve and its slope let one say, for one input. */
#ifndef LISSOM_BAND_CLAIMS_H
#define LISSOM_BAND_CLAIMS_H

#include "band/process.h"

enum { LSM_MAX_TRENDS = 256 };

/* The level of every claim: on a flat truth each is made in at most 1 sample of 20. */
#define LSM_CLAIM_LEVEL 0.95

typedef struct lsm_trend {
    double from, to;
    double sign; /* 1 for rising, -1 for falling */
} lsm_trend;

typedef struct lsm_claims {
    bool made;
    bool not_flat, not_straight; /* no constant, and no line, fits in the curve's band */
    size_t count;                /* of the first trends from the left */
    lsm_trend trends[LSM_MAX_TRENDS];
} lsm_claims;

lissom_status lsm_claims_make(const lsm_job *job, const lsm_axis *axis, const lsm_process *curve,
                              const lsm_process *slope, lsm_claims *self);

#endif
