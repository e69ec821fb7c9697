/* What the summary says of the terms of an additive model. */
#ifndef LISSOM_MODEL_TERMS_H
#define LISSOM_MODEL_TERMS_H

#include "model/model.h"
#include "model/result.h"

typedef struct lsm_term_facts {
    size_t count; /* 0 unless the model is additive */
    double level;
    double df[LISSOM_MAX_INPUTS], critical[LISSOM_MAX_INPUTS];
    bool effect[LISSOM_MAX_INPUTS]; /* the term's simultaneous band leaves 0 somewhere */
} lsm_term_facts;

/* At the level of `band` or, if that is NULL, at that of the options. */
lissom_status lsm_terms_judge(const lsm_call *call, const lissom_model *model,
                              const lsm_band_facts *band, lsm_term_facts *facts);

#endif
