/* The scout among outliers. */
#include "noise/noise.h"

#include <math.h>

enum { MOST_ROUNDS = 7, STEPS_A_ROUND = 2 };

/* In scales: a round that moves the fit less than this is the last. */
static const double SETTLED = 0.15;

/* Pseudo-responses tune the scout, and reweighting, which cannot overshoot, moves it. */
lissom_status lsm_inquiry_robust(const lsm_job *job, lsm_wish varying, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_sample *rows = lsm_store_sample(self->raw);
    const bool several = rows->frame->inputs > 1;
    lsm_reweighted *robust = &self->reweighted;
    lsm_weigher *weigher = &robust->weigher;

    self->noise.variance.count = 0;
    LSM_TRY(lsm_guide_build(job, &self->pool, rows, &self->guide));
    weigher->guide = &self->guide;
    weigher->variance = &self->noise.variance;
    LSM_TRY(lsm_weigher_measure(job, rows, weigher));
    for (int round = 0, calm = 0; round < MOST_ROUNDS && calm < 2; round++) {
        const double scale = weigher->robust.scale;
        LSM_TRY(lsm_inquiry_rework(job, round > (several ? 2 : 0), self));
        /* The first residuals, from a crude start, say little of the noise's variance. */
        if (round > (several ? 1 : 0)) {
            LSM_TRY(lsm_inquiry_variance(job, varying, self));
            if (self->noise.variance.count > 0) {
                LSM_TRY(lsm_weigher_measure(job, rows, weigher));
            }
        }
        lsm_recipe recipe = self->scout.best;
        recipe.setting.gamma /= self->pseudo_by.robust.mean_slope;
        LSM_TRY(
            lsm_reweigh(job, rows, &recipe, LSM_FOR_TUNING, STEPS_A_ROUND, SETTLED / 3, robust));
        const bool steady =
            fabs(weigher->robust.scale / scale - 1) < 0.05 && robust->change < SETTLED;
        calm = steady ? calm + 1 + (self->noise.variance.count == 0 && round > several) : 0;
    }
    LSM_TRY(lsm_inquiry_rework(job, false, self));
    self->noise.robust = weigher->robust;
    self->noise.scale_is_local = true;
    self->noise.aside = weigher->aside;
out:
    return status;
}
