/*
 * Beside a jump any curve leaves a run of large residuals, which the likelihood takes for serial
 * correlation. But correlated noise shows in all the residuals, also once they are clipped.
 */
#ifndef LISSOM_NOISE_BLEMISH_H
#define LISSOM_NOISE_BLEMISH_H

#include "smoother/average/member.h"

/*
 * Whether a few of the store's points hold nearly all that an average's residuals show of serial
 * noise. `within` is the variance of the rows inside its points, or 0 if they have no scale apart.
 */
lissom_status lsm_is_blemish(const lsm_job *job, lsm_store *store, const lsm_ensemble *ensemble,
                             double within, bool *blemish);

#endif
