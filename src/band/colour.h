/* Noise as a linear smoother meets it: what turns whitened rows into a factor of their covariance.
 */
#ifndef LISSOM_BAND_COLOUR_H
#define LISSOM_BAND_COLOUR_H

#include "reweight/variance.h"
#include "sample/summary.h"

typedef struct lsm_colour {
    double sigma, nu;
    const lsm_variance *variance; /* NULL if it is constant */
} lsm_colour;

/* Whether it is sigma and nothing more. */
bool lsm_colour_is_white(const lsm_colour *self);

/* Colour whitened rows, which start at node `first`. A cell takes the root mean variance of its
 * rows. */
lissom_status lsm_colour_apply(const lsm_job *job, const lsm_colour *self,
                               const lsm_summary *summary, size_t first, lsm_matrix white);

/* Turn doubts over sigma^2 into variances. `doubt` may be NULL. */
void lsm_colour_doubt(const lsm_colour *self, lsm_matrix points, double *doubt);

#endif
