#include "band/bias.h"

#include "base/vector.h"
#include "tune/serial.h"

static const lsm_bias *const biases[] = {&lsm_bias_auto, &lsm_bias_none, &lsm_double_smooth,
                                         &lsm_undersmooth};

const lsm_bias *lsm_bias_find(const char *name)
{
    for (size_t i = 0; i < sizeof biases / sizeof biases[0]; i++) {
        if (strcmp(biases[i]->name, name) == 0) {
            return biases[i];
        }
    }
    return NULL;
}

void lsm_footing_free(lsm_footing *self)
{
    lsm_fit_close(self->fits[0]);
    lsm_fit_close(self->fits[1]);
    lsm_store_free(self->store);
    lsm_pool_free(&self->pool);
}

lsm_colour lsm_textbook_colour(const lsm_estimate *estimate)
{
    const lsm_noise *noise = estimate->noise;
    const lsm_fit *fit = estimate->fit;
    if (estimate->on_working) {
        /* Wandering noise is the one kind that the working rows still have. */
        const double wandering =
            noise->white > 0
                ? (1 - noise->white) * fit->summary->rows / (double)noise->series_points *
                          lsm_serial_inflation(noise->rho, (double)noise->series_points,
                                               fit->df_squared) +
                      noise->white
                : 1;
        return (lsm_colour){.sigma = noise->sigma * sqrt(wandering), .nu = noise->nu};
    }
    if (lsm_noise_is_plain(noise)) {
        return (lsm_colour){.sigma = lsm_fit_sigma(fit),
                            .nu = fmax(0.5, fit->summary->rows - fit->df)};
    }
    /* A robust fit's summary holds weights that are on average this much below the working ones. */
    const double weight = noise->robust.function != NULL ? noise->robust.mean_weight : 1;
    const double inflation =
        noise->series_points > 0
            ? lsm_serial_inflation(noise->rho, (double)noise->series_points, fit->df_squared)
            : 1;
    return (lsm_colour){.sigma = noise->sigma * sqrt(weight * inflation),
                        .nu = noise->nu,
                        .variance = noise->variance.count > 0 ? &noise->variance : NULL};
}

static lissom_status prepare_auto(const lsm_job *job, const lsm_estimate *estimate, int slope,
                                  lsm_footing *footing)
{
    lissom_status status = LISSOM_OK;
    const lsm_colour colour = {.sigma = estimate->noise->sigma, .nu = estimate->noise->nu};
    const lsm_recipe *other = estimate->slope_pilot;
    const lsm_fit *pilot = estimate->pilot;

    if (slope != LSM_NO_SLOPE && other->setting.bandwidth[0] != pilot->setting.bandwidth[0]) {
        LSM_TRY(lsm_fit_solve(job, &other->spec, estimate->working, &other->setting, LSM_FOR_BAND,
                              &footing->fits[0]));
        pilot = footing->fits[0];
    }
    LSM_TRY(lsm_process_of_fit(job, &footing->pool, pilot, &colour, true, &footing->process));
out:
    return status;
}

const lsm_bias lsm_bias_auto = {"auto", "allowing for the bias of smoothing", prepare_auto};

static lissom_status prepare_none(const lsm_job *job, const lsm_estimate *estimate, int slope,
                                  lsm_footing *footing)
{
    const lsm_colour colour = lsm_textbook_colour(estimate);
    (void)slope;
    return lsm_process_of_fit(job, &footing->pool, estimate->fit, &colour, false,
                              &footing->process);
}

const lsm_bias lsm_bias_none = {"none", "with no room for the bias of smoothing", prepare_none};

/* The share of the bandwidth at which the bias is read off, and the most nodes at which to look. */
static const double NARROWING = 0.65;
enum { MOST_POINTS = 500 };

/* NPRLab's band: the largest |bias| / se is added to the critical value. */
static lissom_status prepare_undersmooth(const lsm_job *job, const lsm_estimate *estimate,
                                         int slope, lsm_footing *footing)
{
    lissom_status status = LISSOM_OK;
    const lsm_matrix nodes = estimate->fit->summary->nodes;
    const size_t count = lsm_min(nodes.rows, MOST_POINTS);
    lsm_setting narrow = estimate->fit->setting;
    lsm_pool pool = {0};

    lsm_scale(nodes.columns, NARROWING, narrow.bandwidth);
    LSM_TRY(prepare_none(job, estimate, slope, footing));
    LSM_TRY(lsm_fit_solve(job, estimate->spec, estimate->store, &narrow, LSM_FOR_BAND,
                          &footing->fits[0]));
    const lsm_process *process = footing->process;
    const lsm_matrix points = lsm_matrix_new(&pool, count, nodes.columns);
    double *less_biased = LSM_NEW(&pool, double, count);
    const lsm_errors errors = {.centre = LSM_NEW(&pool, double, count),
                               .factor = lsm_matrix_new(&pool, process->size, count)};
    LSM_TRY(lsm_pool_check(&pool, job));
    for (size_t i = 0; i < count; i++) {
        lsm_copy(lsm_rows(nodes, i * (nodes.rows - 1) / lsm_max(count - 1, 1), 1),
                 lsm_rows(points, i, 1));
    }
    LSM_TRY(lsm_fit_values(job, footing->fits[0], points, slope, less_biased));
    LSM_TRY(process->evaluate(job, process, points, slope, &errors));
    for (size_t i = 0; i < count; i++) {
        const double *factor = lsm_column(errors.factor, i);
        const double ratio =
            fabs(errors.centre[i] - less_biased[i]) / sqrt(lsm_dot(process->size, factor, factor));
        footing->allowance = isfinite(ratio) ? fmax(footing->allowance, ratio) : footing->allowance;
    }
out:
    lsm_pool_free(&pool);
    return status;
}

const lsm_bias lsm_undersmooth = {"undersmooth", "with room for the bias that a narrower fit shows",
                                  prepare_undersmooth};
