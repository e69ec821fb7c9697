/*
 * A tally: what one pass keeps of the rows. Tallies add, and a fine one gives any coarser one.
 *
 * Each input's range is cut into 2^level cells. A crowded cell keeps Chebyshev moments of w and wy,
 * which give least squares exactly for any function that is a polynomial of degree 7 in the cell.
 * A cell with no more rows than it would have nodes keeps its rows, as points.
 */
#ifndef LISSOM_SAMPLE_TALLY_H
#define LISSOM_SAMPLE_TALLY_H

#include "sample/axes.h"

enum { LSM_MAX_LEVEL = 44 };

typedef enum lsm_form {
    LSM_CELLS,
    LSM_DISTINCT, /* no cells: a point for each distinct x */
    LSM_SERIES,   /* no cells: points whose errors are correlated, in their order */
    LSM_BINS,     /* no cells: a point at the centre of mass of the rows that a cell would hold */
    LSM_AXES      /* neither points nor cells: see axes.h */
} lsm_form;

/* How finely rows are tallied. */
typedef struct lsm_grain {
    lsm_form form;
    int level[LSM_CELL_INPUTS];
    double rho; /* of a series: the correlation of neighbours */
} lsm_grain;

/* The rows at one x. */
typedef struct lsm_point {
    double count, weight, mean, scatter; /* scatter is the sum of w (y - mean)^2 */
    double x[];
} lsm_point;

typedef struct lsm_cell {
    double key[LSM_CELL_INPUTS]; /* its place along each input, from 0 */
    double count, squares;       /* squares is the sum of w y^2 */
    double moments[];            /* LSM_ORDER2^inputs of w, then LSM_ORDER^inputs of wy */
} lsm_cell;

static inline size_t lsm_moment_count(size_t inputs)
{
    return lsm_power(LSM_ORDER2, inputs) + lsm_power(LSM_ORDER, inputs);
}

/* Points and cells are each in rising order, by the first input first. */
typedef struct lsm_tally {
    size_t inputs;
    lsm_grain grain;
    lsm_list points, cells;
    lsm_axes axes;
} lsm_tally;

lsm_tally lsm_tally_start(size_t inputs, lsm_grain grain);
void lsm_tally_free(lsm_tally *self);

/* The number of rows, and their sums of w, w y and w y^2. */
typedef struct lsm_totals {
    double rows, weight, response, squares;
} lsm_totals;

/* Of a tally's points and cells. */
lsm_totals lsm_tally_totals(const lsm_tally *self);

/* Which of so many `cells` holds x, and x's place in it, from -1 to 1. */
static inline double lsm_cell_locate(double cells, double x, double *place)
{
    const double stretched = x * cells, whole = __builtin_floor(stretched);
    const double key = whole < cells ? whole : cells - 1;
    *place = 2 * (stretched - key) - 1;
    return key;
}

/* Merge the rows of `more` into a point at the same x. */
void lsm_point_merge(lsm_point *self, const lsm_point *more);

/* Put the points in order, and merge those at the same x. */
void lsm_tally_sort_points(lsm_tally *self);

extern const lsm_question lsm_ask_distinct, lsm_ask_cells, lsm_ask_bins;

/* The form and the levels, for so many inputs. */
void lsm_grain_archive(lsm_archive *archive, size_t inputs, lsm_grain *self);

/* The terms of the questions for cells and for bins: an empty tally. */
const void *lsm_tally_archive_shape(lsm_archive *archive, const lsm_setup *setup,
                                    const void *given);

/* Fill an exact tally, unless there are over `limit` distinct x: then it stays empty. */
lissom_status lsm_tally_distinct(const lsm_job *job, const lsm_sample *sample, size_t limit,
                                 lsm_tally *self);

/* Fill a tally that has cells from the rows. Cost: LSM_ORDER2^inputs multiplications a row. */
lissom_status lsm_tally_rows(const lsm_job *job, const lsm_sample *sample, lsm_tally *self);

/* Fill a tally of bins from the rows. */
lissom_status lsm_tally_bins(const lsm_job *job, const lsm_sample *sample, lsm_tally *self);

/* Fill it from a tally that is exact, or at most one level finer in each input. */
lissom_status lsm_tally_coarsen(const lsm_job *job, const lsm_tally *source, lsm_tally *self);

/* At most `limit` of an exact tally's points, evenly taken. */
lissom_status lsm_tally_thin(const lsm_job *job, const lsm_tally *tally, size_t limit,
                             lsm_tally *thinned);

#endif
