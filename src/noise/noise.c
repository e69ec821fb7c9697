/* The order of the search for the noise, and what it concludes. */
#include "noise/noise.h"

#include "base/vector.h"

/* With fewer, it costs little to follow the finest wiggles in case they are curve. */
enum { MANY_ROWS = 2048 };

/* In its bulk, unlike the few large residuals that a scout leaves at a sharp feature. */
static bool is_lopsided(const lsm_histogram *r)
{
    const double low = lsm_histogram_quantile(r, 0.1), high = lsm_histogram_quantile(r, 0.9);
    return fabs(high + low - 2 * lsm_histogram_quantile(r, 0.5)) >
           fmax(0.2, 3 / sqrt(lsm_histogram_total(r))) * (high - low);
}

/* The degrees of freedom of the noise's scale, which each thing estimated about it wears down. */
static double freedom(const lsm_inquiry *self)
{
    const lsm_noise *noise = &self->noise;
    const lsm_histogram *r = &self->survey.histogram;
    const double kurtosis = lsm_histogram_moment(r, 4, INFINITY) /
                            (lsm_square(lsm_histogram_moment(r, 2, INFINITY)) + 1e-300);
    double shares = (lsm_inquiry_is_robust(self) ? 2.5 : lsm_clamp(kurtosis - 2.5, 1, 8)) +
                    lsm_variance_df(&noise->variance);
    if (noise->series_points > 0 && !self->hedges_memory) {
        shares += 2 * (1 + noise->rho) / (1 - noise->rho);
    }
    double nu = self->scout.nu / shares;
    /* A bend that rests on few rows keeps some of a long tail: as much as this t has. */
    if (self->survey.inputs == 1 && !lsm_inquiry_is_robust(self) && is_lopsided(r)) {
        const double rows = lsm_histogram_total(r);
        const double excess = (kurtosis - 3 - 2 * sqrt(24 / rows)) * self->fitted.fit->df / rows;
        nu = excess > 0 ? fmin(nu, 4 + 6 / excess) : nu;
    }
    return fmax(nu, fmin(self->scout.nu, 6));
}

lissom_status lsm_inquire(const lsm_job *job, const lsm_noise_wishes *wishes, lsm_inquiry *self)
{
    lissom_status status = LISSOM_OK;
    lsm_noise *noise = &self->noise;

    LSM_TRY(lsm_inquiry_look(job, self));
    self->trend_deviance = INFINITY;
    self->scout.shuns_noise = wishes->trusts_runs && wishes->serial != LSM_NEVER &&
                              lsm_store_frame(self->raw)->rows > MANY_ROWS &&
                              self->survey.inputs == 1 && !lsm_store_frame(self->raw)->additive;
    const bool plain =
        wishes->outliers == LSM_NEVER || (wishes->outliers == LSM_IF_FOUND && self->straight);
    LSM_TRY(plain ? lsm_inquiry_plain(job, wishes->varying, self)
                  : lsm_inquiry_outliers(job, wishes, self));
    LSM_TRY(lsm_inquiry_serial(job, wishes, self));
    if (lsm_inquiry_is_robust(self) && noise->series_points > 0 && wishes->trusts_runs) {
        LSM_TRY(lsm_inquiry_outliers_in_series(job, wishes, self));
    }
    if (lsm_inquiry_is_robust(self)) {
        LSM_TRY(lsm_inquiry_survey(job, true, self));
    }
    noise->sigma = self->scout.sigma;
    noise->nu = freedom(self);
    noise->shape = lsm_shape_from(&self->survey.histogram);
    const double *outcomes = lsm_store_frame(self->raw)->outcomes;
    noise->outcomes = (lsm_outcomes){outcomes[0], outcomes[1]};
out:
    return status;
}
