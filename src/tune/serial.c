#include "tune/serial.h"

#include "base/vector.h"

double lsm_serial_inflation(double rho, double points, double df)
{
    const double half = M_PI / 2 * lsm_clamp(df / points, 1e-9, 1);
    return atan((1 + rho) / (1 - rho) * tan(half)) / half;
}

/* rss / sigma^2 + 2 tr(L R), with R the correlation matrix. */
static lissom_status cp_score(const lsm_job *job, const lsm_scoring *scoring, lsm_fit *fit,
                              double *score)
{
    const double rho = scoring->serial.rho, points = scoring->serial.points;
    (void)job;
    *score = fit->rss / (scoring->serial.variance + LSM_TINY_LOSS) +
             2 * fit->df * lsm_serial_inflation(rho, points, fit->df);
    /* At a high rho more wiggles cost next to nothing, so the least error in the model would buy
     * them. */
    if (!scoring->final) {
        *score += lsm_square(fmax(0, fit->df - 1.5 * scoring->serial.df - 1)) *
                  lsm_serial_inflation(fabs(rho), points, 1);
    }
    return LISSOM_OK;
}

/* As a mean square: an estimate of the error in predicting new rows. */
static double cp_value(const lsm_scoring *scoring, double score)
{
    const lsm_frame *frame = lsm_store_frame(scoring->store);
    return score * scoring->serial.variance * exp(lsm_log_square_unit(scoring)) /
           (double)frame->rows;
}

const lsm_criterion lsm_serial_cp = {
    .name = "serial-cp", .title = "Cp for serial noise", .score = cp_score, .value = cp_value};
