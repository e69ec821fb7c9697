/* What is tuned, as a point: the logarithms of the bandwidths, in spreads, and then of gamma. */
#ifndef LISSOM_TUNE_SPACE_H
#define LISSOM_TUNE_SPACE_H

#include "tune/tune.h"

enum { LSM_MAX_PARAMETERS = LISSOM_MAX_INPUTS + 1 };

typedef struct lsm_space {
    lsm_tuning tuning; /* for lsm_try: it leaves gamma alone where that is a coordinate */
    const lsm_frame *frame;
    size_t bandwidths; /* how many of the coordinates are bandwidths */
    size_t size;
    double lower[LSM_MAX_PARAMETERS], upper[LSM_MAX_PARAMETERS];
} lsm_space;

/* With `own_gamma`, a gamma that is tuned is a coordinate even where lsm_try could find it. */
lsm_space lsm_space_of(const lsm_tuning *tuning, const double *narrowest, bool own_gamma);

void lsm_space_locate(const lsm_space *self, const lsm_setting *setting, double *at);

/* Sets only what the point has coordinates for. */
void lsm_space_setting(const lsm_space *self, const double *at, lsm_setting *setting);

#endif
