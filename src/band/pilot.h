/*
 * The pilot: the fit on which a band rests when it allows for bias.
 *
 * A well-tuned fit has a bias as large as its noise, and one with fixed parameters may have any. So
 * the band is drawn around an LS-SVM that is tuned by REML and then made to smooth less.
 */
#ifndef LISSOM_BAND_PILOT_H
#define LISSOM_BAND_PILOT_H

#include "tune/tune.h"

typedef struct lsm_pilot {
    lsm_spec spec;
    lsm_setting setting;
    double sigma, nu; /* the noise and its degrees of freedom, as the tuned fit saw them */
} lsm_pilot;

/* `tuning` and `tuned` are those of the model's own fit, whose search need not be repeated. */
lissom_status lsm_pilot_choose(const lsm_job *job, const lsm_tuning *tuning,
                               const lsm_candidate *tuned, lsm_pilot *self);

#endif
