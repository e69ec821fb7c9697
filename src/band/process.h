/*
 * What a band is drawn around: an estimate, and the Gaussian process of its errors.
 *
 * The errors at x and x' have covariance factor(x) . factor(x'). Standard errors and critical
 * values are worked out from this alone, whatever the smoother and the noise.
 */
#ifndef LISSOM_BAND_PROCESS_H
#define LISSOM_BAND_PROCESS_H

#include "band/colour.h"
#include "smoother/smoother.h"

typedef struct lsm_process lsm_process;

/* `centre` and `doubt` may be NULL. */
typedef struct lsm_errors {
    double *centre;
    lsm_matrix factor; /* a column a point */
    double *doubt;     /* further variance, for what the data cannot show */
} lsm_errors;

struct lsm_process {
    lissom_status (*evaluate)(const lsm_job *job, const lsm_process *self, lsm_matrix points,
                              int slope, const lsm_errors *out);
    /* The centre and the whole variance, at less cost than a factor; may be NULL. */
    lissom_status (*variance)(const lsm_job *job, const lsm_process *self, lsm_matrix points,
                              int slope, double *centre, double *variance);
    /* For one input, a far cheaper view of the same process; then `evaluate` may be NULL. */
    void (*posterior)(const lsm_process *self, const lsm_query *query, lsm_posterior *found);
    bool dear;     /* that view costs enough for a few hundred points to be worth a thread */
    size_t size;   /* the length of a factor */
    double df;     /* how much detail it has */
    bool additive; /* it is a sum of one term an input, which the tube formula does not serve */
    bool steady;   /* a factor has an entry for each row, in a basis that rounding cannot turn */
    double nu;     /* degrees of freedom of the noise's scale */
    const lsm_fit *fit; /* the linear smoother behind it, if it is a textbook process; or NULL */
    const lsm_summary *summary; /* its nodes show where the process has detail */
};

/* The process of a finished fit, which lives in `pool`. Without `doubts`, the textbook one. */
lissom_status lsm_process_of_fit(const lsm_job *job, lsm_pool *pool, const lsm_fit *fit,
                                 const lsm_colour *colour, bool doubts,
                                 const lsm_process **process);

#endif
