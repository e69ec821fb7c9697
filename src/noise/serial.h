/*
 * Serial correlation: AR(1) noise over the distinct values of the first input.
 *
 * Many values are merged into fine bins first. The bins' means then have a scale of their own,
 * which takes up any correlation shorter than a bin.
 */
#ifndef LISSOM_NOISE_SERIAL_H
#define LISSOM_NOISE_SERIAL_H

#include "noise/scout.h"

typedef struct lsm_series {
    lsm_tally tally;               /* of the form LSM_SERIES */
    double within, within_freedom; /* the sum of squares inside its points */
    double variance, long_run;     /* of the noise at weight 1: in all, and at low frequencies */
    double scale_evidence;         /* the part of the next that is due to the points' own scale */
    double df, score;              /* of the curve at that rho */
    double evidence;               /* twice the log likelihood ratio against independent noise */
} lsm_series;

/* With points enough for a curve of `df` degrees of freedom. Free its tally also after a failure.
 */
lissom_status lsm_series_gather(const lsm_job *job, lsm_store *store, double df, lsm_series *self);

/* Merge runs of neighbours, of one input, until at most `most` points are left. */
void lsm_series_merge(lsm_series *self, size_t most);

/*
 * Find the tally's rho, and the evidence, by REML jointly with the smoothness of the best of the
 * `curves`. If the correlation was `declared`, a curve that follows the wiggles instead is no
 * reading at any rho.
 */
lissom_status lsm_series_estimate(const lsm_job *job, const lsm_frame *frame,
                                  const lsm_recipe *curves, size_t count, bool declared,
                                  lsm_series *self);

/*
 * What it gains to give the points' means, which a curve leaves these penalised squares, a larger
 * variance than the rows within them have.
 */
double lsm_series_scale_evidence(const lsm_series *self, double between);

/* A store on which every fit is by generalised least squares. */
lissom_status lsm_series_store(const lsm_job *job, const lsm_frame *frame, const lsm_series *self,
                               lsm_store **store);

#endif
