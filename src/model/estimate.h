/* The model's own curve: tuned and solved as the user asked, given what is known of the noise. */
#ifndef LISSOM_MODEL_ESTIMATE_H
#define LISSOM_MODEL_ESTIMATE_H

#include "model/model.h"

/* `self->setting` holds what was fixed. The tuning's store is the raw one. */
lissom_status lsm_estimate_solve(const lsm_job *job, const lsm_tuning *tuning,
                                 const lsm_inquiry *inquiry, lissom_model *self);

/* The same for the automatic smoother. The model shares the inquiry's working store. */
lissom_status lsm_automatic_solve(const lsm_job *job, lsm_inquiry *inquiry, lissom_model *self);

#endif
