/*
 * Rival readings of the noise, for the automatic smoother on one input.
 *
 * Slow noise under white noise looks much like a rough curve, and a higher rho much like a smoother
 * one. A reading that is not believed, but not ruled out either, gets a share of the band.
 */
#ifndef LISSOM_NOISE_RIVAL_H
#define LISSOM_NOISE_RIVAL_H

#include "noise/noise.h"

/*
 * Weigh ARMA(1, 1) noise on the working rows, against the series' AR(1) if that is `held`, and else
 * against independent noise. If it is `believed`, the inquiry's average becomes the one under it.
 */
lissom_status lsm_rival_wander(const lsm_job *job, const lsm_series *series, bool held,
                               lsm_inquiry *inquiry, bool *believed);

/* The noise is serial: let the band allow for a longer memory than was found. */
lissom_status lsm_rival_longer(const lsm_job *job, lsm_inquiry *inquiry);

#endif
