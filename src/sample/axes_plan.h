/* Which segments each input of an additive model needs, before they are laid out. */
#ifndef LISSOM_SAMPLE_AXES_PLAN_H
#define LISSOM_SAMPLE_AXES_PLAN_H

#include "sample/axes.h"

typedef struct lsm_axes_plan {
    size_t inputs;
    int level[LISSOM_MAX_INPUTS];
    lsm_list keys[LISSOM_MAX_INPUTS]; /* rising */
} lsm_axes_plan;

/* Fill the empty lists of keys, which takes a pass at a fine level, and may lower that level. */
lissom_status lsm_axes_find_keys(const lsm_job *job, const lsm_sample *sample, lsm_axes_plan *self);

void lsm_axes_plan_free(lsm_axes_plan *self);

#endif
