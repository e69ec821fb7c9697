/*
 * A summary: a tally put in the form of a small least-squares problem.
 *
 * A smooth function f is known by its values at the nodes: the tally's points, then the Chebyshev
 * nodes of its cells. With the block-diagonal matrix R and the vector u,
 *
 *     sum over the rows of w (y - f(x))^2  =  leftover + |u - R f|^2.
 *
 * So u is a set of independent observations of R f, each with the variance of a row of weight 1.
 * Multiplying by R is called whitening. For a series, R also takes the correlation out.
 */
#ifndef LISSOM_SAMPLE_SUMMARY_H
#define LISSOM_SAMPLE_SUMMARY_H

#include "sample/tally.h"

typedef struct lsm_summary {
    lsm_pool pool;
    const lsm_tally *tally;
    size_t points;     /* the first nodes, for which R is diagonal */
    size_t cell_size;  /* nodes in a cell */
    lsm_matrix nodes;  /* one a row */
    lsm_matrix blocks; /* R's block for each cell, side by side */
    double *one;       /* R 1, which for an uncorrelated point is its root */
    double *roots;     /* of the points' weights */
    double *carry;     /* for a series: each point's correlation with the one before; else NULL */
    double log_det;    /* of that correlation matrix */
    double *response;  /* u */
    double *scatter;   /* the leftover of each point, then of each cell */
    double leftover;
    double rows, weight;           /* their number, and the sum of their weights */
    size_t rank;                   /* of R */
    struct lsm_deferral *deferral; /* NULL if nothing waits to be completed */
} lsm_summary;

/*
 * The tally must outlive the summary, and neither may move. Cells of several inputs are dear to
 * factor, and many fits need only their moments. So their part of R, `one`, `response` and
 * `scatter`, and with it `leftover` and `rank`, waits for lsm_summary_complete, which any thread
 * may call and which whitening does call.
 */
lissom_status lsm_summary_outline(const lsm_job *job, const lsm_tally *tally, lsm_summary *self);
lissom_status lsm_summary_complete(const lsm_job *job, const lsm_summary *self);
void lsm_summary_free(lsm_summary *self);

/* A view of an uncorrelated summary's points, for sums over them. It needs no completing. */
lsm_summary lsm_summary_of_points(const lsm_summary *self);

/*
 * f = R f, or R' f, for each column. The rows of f are the nodes from `first` on, and must not cut
 * a cell in two.
 */
lissom_status lsm_summary_whiten(const lsm_job *job, const lsm_summary *self, lsm_side side,
                                 size_t first, lsm_matrix f);

/* The sum over the rows of w f(x), for f at the nodes. */
lissom_status lsm_summary_total(const lsm_job *job, const lsm_summary *self, const double *f,
                                double *total);

/*
 * The scatter within bins is noise and trend. This is the noise's share of it, by the residuals
 * that a fit leaves at the bins; 1 unless it is clearly less.
 */
double lsm_noise_share(const lsm_summary *bins, double rss, double df);

/* Some functions, evaluated at the nodes from `first` on: a row a node, a column a function. */
typedef lissom_status (*lsm_functions)(const lsm_job *job, const void *context, size_t first,
                                       lsm_matrix values);

typedef struct lsm_stage {
    lsm_functions run; /* may be NULL */
    const void *context;
} lsm_stage;

/*
 * The lower triangle of `gram` gains the products of [R F, R 1, u], for the gram.rows - 2 functions
 * F. `then` may change R F. The nodes are taken a stretch at a time, so that memory stays bounded.
 */
lissom_status lsm_summary_gram(const lsm_job *job, const lsm_summary *self, lsm_stage functions,
                               lsm_stage then, lsm_matrix gram);

#endif
