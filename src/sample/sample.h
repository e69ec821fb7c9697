/*
 * The rows of a fit, seen in the library's own units and visited a block at a time.
 *
 * Inside the library each input runs from 0 to 1, the response has mean 0 and standard deviation 1,
 * and the weights have mean 1. No copy of the rows is made.
 */
#ifndef LISSOM_SAMPLE_SAMPLE_H
#define LISSOM_SAMPLE_SAMPLE_H

#include "base/instant.h"
#include "base/vector.h"
#include "linalg/matrix.h"
#include "sample/data.h"

#include <float.h>

#include <math.h>

typedef struct lsm_axis {
    const char *name;
    double min, max, mean, deviation;

    /* If `width` is above 0, the library sees asinh((x - centre) / width), with this spread. */
    double centre, width, spread;

    lissom_time time;
    const lsm_time_unit *unit; /* of a time's bandwidths and slopes; NULL for numbers */
} lsm_axis;

/* What the rows say of their own units. */
typedef struct lsm_frame {
    size_t inputs, rows, dropped;
    lsm_axis input[LISSOM_MAX_INPUTS];
    const char *response;
    double origin, unit; /* of the response */
    double outcomes[2];  /* its values, if it has just two; or 0 and 0. Not saved. */
    double weight_unit;
    bool weighted;
    bool additive; /* only sums of one function an input are fitted to the rows */
    bool wild;     /* see lsm_frame_steady */
} lsm_frame;

static inline double lsm_axis_range(const lsm_axis *self)
{
    return self->max - self->min;
}

/* The length of x that a bandwidth of 1 stands for. */
static inline double lsm_axis_unit(const lsm_axis *self)
{
    return self->unit != NULL ? self->unit->seconds : 1;
}

static inline double lsm_axis_bend(const lsm_axis *self, double x)
{
    return self->width > 0 ? asinh((x - self->centre) / self->width) : x;
}

/* Dividing puts the ends at exactly 0 and 1; adding 0 turns -0 into 0. */
static inline double lsm_axis_scale(const lsm_axis *self, double x)
{
    const double low = lsm_axis_bend(self, self->min);
    return (lsm_axis_bend(self, x) - low) / (lsm_axis_bend(self, self->max) - low) + 0.0;
}

/* The length of x, at x, for each unit of the library's scale. */
static inline double lsm_axis_pace(const lsm_axis *self, double x)
{
    const double length = lsm_axis_bend(self, self->max) - lsm_axis_bend(self, self->min);
    return self->width > 0 ? length * hypot(self->width, x - self->centre) : length;
}

static inline double lsm_axis_unscale(const lsm_axis *self, double share)
{
    if (self->width > 0 && share > 0 && share < 1) {
        const double low = lsm_axis_bend(self, self->min), high = lsm_axis_bend(self, self->max);
        return self->centre + self->width * sinh(low + share * (high - low));
    }
    return share < 1 ? self->min + share * lsm_axis_range(self) : self->max;
}

/* The standard deviation of an input, as a share of its range. */
static inline double lsm_axis_spread(const lsm_axis *self)
{
    return self->width > 0 ? self->spread : self->deviation / lsm_axis_range(self);
}

enum { LSM_BLOCK_ROWS = 512, LSM_MAX_PARTS = 16 };

/* Rows that count: complete, and with a weight above 0. In memory y and w follow x's columns. */
typedef struct lsm_rows_block {
    lsm_matrix x; /* its number of rows is the block's */
    double *y, *w;
    size_t *row; /* where each stands in the data */
} lsm_rows_block;

/* Changes a block's y and w in place. A row whose weight becomes 0 is left out. */
typedef lissom_status (*lsm_adjustment)(const lsm_job *job, const void *context,
                                        const lsm_rows_block *block);

typedef struct lsm_sample {
    const lissom_data *data;
    const lsm_frame *frame;
    const struct lsm_sample *parent; /* whose adjustments come first; may be NULL */
    lsm_adjustment adjust;           /* for folds and for models of the noise; may be NULL */
    const void *context;
} lsm_sample;

/* The parent's rows, adjusted further. It borrows the parent and the context. */
static inline lsm_sample lsm_sample_adjusted(const lsm_sample *parent, lsm_adjustment adjust,
                                             const void *context)
{
    return (lsm_sample){parent->data, parent->frame, parent, adjust, context};
}

/* A row counts if each of its values does. The floor is 0 for a weight, or else -infinity. */
LSM_INLINE bool lsm_value_counts(double value, double floor)
{
    return (value > floor) & (value <= DBL_MAX);
}

/* Close up the rows that count, and refuse values that no fit can take. `data` gives the names. */
lissom_status lsm_rows_sift(const lsm_job *job, const lissom_data *data, lsm_rows_block *block);

/* From the user's units to the library's. */
void lsm_rows_rescale(const lsm_frame *frame, const lsm_rows_block *block);

/* The rows are cut into parts by their number alone, so that sums do not depend on the threads. */
size_t lsm_sample_parts(const lissom_data *data);

/* Sees the blocks of one part in order. Setting `*enough` ends that part. */
typedef lissom_status (*lsm_visitor)(const lsm_job *job, void *context, size_t part,
                                     const lsm_rows_block *block, bool *enough);

/* One pass over rows in memory, the parts in parallel. For any rows, see question.h. */
lissom_status lsm_sample_visit(const lsm_job *job, const lsm_sample *self, lsm_visitor visitor,
                               void *context);

#endif
