/* A model as a JSON object, which docs/model-format.md describes. document.h makes a file of it. */
#ifndef LISSOM_MODEL_FORMAT_H
#define LISSOM_MODEL_FORMAT_H

#include "band/claims.h"
#include "model/json.h"
#include "noise/noise.h"

#include <lissom/model.h>

/* Release `json` with json_decref; it is NULL after a failure. */
lissom_status lsm_model_to_json(const lsm_job *job, const lissom_model *model, json_t **json);

/* An outline has neither tallies nor fits, and so no traits. */
typedef enum lsm_depth { LSM_OUTLINE, LSM_SOLVED } lsm_depth;

/* Check the object and make its model. `options` may name a plug-in, and must not be NULL. */
lissom_status lsm_model_from_json(const lsm_job *job, json_t *json, const lissom_options *options,
                                  lsm_depth depth, lissom_model **model);

json_t *lsm_tallies_json(const lsm_store *store);
lissom_status lsm_tallies_read(const lsm_job *job, const json_t *json, const lsm_frame *frame,
                               lsm_store **store);

json_t *lsm_noise_json(const lsm_noise *noise);

json_t *lsm_ensemble_json(const lsm_ensemble *ensemble);
json_t *lsm_claims_json(const lsm_claims *claims);

/* False if it is not valid. */
bool lsm_ensemble_read(const json_t *json, lsm_ensemble *ensemble);
bool lsm_claims_read(json_t *json, lsm_claims *claims);
bool lsm_noise_read(json_t *json, size_t inputs, lsm_noise *noise);

#endif
