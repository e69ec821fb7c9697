/* The ways in which a band can allow for the bias of smoothing. */
#ifndef LISSOM_BAND_BIAS_H
#define LISSOM_BAND_BIAS_H

#include "band/process.h"
#include "noise/noise.h"

/* What a model offers to a band. */
typedef struct lsm_estimate {
    const lsm_spec *spec;
    const lsm_fit *fit;
    lsm_store *store; /* the fit's */
    const lsm_fit *pilot;
    const lsm_recipe *slope_pilot;
    lsm_store *working; /* the pilots' */
    const lsm_noise *noise;
    bool on_working; /* the fit too is to the working rows */
} lsm_estimate;

/* A process, with what it rests on. Starts as {0}. */
typedef struct lsm_footing {
    lsm_pool pool;
    const lsm_process *process;
    double allowance; /* standard errors to add to the critical value */
    lsm_fit *fits[2];
    lsm_store *store;
} lsm_footing;

typedef struct lsm_bias {
    const char *name, *title;
    lissom_status (*prepare)(const lsm_job *job, const lsm_estimate *estimate, int slope,
                             lsm_footing *footing);
} lsm_bias;

extern const lsm_bias lsm_bias_auto, lsm_bias_none, lsm_double_smooth, lsm_undersmooth;

/* NULL if there is none of that name. */
const lsm_bias *lsm_bias_find(const char *name);

void lsm_footing_free(lsm_footing *self);

/* The noise as the estimate's own fit sees it. */
lsm_colour lsm_textbook_colour(const lsm_estimate *estimate);

#endif
