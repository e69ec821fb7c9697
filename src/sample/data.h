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

    size_t first_row;          /* its place in the whole, if it is a piece of a stream */
    struct lsm_stream *stream; /* if the rows are elsewhere */
};

static inline double lsm_data_value(const lsm_data_column *column, size_t row)
{
    return column->values[(ptrdiff_t)row * column->stride];
}

/* A usage error unless every input, and the response if it is needed, has been set. */
lissom_status lsm_data_check(const lsm_job *job, const lissom_data *self, bool needs_response);

/* The inputs, then the response, then the weights: the order of a block's columns. */
static inline const lsm_data_column *lsm_data_column_at(const lissom_data *self, size_t j)
{
    return j < self->inputs    ? &self->input[j]
           : j == self->inputs ? &self->response
                               : &self->weights;
}

/* Refuse a stream something that needs all its rows at once. */
#define lsm_fail_streamed(job, what, way_out)                                                      \
    lsm_fail((job)->error, LISSOM_ERROR_USAGE,                                                     \
             "%s needs all rows in memory; %s, or fit a sample of the rows", what, way_out)

#endif
