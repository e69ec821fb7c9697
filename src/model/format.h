/* What names a saved model. docs/model-format.md describes the rest. */
#ifndef LISSOM_MODEL_FORMAT_H
#define LISSOM_MODEL_FORMAT_H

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

/* False if it is not valid. */
bool lsm_noise_read(json_t *json, size_t inputs, lsm_noise *noise);

#endif
