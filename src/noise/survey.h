/* One pass over the residuals of a fit, keeping only sums. */
#ifndef LISSOM_NOISE_SURVEY_H
#define LISSOM_NOISE_SURVEY_H

#include "noise/scout.h"
#include "noise/shape.h"
#include "reweight/fitted.h"
#include "reweight/variance.h"

typedef struct lsm_survey {
    size_t inputs;
    lsm_groups *groups; /* for each input; their edges are set by the caller */
    lsm_histogram histogram;
} lsm_survey;

/* What the residuals are taken from, and measured against. */
typedef struct lsm_yardstick {
    const lsm_fitted *fitted;
    const lsm_variance *fitted_under; /* the function that weighted that fit */
    const lsm_variance *variance;
    double sigma;
} lsm_yardstick;

/* Residuals are scaled up for what the fit takes out of them, to have a variance of 1. */
lissom_status lsm_survey_take(const lsm_job *job, const lsm_sample *sample,
                              const lsm_yardstick *yardstick, lsm_survey *self);

extern const lsm_question lsm_ask_survey;

/* Its sums are an lsm_histogram of the responses. It has no terms. */
extern const lsm_question lsm_ask_histogram;

#endif
