/*
 * The moments of the window at any x: directly, over the nodes in reach, or by a shortcut whose
 * cost does not grow with their number. A shortcut states its error, so that a window too thin for
 * it can be summed directly.
 */
#ifndef LISSOM_SMOOTHER_LOCAL_SUMS_H
#define LISSOM_SMOOTHER_LOCAL_SUMS_H

#include "base/index.h"
#include "kernel/window.h"
#include "sample/summary.h"
#include "smoother/local/moments.h"

/* What is summed. */
typedef struct lsm_sources {
    const lsm_summary *summary;
    const lsm_window *window;
    lsm_monomials basis;
    double bandwidth[LISSOM_MAX_INPUTS];
    double unit[LISSOM_MAX_INPUTS]; /* of the offsets t: the bandwidth, but at most the range */
    double reach;                   /* in bandwidths; beyond it the window counts as 0 */
    double cell_error;              /* of sums over the summary's cells, relative */
    double *mass, *response;        /* what stands at each node for w and for w y */
} lsm_sources;

/* Room for the direct sums of one thread. */
typedef struct lsm_sums_room {
    size_t *node;
    double *squares, *window;
    lsm_matrix offsets, columns;
} lsm_sums_room;

/* Room only; check the pool. */
lsm_sums_room lsm_sums_room_new(lsm_pool *pool, const lsm_sources *sources);

/* In place of LSM_NO_SLOPE or an input's number: weigh by K^2, not by K or its slope in x. */
enum { LSM_SQUARED = -2 };

void lsm_sum_directly(const lsm_sources *self, const double *x, int weighting,
                      const lsm_sums_room *room, lsm_moments *out);

/* Add K a.p(t), with K weighted likewise, to `row` at each node in reach. */
void lsm_add_row(const lsm_sources *self, const double *x, int weighting, const double *a,
                 const lsm_sums_room *room, double *row);

/* About how many nanoseconds it takes to sum directly at every node. */
double lsm_direct_cost(const lsm_sources *self);

/* The number of rising values that lie below `limit`. */
static inline size_t lsm_count_below(size_t count, const double *values, double limit)
{
    size_t first = 0;
    for (; count > 1; count -= count / 2) {
        first += values[first + count / 2 - 1] < limit ? count / 2 : 0;
    }
    return first + (count == 1 && values[first] < limit);
}

/* The first member of each shortcut's own state. */
typedef struct lsm_shortcut {
    /* x is the summary's `node`, or that is LSM_ABSENT. False where it does not serve. */
    bool (*sum)(const struct lsm_shortcut *self, const double *x, size_t node, lsm_moments *out);
    double tolerance;   /* of a system's error, above which the window is summed directly */
    size_t own_nodes;   /* from this node on, it gives just what a direct sum would */
    bool coarse;        /* it falls short of the textbook estimate */
    bool alters_window; /* slightly, so that its moments do not go with direct sums */
} lsm_shortcut;

/* For one input and a window with corners. `*made` stays NULL if direct sums cost less. */
lissom_status lsm_running_sums(const lsm_job *job, lsm_pool *pool, const lsm_sources *sources,
                               bool squared, const lsm_shortcut **made);

/* For a Gaussian window and up to three inputs, likewise. */
lissom_status lsm_moment_field(const lsm_job *job, lsm_pool *pool, const lsm_sources *sources,
                               bool squared, bool exact, const lsm_shortcut **made);

/* For a summary of points alone, likewise, where a window that is nearly right will do. */
bool lsm_mesh_serves(const lsm_window *window, size_t inputs, size_t degree);
lissom_status lsm_moment_mesh(const lsm_job *job, lsm_pool *pool, const lsm_sources *sources,
                              bool squared, bool final, const lsm_shortcut **made);

/*
 * The length, in units of t, over which a Gaussian window times the monomials bends as much as the
 * window alone does over 1; and the relative error of interpolating on a cell `share` times as
 * wide.
 */
double lsm_gaussian_detail(const lsm_sources *sources);
double lsm_interpolation_error(double share);

#endif
