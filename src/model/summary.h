/* A model's description, for programs and for people. `band` is NULL when there is no curve. */
#ifndef LISSOM_MODEL_SUMMARY_H
#define LISSOM_MODEL_SUMMARY_H

#include "model/json.h"
#include "model/terms.h"

json_t *lsm_summary_json(const lissom_model *model, const lsm_band_facts *band,
                         const lsm_term_facts *terms);

/* The name, min, max, mean and deviation of each input. */
json_t *lsm_inputs_json(const lsm_frame *frame);

#endif
