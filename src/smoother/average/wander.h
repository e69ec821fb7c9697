/*
 * Wandering noise: AR(1) over the points of an exact summary, plus white noise, which is ARMA(1,
 * 1).
 *
 * The rows at one point share the wandering part. A Kalman filter gives the exact likelihood, and
 * forgets fast enough that local features still make a banded system.
 */
#ifndef LISSOM_SMOOTHER_AVERAGE_WANDER_H
#define LISSOM_SMOOTHER_AVERAGE_WANDER_H

#include "kernel/local.h"

/* With a rho of 0, the noise is whatever the summary takes it for. */
typedef struct lsm_wander {
    double rho;   /* of the wandering part, between neighbouring points */
    double white; /* the white part's share of the variance */
} lsm_wander;

static inline bool lsm_wander_equals(lsm_wander a, lsm_wander b)
{
    return a.rho == b.rho && a.white == b.white;
}

/* As lsm_summary_whiten, for all the nodes and under this noise. */
lissom_status lsm_wander_whiten(const lsm_job *job, lsm_wander self, const lsm_summary *summary,
                                lsm_side side, lsm_matrix f);

/* The summary's response, whitened under this noise. */
lissom_status lsm_wander_response(const lsm_job *job, lsm_wander self, const lsm_summary *summary,
                                  double *response);

/*
 * As lsm_local_gather, for a rho other than 0. `log_det` is what this noise adds to REML's score in
 * place of the summary's own. Cost: O(points x width^2).
 */
lissom_status lsm_wander_gather(const lsm_job *job, lsm_pool *pool, lsm_wander self,
                                const lsm_local_basis *basis, const lsm_summary *summary,
                                const lsm_local_design *design, lsm_banded *system,
                                double *log_det);

#endif
