/* The losses that cross-validation takes of each error sqrt(w) e, and their sum over the rows. */
#ifndef LISSOM_TUNE_LOSS_H
#define LISSOM_TUNE_LOSS_H

#include "tune/criterion.h"

/* Up to this many rows, a pass over them costs no more than the fit does. */
enum { LSM_FEW_ROWS = 5000 };

struct lsm_loss {
    const char *name;
    double power;  /* of the response's unit */
    double corner; /* in robust scales of the noise; 0 if it has none */
    /* The sum of the losses of errors that are given as their squares. */
    double (*sum)(size_t count, const double *squares, double corner);
};

/* NULL if there is none of that name. */
const lsm_loss *lsm_loss_find(const char *name);

const lsm_loss *lsm_loss_of(const lsm_scoring *scoring);

/* Whether the loss is the square, which a summary gives without the rows. */
bool lsm_loss_is_square(const lsm_scoring *scoring);

/* For criteria that are a mean loss: its score, and back. */
double lsm_loss_score(const lsm_scoring *scoring, double rows, double mean_loss);
double lsm_loss_value(const lsm_scoring *scoring, double score);

/*
 * The sum of the losses over the rows behind a summary of `store`. `at_nodes` holds the fit and,
 * if it has a second column, l(z, z), which makes each error a held-out one. It is overwritten.
 */
lissom_status lsm_loss_total(const lsm_job *job, const lsm_scoring *scoring, const lsm_store *store,
                             const lsm_summary *summary, lsm_matrix at_nodes, double *total);

/*
 * The same for a fit's own errors, held out or not. Without a prior, a few rows of leverage 1 are
 * left out, and the sum is scaled up to all the rows.
 */
lissom_status lsm_loss_of_fit(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                              bool held, double *total);

/* The fit and l(x, x), as two columns, at some of the fit's rows. */
lissom_status lsm_fit_at_points(const lsm_job *job, lsm_fit *fit, lsm_matrix x, lsm_matrix values);

/* 1.483 times the median absolute deviation of a fit's errors. The store must have its rows. */
lissom_status lsm_robust_scale(const lsm_job *job, const lsm_store *store, lsm_fit *fit,
                               double *scale);

#endif
