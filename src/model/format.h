/* A model as a JSON object, which docs/model-format.md describes. document.h makes a file of it. */
#ifndef LISSOM_MODEL_FORMAT_H
#define LISSOM_MODEL_FORMAT_H

#include "band/claims.h"
#include "model/json.h"
#include "noise/noise.h"

#include <lissom/model.h>

/* Release `json` with json_decref; it is NULL after a failure. */
lissom_status lsm_model_to_json(const lsm_job *job, const lissom_model *model, json_t **json);

/* Check the object and solve its fits. `options` may name a plug-in, and must not be NULL. */
lissom_status lsm_model_from_json(const lsm_job *job, json_t *json, const lissom_options *options,
                                  lissom_model **model);

/* The same without its tallies and its fits. */
lissom_status lsm_outline_from_json(const lsm_job *job, json_t *json, const lissom_options *options,
                                    lissom_model **model);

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
