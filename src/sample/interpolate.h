/* From values at a summary's nodes back to values at the rows that it sums up. */
#ifndef LISSOM_SAMPLE_INTERPOLATE_H
#define LISSOM_SAMPLE_INTERPOLATE_H

#include "base/index.h"
#include "sample/summary.h"

typedef struct lsm_interpolant {
    lsm_pool pool;
    const lsm_summary *summary; /* NULL if it was read from an archive */
    lsm_grain grain;
    const lsm_axes *axes;
    lsm_index points, cells;
    lsm_matrix coefficients; /* a point's value; a cell's Chebyshev coefficients */
} lsm_interpolant;

/* `values` has a row for each node and a column for each function. Free it also after a failure. */
lissom_status lsm_interpolant_build(const lsm_job *job, const lsm_summary *summary,
                                    lsm_matrix values, lsm_interpolant *self);
void lsm_interpolant_free(lsm_interpolant *self);

/* The functions at the rows x; NaN at an x that is neither a point nor in a cell. */
void lsm_interpolate(const lsm_interpolant *self, lsm_matrix x, lsm_matrix values);

/* Reading needs one that is {0}; free it also after a failure. */
void lsm_interpolant_archive(lsm_archive *archive, const lsm_setup *setup, lsm_interpolant *self);

#endif
