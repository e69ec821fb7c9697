/* From the moments of a summary's cells to their blocks of R, and to tests of lack of fit. */
#ifndef LISSOM_SAMPLE_CELL_FACTOR_H
#define LISSOM_SAMPLE_CELL_FACTOR_H

#include "sample/summary.h"

/* Fill in the cells' part of the summary: `blocks`, `one`, `response`, `scatter` and the sums. */
lissom_status lsm_cells_factor(const lsm_job *job, lsm_summary *self);

/* A model with a free value at each point, and a free polynomial in each cell. */
typedef struct lsm_saturated {
    double rss;
    size_t df;
} lsm_saturated;

/*
 * The polynomials are of degree 7 in all the inputs together. In three inputs they are a quarter as
 * many as the summary's own, at an eightieth of the cost.
 */
lissom_status lsm_cells_saturate(const lsm_job *job, const lsm_summary *summary,
                                 lsm_saturated *found);

#endif
