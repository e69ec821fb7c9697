/* From the user's choices to a tuning. */
#include "tune/tune.h"

lissom_status lsm_tuning_request(const lsm_job *job, lsm_tuning *self,
                                 const lsm_tuning_choices *choices)
{
    const lsm_smoother *smoother = self->spec->smoother;
    const char *name = choices->criterion[0] != '\0' ? choices->criterion : smoother->criterion;

    self->scoring.criterion = lsm_criterion_find(name);
    if (self->scoring.criterion == NULL ||
        (self->scoring.criterion->needs_prior && smoother->gamma_unit == NULL)) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "option 'tune': %s does not apply to %s",
                        name, smoother->name);
    }
    return LISSOM_OK;
}
