/* A model's description, for programs and for people. `band` is NULL when there is no curve. */
#ifndef LISSOM_MODEL_SUMMARY_H
#define LISSOM_MODEL_SUMMARY_H

#include "model/json.h"
#include "model/terms.h"

#include <stdio.h>

json_t *lsm_summary_json(const lissom_model *model, const lsm_band_facts *band,
                         const lsm_term_facts *terms);

/* Whether the calls below need more of a model than its settings and its traits. */
static inline bool lsm_summary_needs_fit(const lissom_model *model)
{
    return model->frame.additive || lsm_model_ranks_inputs(model);
}

/* Judge the terms, and then make that object (NULL if memory runs out) or write the text. */
lissom_status lsm_summary_object(const lsm_call *call, const lissom_model *model,
                                 const lsm_band_facts *band, json_t **summary);
lissom_status lsm_summary_write(const lsm_call *call, FILE *out, const lissom_model *model,
                                const lsm_band_facts *band);

/* The name, min, max, mean and deviation of each input. */
json_t *lsm_inputs_json(const lsm_frame *frame);

#endif
