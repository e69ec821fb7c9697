/*
 * The scout: a fit that is always tuned by REML, whatever the user asks of the curve itself. Its
 * residuals show the noise, and made to smooth less it becomes the pilot of the default band.
 */
#ifndef LISSOM_NOISE_SCOUT_H
#define LISSOM_NOISE_SCOUT_H

#include "tune/tune.h"

typedef struct lsm_scout {
    lsm_spec family;     /* the LS-SVM that is tuned first */
    bool tunes_kernel;   /* with many inputs, it may take a rougher kernel */
    bool shuns_noise;    /* as a tuning does */
    lsm_candidate tuned; /* its best setting; of rank 0 until there is one */
    lsm_recipe best;     /* the fit whose residuals are best trusted */
    lsm_recipe flexible; /* one that can follow any wiggle by its gamma alone */
    double flexible_df;  /* if that is a spline */
    lsm_recipe pilot, slope_pilot;
    double sigma, nu; /* the noise at weight 1, and its degrees of freedom */
} lsm_scout;

/* A scout for models of this spec, not yet tuned. */
lsm_scout lsm_scout_start(const lsm_spec *model, bool automatic);

/* Whether a tuning is the very one that the scout makes first. */
bool lsm_scout_shares(const lsm_scout *self, const lsm_tuning *tuning);

/*
 * Tune on a store. A `warm` scout moves its bandwidths little or not at all. Unless `fit` is NULL,
 * it may be given the best fit, not yet finished.
 */
lissom_status lsm_scout_tune(const lsm_job *job, lsm_store *store, bool warm, lsm_scout *self,
                             lsm_fit **fit);

/* For one input: take this Gaussian fit as the tuned one, and find the spline again from there. */
lissom_status lsm_scout_follow(const lsm_job *job, lsm_store *store, const lsm_candidate *lead,
                               lsm_scout *self);

#endif
