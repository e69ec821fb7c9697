/* A few thousand of the rows, evenly taken, for what sums cannot give: quantiles and ties. */
#ifndef LISSOM_SAMPLE_GLIMPSE_H
#define LISSOM_SAMPLE_GLIMPSE_H

#include "sample/sample.h"

/* The inputs, then the response, then the weight, in the library's units and with no adjustment. */
lissom_status lsm_sample_glimpse(const lsm_job *job, lsm_pool *pool, const lsm_sample *sample,
                                 lsm_matrix *rows);

#endif
