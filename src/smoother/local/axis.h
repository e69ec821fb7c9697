/* One input of a moment field: equal cells, of which only those that matter are kept. */
#ifndef LISSOM_SMOOTHER_LOCAL_AXIS_H
#define LISSOM_SMOOTHER_LOCAL_AXIS_H

#include "sample/summary.h"

typedef struct lsm_field_axis {
    double cells;       /* in the whole range */
    size_t span, count; /* the cells in reach to either side, and the cells kept */
    double *keys;       /* rising */
    bool *served;       /* every cell in its reach that holds a node is kept */
} lsm_field_axis;

/*
 * Given `cells` and `span`, serve the cells of input j that hold at least `least_share` of the
 * nodes that the fullest holds, and keep what they reach.
 */
lissom_status lsm_field_axis_choose(const lsm_job *job, lsm_pool *pool, const lsm_summary *summary,
                                    size_t j, double least_share, lsm_field_axis *self);

typedef struct lsm_axis_pass {
    const lsm_field_axis *along;
    lsm_matrix table; /* from each node of a cell to each node of the cells in its reach */
    lsm_matrix from, to;
} lsm_axis_pass;

/* Sum with the table's weights along the columns of `from`, which become the rows of `to`. */
void lsm_field_axis_sum(const lsm_job *job, lsm_axis_pass pass);

#endif
