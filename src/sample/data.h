/* The inside of lissom_data. */
#ifndef LISSOM_SAMPLE_DATA_H
#define LISSOM_SAMPLE_DATA_H

#include "base/pool.h"

#include <lissom/data.h>

typedef struct lsm_data_column {
    const char *name;
    const double *values; /* NULL until it is set */
    ptrdiff_t stride;
    lissom_time time;
} lsm_data_column;

struct lissom_data {
    lsm_pool pool;
    size_t rows, inputs;
    lsm_data_column input[LISSOM_MAX_INPUTS], response, weights, groups;
    const char **labels;
    size_t label_count;
};

static inline double lsm_data_value(const lsm_data_column *column, size_t row)
{
    return column->values[(ptrdiff_t)row * column->stride];
}

/* A usage error unless every input, and the response if it is needed, has been set. */
lissom_status lsm_data_check(const lsm_job *job, const lissom_data *self, bool needs_response);

#endif
