/* What names a saved model. docs/model-format.md describes the rest. */
#ifndef LISSOM_MODEL_FORMAT_H
#define LISSOM_MODEL_FORMAT_H

#include "band/claims.h"
#include "model/json.h"
#include "noise/noise.h"

#define LSM_FORMAT_NAME "lissom-model"
#define LSM_FORMAT_VERSION 1

/* In the order of lsm_form. */
static const char *const lsm_form_names[] = {"cells", "distinct", "series", "bins", "axes"};

static inline bool lsm_form_has_levels(lsm_form form)
{
    return form == LSM_CELLS || form == LSM_BINS;
}

json_t *lsm_noise_json(const lsm_noise *noise);

json_t *lsm_ensemble_json(const lsm_ensemble *ensemble);
json_t *lsm_claims_json(const lsm_claims *claims);

/* False if it is not valid. */
bool lsm_ensemble_read(const json_t *json, lsm_ensemble *ensemble);
bool lsm_claims_read(json_t *json, lsm_claims *claims);
bool lsm_noise_read(json_t *json, size_t inputs, lsm_noise *noise);

#endif
