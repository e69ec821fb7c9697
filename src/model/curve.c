/* A model's curve and band, in the user's units. */
#include "base/distribution.h"
#include "base/vector.h"
#include "model/groups/groups.h"
#include "model/model.h"
#include "model/panels.h"
#include "model/places.h"
#include "model/result.h"
#include "model/times.h"

#include <stdlib.h>
#include <string.h>

static lissom_status choose_slope(const lsm_job *job, const lsm_frame *frame,
                                  const lissom_options *options, int *slope)
{
    const char *along = options->along.text;
    char *end = NULL;
    const long number = strtol(along, &end, 10);

    *slope = options->deriv > 0 ? 0 : LSM_NO_SLOPE;
    if (along[0] == '\0') {
        return LISSOM_OK;
    }
    if (options->deriv == 0) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "option 'along' needs 'deriv' to be 1");
    }
    for (*slope = 0; *slope < (int)frame->inputs; ++*slope) {
        if (strcmp(along, frame->input[*slope].name) == 0) {
            return LISSOM_OK;
        }
    }
    if (*end != '\0' || number < 1 || number > (long)frame->inputs) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'along': '%s' is not an input of the model", along);
    }
    *slope = (int)number - 1;
    return LISSOM_OK;
}

/* A slope along a time is for the unit that is asked for, or else for the model's. */
static lissom_status choose_slope_unit(const lsm_job *job, const lsm_frame *frame,
                                       const lissom_options *options, lsm_band_facts *facts)
{
    const lsm_time_unit *asked = NULL;
    const lsm_time_unit *own =
        facts->slope != LSM_NO_SLOPE ? frame->input[facts->slope].unit : NULL;
    const lissom_status status = lsm_times_asked_unit(job, options, frame, &asked);
    facts->slope_unit = own != NULL && asked != NULL ? asked : own;
    return status;
}

lsm_band lsm_asked_band(const lissom_options *options, const lsm_bias **bias)
{
    *bias = lsm_bias_find(lsm_word_or(&options->bias, "auto"));
    return (lsm_band){.interval =
                          lsm_interval_find(lsm_word_or(&options->interval, "simultaneous")),
                      .level = options->level,
                      .slope = LSM_NO_SLOPE,
                      .seed = (uint64_t)options->seed,
                      .tube = {.terms = (int)options->tube_terms}};
}

static lissom_status choose_band(const lsm_job *job, const lissom_model *model,
                                 const lissom_options *options, lsm_footing *footing,
                                 lsm_band *band, lsm_band_facts *facts)
{
    lissom_status status = LISSOM_OK;
    const lsm_bias *bias = NULL;
    lsm_estimate estimate = lsm_model_estimate(model);

    *band = lsm_asked_band(options, &bias);
    if (options->tube_terms > 0 &&
        (model->frame.inputs == 1 || band->interval != LSM_SIMULTANEOUS)) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'tube-terms' needs a simultaneous band and several inputs");
    }
    LSM_TRY(choose_slope(job, &model->frame, options, &band->slope));
    if (band->interval == LSM_PREDICTION && band->slope != LSM_NO_SLOPE) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'interval': a slope has no prediction interval");
    }
    if (band->interval != LSM_NO_INTERVAL) {
        /*
         * New rows fall where the old ones did, and there the tuned fit's own posterior is right on
         * average. With many inputs the pilot's is far wider than that.
         */
        if (band->interval == LSM_PREDICTION && model->automatic &&
            lsm_frame_is_scattered(&model->frame)) {
            estimate.pilot = model->fit;
        }
        LSM_TRY(bias->prepare(job, &estimate, band->slope, footing));
        band->process = footing->process;
        LSM_TRY(lsm_band_calibrate(job, band));
    }
    *facts = (lsm_band_facts){.interval = band->interval,
                              .level = band->level,
                              .seed = band->seed,
                              .bias = bias,
                              .slope = band->slope,
                              .tube = band->tube,
                              .critical = band->tube.critical + footing->allowance};
    LSM_TRY(choose_slope_unit(job, &model->frame, options, facts));
out:
    return status;
}

enum {
    FIT = LSM_PANEL_FIT,
    CENTRE = LSM_PANEL_CENTRE,
    SE = LSM_PANEL_SE,
    DEVIATION, /* of the noise, for a prediction interval */
    FOUND_COLUMNS
};

typedef struct drawing {
    const lissom_model *model;
    const lsm_band *band;
} drawing;

static lissom_status evaluate(const lsm_job *job, const void *context, lsm_matrix points,
                              lsm_matrix found)
{
    lissom_status status = LISSOM_OK;
    const drawing *self = context;
    const lsm_band *band = self->band;
    const bool banded = band->interval != LSM_NO_INTERVAL;

    if (banded) {
        LSM_TRY(
            lsm_band_evaluate(job, band, points, lsm_column(found, CENTRE), lsm_column(found, SE)));
    }
    /* An average is the centre of its own posterior. */
    if (banded && self->model->spec.smoother == &lsm_average && band->process->posterior != NULL) {
        lsm_copy(lsm_columns(found, CENTRE, 1), lsm_columns(found, FIT, 1));
    } else {
        LSM_TRY(lsm_fit_values(job, self->model->fit, points, band->slope, lsm_column(found, FIT)));
    }
out:
    return status;
}

/* A named smoother is exact at every point. An average costs as much as dozens of them. */
static lissom_status draw(const lsm_job *job, const drawing *self, lsm_matrix points,
                          lsm_matrix found)
{
    const lsm_summary *summary = self->model->fit->summary;
    if (self->model->spec.smoother != &lsm_average) {
        return evaluate(job, self, points, found);
    }
    const lsm_dear_curve curve = {evaluate, self, summary->nodes,
                                  self->model->noise.sigma / sqrt(summary->weight)};
    return lsm_panels_evaluate(job, &curve, points, found);
}

static bool is_textbook(const lsm_noise *noise, const lsm_band_facts *band)
{
    return band->bias == &lsm_bias_none && lsm_noise_is_plain(noise);
}

/* The noise of a new row: its scale, and its quantiles in units of that. */
typedef struct new_noise {
    double sigma, below, above;
} new_noise;

static new_noise find_new_noise(const lissom_model *model, const lsm_band_facts *band)
{
    const lsm_noise *noise = &model->noise;
    const bool textbook = is_textbook(noise, band);
    /* The noise of a row is known from all the rows, however few runs a series has. */
    const double nu =
        fmax(band->tube.nu, (double)model->frame.rows / (2 + lsm_variance_df(&noise->variance)));
    const double z = textbook ? band->tube.critical : lsm_t_critical(1 - band->level, nu);
    return (new_noise){.sigma = (textbook ? lsm_fit_sigma(model->fit) : noise->row_sigma) *
                                sqrt(model->frame.weight_unit),
                       .below = textbook ? z : -lsm_shape_at(&noise->shape, -z),
                       .above = textbook ? z : lsm_shape_at(&noise->shape, z)};
}

static double in_quadrature(double a, double b)
{
    return b == 0 ? a : sqrt(a * a + b * b);
}

static bool is_outside(lsm_matrix points, size_t i)
{
    bool outside = false;
    for (size_t j = 0; j < points.columns; j++) {
        outside = outside || LSM_AT(points, i, j) < 0 || LSM_AT(points, i, j) > 1;
    }
    return outside;
}

/* A new row of a two-valued response is one of the two: its interval holds those that are likely.
 */
static void hold_outcomes(const lissom_model *model, const lsm_band_facts *band, double centre,
                          double se, double fit, double *lower, double *upper)
{
    const lsm_frame *frame = &model->frame;
    if (band->interval == LSM_PREDICTION && lsm_outcomes_are_two(model->noise.outcomes) &&
        !is_textbook(&model->noise, band)) {
        const lsm_outcomes likely =
            lsm_outcomes_likely(model->noise.outcomes, frame->origin + frame->unit * centre,
                                frame->unit * se, (1 - band->level) / 2);
        *lower = fmin(fit, likely.low);
        *upper = fmax(fit, likely.high);
    }
}

static lissom_status write_columns(const lsm_job *job, const lissom_model *model,
                                   const lsm_places *places, lsm_matrix found, lissom_result *curve)
{
    lissom_status status = LISSOM_OK;
    const lsm_frame *frame = &model->frame;
    for (size_t j = 0; j < frame->inputs; j++) {
        double *x = lsm_result_add_input(curve, &frame->input[j]);
        LSM_TRY(lsm_pool_check(&curve->pool, job));
        memcpy(x, lsm_column(places->given, j), places->rows * sizeof *x);
    }
    double *fit = lsm_result_add(curve, "fit"), *se = lsm_result_add(curve, "se");
    double *lower = lsm_result_add(curve, "lower"), *upper = lsm_result_add(curve, "upper");
    double *outside = lsm_result_add(curve, "outside");
    double *unsupported = lsm_result_add(curve, "unsupported");
    LSM_TRY(lsm_pool_check(&curve->pool, job));

    const bool predicts = curve->band.interval == LSM_PREDICTION;
    const new_noise noise = predicts ? find_new_noise(model, &curve->band) : (new_noise){0};
    if (predicts) {
        lsm_variance_at(&model->noise.variance, places->points, 0.5, lsm_column(found, DEVIATION));
    }
    const int slope = curve->band.slope;
    const double origin = slope == LSM_NO_SLOPE ? frame->origin : 0;
    const double run = curve->band.slope_unit != NULL ? curve->band.slope_unit->seconds : 1;
    for (size_t i = 0; i < found.rows; i++) {
        const size_t row = places->row[i];
        const double unit =
            run * frame->unit /
            (slope == LSM_NO_SLOPE
                 ? 1
                 : lsm_axis_pace(&frame->input[slope], LSM_AT(places->given, row, (size_t)slope)));
        const double own = LSM_AT(found, i, FIT), centre = LSM_AT(found, i, CENTRE);
        fit[row] = origin + unit * own;
        outside[row] = is_outside(places->points, i);
        unsupported[row] = isnan(own) != 0;
        curve->band.outside += outside[row] > 0;
        curve->band.unsupported += unsupported[row] > 0;
        if (curve->band.interval != LSM_NO_INTERVAL && !isnan(own + centre)) {
            const double error = LSM_AT(found, i, SE), half = curve->band.critical * error;
            const double scale = predicts ? noise.sigma * LSM_AT(found, i, DEVIATION) : 0;
            se[row] = unit * in_quadrature(error, scale);
            /* A band centred on a less biased estimate is stretched to hold the fit. */
            lower[row] =
                origin + unit * fmin(own, centre - in_quadrature(half, noise.below * scale));
            upper[row] =
                origin + unit * fmax(own, centre + in_quadrature(half, noise.above * scale));
            hold_outcomes(model, &curve->band, centre, error, fit[row], &lower[row], &upper[row]);
        }
    }
out:
    return status;
}

lissom_status lissom_model_curve(const lissom_model *model, const lissom_data *at,
                                 const lissom_options *options, lissom_result **curve,
                                 lissom_error *error)
{
    if (model->groups != NULL) {
        return lsm_groups_curve(model, at, options, curve, error);
    }

    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_model_call(model, options, error);
    const lsm_job *job = &call.job;
    lsm_places places = {0};
    lsm_footing footing = {0};
    lsm_band band;

    *curve = NULL;
    LSM_TRY(lsm_places_gather(job, &model->frame, at, (size_t)call.options->grid, &places));
    LSM_TRY(lsm_result_create(job, places.rows, curve));
    LSM_TRY(choose_band(job, model, call.options, &footing, &band, &(*curve)->band));
    const lsm_matrix found = lsm_matrix_new(&places.pool, places.points.rows, FOUND_COLUMNS);
    LSM_TRY(lsm_pool_check(&places.pool, job));
    LSM_TRY(draw(job, &(drawing){model, &band}, places.points, found));
    LSM_TRY(write_columns(job, model, &places, found, *curve));
out:
    lsm_footing_free(&footing);
    lsm_pool_free(&places.pool);
    return lsm_result_deliver(curve, lsm_call_end(&call, status));
}
