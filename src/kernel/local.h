/* Factors of a kernel on one input whose features are local, so that the system is banded. */
#ifndef LISSOM_KERNEL_LOCAL_H
#define LISSOM_KERNEL_LOCAL_H

#include "kernel/warp.h"
#include "linalg/banded.h"
#include "sample/summary.h"

typedef struct lsm_local_basis lsm_local_basis;

struct lsm_local_basis {
    size_t size;
    size_t width; /* the features that touch any one point or cell */

    /* The first of the features that touch x, or a cell whose lowest node is x. */
    size_t (*first)(const lsm_local_basis *self, double x);

    /*
     * Those features, or their slopes, at four places: a quad for each feature. `missed` gets the
     * prior variance that they leave out.
     */
    void (*features)(const lsm_local_basis *self, size_t first, const lsm_quad *x, bool slope,
                     lsm_quad *values, lsm_quad *missed);

    const double *knots;
    double scale;            /* the bandwidth, or the knots' spacing */
    const double *roughness; /* of each interval of a spline; NULL for 1 */
    double reach, height;    /* of a Gaussian feature */
    double step;             /* of their grid */
    double decay;            /* exp(-2 (step / scale)^2) */
    double ripple;           /* the share of the prior variance that cutting them off may lose */
};

/*
 * The Gaussian kernel as the overlap of narrower Gaussians on an even grid, with independent
 * coefficients. `x` holds the summary's nodes, or an increasing function of them. The features are
 * accurate while gamma times the rows is at most `strength`.
 */
lissom_status lsm_gaussian_grid(const lsm_job *job, lsm_pool *pool, const lsm_summary *summary,
                                const double *x, double bandwidth, double strength,
                                lsm_local_basis *self);

/*
 * Twice-integrated white noise, by its value and slope at the edges of the summary's cells: the
 * prior of the cubic spline, and the limit of the Matern 3/2 kernel as its bandwidth grows.
 * A summary of points alone gets cells of the given `spacing`.
 */
lissom_status lsm_hermite_knots(const lsm_job *job, lsm_pool *pool, const lsm_summary *summary,
                                double spacing, lsm_local_basis *self);

/* Give each interval the cube of the warp's rate as its roughness, in `room` for size / 2. */
void lsm_hermite_roughen(lsm_local_basis *self, const lsm_warp *warp, double *room);

/*
 * Fill the zeroed prior of a Hermite basis. With gamma 1, the slope gains a variance of 1 over a
 * cell; the first slope has the given precision, which may be 0.
 */
void lsm_hermite_prior(const lsm_local_basis *self, double slope_precision, lsm_banded *system);

/* The line whose slope over `spread` has a prior variance of 1. */
lsm_local_basis lsm_line_basis(double spread);

/* The `width` features at x, or their slopes. Gives the prior variance that they leave out. */
double lsm_local_values(const lsm_local_basis *basis, size_t first, double x, bool slope,
                        double *values);

/* The features at a summary's nodes. */
typedef struct lsm_local_design {
    size_t *first;     /* for each node */
    lsm_matrix values; /* a column a node */
} lsm_local_design;

/* Evaluate the basis at `x`, one for each node. */
lissom_status lsm_local_design_fill(const lsm_job *job, lsm_pool *pool,
                                    const lsm_local_basis *basis, const lsm_summary *summary,
                                    const double *x, lsm_local_design *design);

/* The sums of its ridge regression. */
lissom_status lsm_local_gather(const lsm_job *job, lsm_pool *pool, const lsm_local_basis *basis,
                               const lsm_summary *summary, const lsm_local_design *design,
                               lsm_banded *system);

/* A constant plus a combination of the features, at the nodes. */
void lsm_local_combine(const lsm_local_design *design, const double *coefficients, double constant,
                       double *at_nodes);

/*
 * The row l(x, .) of a solved system at the nodes, for the features `phi` of x from `first` on.
 * `row` gets its coefficients.
 */
void lsm_local_row(const lsm_local_design *design, const lsm_banded *system, size_t first,
                   const double *phi, bool slope, double *row, double *at_nodes);

/* l(z, z) at each node z, for a solved system. */
void lsm_local_leverage(const lsm_local_design *design, const lsm_banded *system, double *leverage);

typedef enum lsm_extent { LSM_MEAN, LSM_WITH_VARIANCE, LSM_WITH_CHANGE } lsm_extent;

/* Four places at once, which cost little more than one if they are neighbours. */
typedef struct lsm_query {
    lsm_quad x;
    lsm_quad step; /* short; read only for the change */
    bool slope;
    lsm_extent extent;
} lsm_query;

/* The posterior of a function or its slope at each x, and of its change over the step from there.
 */
typedef struct lsm_posterior {
    lsm_quad mean, variance;
    lsm_quad missed; /* more variance, which the features leave out */
    lsm_quad change, change_variance, covariance;
} lsm_posterior;

/* For a solved system with a noise variance of 1. No lane's result depends on another lane. */
void lsm_local_posterior(const lsm_local_basis *basis, const lsm_banded *system,
                         const lsm_query *query, lsm_posterior *found);

/* How many of the rising `knots` are at or below x. */
static inline size_t lsm_knots_below(const double *knots, size_t count, double x)
{
    size_t low = 0;
    for (; count > 0; count /= 2) {
        low += (size_t)(knots[low + count / 2] <= x) * (count - count / 2);
    }
    return low;
}

/*
 * Visit a summary's points and cells together, in rising order: `*point` and `*cell` start at 0.
 * Gives the first node and sets `*count` to the number of nodes, which is 0 at the end.
 */
size_t lsm_next_group(const lsm_summary *summary, size_t *point, size_t *cell, size_t *count);

#endif
