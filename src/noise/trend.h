/*
 * Cycles on a strong trend. No one Gaussian kernel suits both, so the scout leaves some of the
 * cycles in its residuals, while a spline that follows them swallows the noise. With a polynomial
 * taken out of the rows, a Gaussian kernel sees the noise as it is.
 */
#ifndef LISSOM_NOISE_TREND_H
#define LISSOM_NOISE_TREND_H

#include "noise/scout.h"

/*
 * Let a scout that was tuned on the store take its lead from such a fit, if that shows it to be
 * `misled`. `deviance` is the fit's, on the scale of an average's, if it beats the scout's; or
 * infinite. It costs next to nothing unless there could be such cycles.
 */
lissom_status lsm_trend_look(const lsm_job *job, lsm_store *store, lsm_scout *scout, bool *misled,
                             double *deviance);

#endif
