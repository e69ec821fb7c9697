/* The inside of lissom_result. */
#ifndef LISSOM_MODEL_RESULT_H
#define LISSOM_MODEL_RESULT_H

#include "band/band.h"
#include "band/bias.h"

#include <lissom/result.h>

enum { LSM_MAX_COLUMNS = 5 * LISSOM_MAX_INPUTS + 16 };

/* What the summary says of a curve's band. */
typedef struct lsm_band_facts {
    lsm_interval interval;
    double level;
    uint64_t seed;
    const lsm_bias *bias;
    int slope;
    const lsm_time_unit *slope_unit; /* NULL unless the slope is along a time */
    lsm_tube tube;
    double critical; /* the tube's, with any allowance for bias */
    size_t outside, unsupported;
} lsm_band_facts;

struct lissom_result {
    lsm_pool pool;
    size_t rows, columns;
    const char *names[LSM_MAX_COLUMNS];
    double *values[LSM_MAX_COLUMNS];
    lissom_time times[LSM_MAX_COLUMNS];
    lsm_band_facts band;         /* its bias is NULL unless the result is a curve */
    lsm_band_facts *group_bands; /* the same for each group of a grouped model; else NULL */
};

lissom_status lsm_result_create(const lsm_job *job, size_t rows, lissom_result **self);

/* A new column of NaN, or NULL with the failure noted in the result's pool. */
double *lsm_result_add(lissom_result *self, const char *name);

/* The same for the values of an input. */
double *lsm_result_add_input(lissom_result *self, const lsm_axis *axis);

/* The end of a public call that makes a result: on failure there is none. */
lissom_status lsm_result_deliver(lissom_result **self, lissom_status status);

#endif
