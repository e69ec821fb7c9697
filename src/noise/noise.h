/*
 * The noise: what it is like, and how it is found.
 *
 * Finding it also gives the working rows: the same rows, changed so that their noise is constant
 * and independent. A fit to those has a posterior that can be trusted as a band.
 */
#ifndef LISSOM_NOISE_NOISE_H
#define LISSOM_NOISE_NOISE_H

#include "noise/survey.h"

typedef enum lsm_wish { LSM_IF_FOUND, LSM_NEVER, LSM_ALWAYS } lsm_wish;

typedef struct lsm_noise_wishes {
    lsm_wish varying;
} lsm_noise_wishes;

typedef struct lsm_noise {
    double sigma, nu; /* of a working row of weight 1 */
    lsm_variance variance;
    lsm_shape shape; /* of a row's noise over sigma and the variance function's root */
} lsm_noise;

/* The search, with all that the working rows refer to. It must not move once it has begun. */
typedef struct lsm_inquiry {
    lsm_pool pool;
    lsm_noise noise;
    lsm_scout scout;
    lsm_store *raw;     /* borrowed */
    lsm_store *working; /* `raw` if the noise is plain */
    lsm_variance weighted_by;
    lsm_fitted fitted;
    lsm_survey survey;
    bool discrete; /* one value makes up much of the response */
} lsm_inquiry;

/* `raw` and `scout` must be set; a `warm` scout has been tuned there. */
lissom_status lsm_inquire(const lsm_job *job, const lsm_noise_wishes *wishes, bool warm,
                          lsm_inquiry *self);

/* Free all but the raw store, and the working one too unless `working` was set to NULL. */
void lsm_inquiry_free(lsm_inquiry *self);

#endif
