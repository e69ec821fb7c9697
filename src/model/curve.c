/* A model's curve and band, in the user's units. */
#include "model/model.h"
#include "model/places.h"
#include "model/result.h"

#include <math.h>
#include <string.h>

static lissom_status choose_band(const lsm_job *job, const lissom_model *model,
                                 const lissom_options *options, lsm_pool *pool, lsm_band *band,
                                 lsm_band_facts *facts)
{
    lissom_status status = LISSOM_OK;
    const bool textbook = lsm_word_is(&options->bias, "none");
    const char *interval = lsm_word_or(&options->interval, "simultaneous");

    *band = (lsm_band){.interval = strcmp(interval, "simultaneous") == 0 ? LSM_SIMULTANEOUS
                                   : strcmp(interval, "pointwise") == 0  ? LSM_POINTWISE
                                                                         : LSM_NO_INTERVAL,
                       .level = options->level,
                       .seed = (uint64_t)options->seed,
                       .slope = LSM_NO_SLOPE};
    if (band->interval != LSM_NO_INTERVAL) {
        LSM_TRY(textbook ? lsm_process_of_fit(job, pool, model->fit, lsm_fit_sigma(model->fit),
                                              fmax(0.5, (double)model->frame.rows - model->fit->df),
                                              false, &band->process)
                         : lsm_process_of_fit(job, pool, model->pilot_fit, model->pilot.sigma,
                                              model->pilot.nu, true, &band->process));
        LSM_TRY(lsm_band_calibrate(job, band));
    }
    *facts =
        (lsm_band_facts){band->interval, band->level, textbook ? "none" : "auto", band->tube, 0};
out:
    return status;
}

static bool is_outside(lsm_matrix points, size_t i)
{
    bool outside = false;
    for (size_t j = 0; j < points.columns; j++) {
        outside = outside || LSM_AT(points, i, j) < 0 || LSM_AT(points, i, j) > 1;
    }
    return outside;
}

/* `found` holds the fit, the band's centre and its standard error at each point. */
static lissom_status write_columns(const lsm_job *job, const lsm_frame *frame,
                                   const lsm_places *places, lsm_matrix found, lissom_result *curve)
{
    lissom_status status = LISSOM_OK;
    for (size_t j = 0; j < frame->inputs; j++) {
        double *x = lsm_result_add(curve, frame->input[j].name);
        LSM_TRY(lsm_pool_check(&curve->pool, job));
        memcpy(x, lsm_column(places->given, j), places->rows * sizeof *x);
    }
    double *fit = lsm_result_add(curve, "fit"), *se = lsm_result_add(curve, "se");
    double *lower = lsm_result_add(curve, "lower"), *upper = lsm_result_add(curve, "upper");
    double *outside = lsm_result_add(curve, "outside");
    LSM_TRY(lsm_pool_check(&curve->pool, job));

    for (size_t i = 0; i < found.rows; i++) {
        const size_t row = places->row[i];
        const double centre = frame->origin + frame->unit * LSM_AT(found, i, 1);
        fit[row] = frame->origin + frame->unit * LSM_AT(found, i, 0);
        outside[row] = is_outside(places->points, i);
        curve->band.outside += outside[row] > 0;
        if (curve->band.interval != LSM_NO_INTERVAL) {
            /* A band centred on a less biased estimate is stretched, if need be, to hold the fit.
             */
            se[row] = frame->unit * LSM_AT(found, i, 2);
            lower[row] = fmin(fit[row], centre - curve->band.tube.critical * se[row]);
            upper[row] = fmax(fit[row], centre + curve->band.tube.critical * se[row]);
        }
    }
out:
    return status;
}

lissom_status lissom_model_curve(const lissom_model *model, const lissom_data *at,
                                 const lissom_options *options, lissom_result **curve,
                                 lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_call_begin(options, error);
    const lsm_job *job = &call.job;
    lsm_places places = {0};
    lsm_band band;

    *curve = NULL;
    LSM_TRY(lsm_places_gather(job, &model->frame, at, (size_t)call.options->grid, &places));
    LSM_TRY(lsm_result_create(job, places.rows, curve));
    LSM_TRY(choose_band(job, model, call.options, &places.pool, &band, &(*curve)->band));
    const lsm_matrix found = lsm_matrix_new(&places.pool, places.points.rows, 3);
    LSM_TRY(lsm_pool_check(&places.pool, job));
    LSM_TRY(lsm_fit_values(job, model->fit, places.points, band.slope, lsm_column(found, 0)));
    if (band.interval != LSM_NO_INTERVAL) {
        LSM_TRY(lsm_band_evaluate(job, &band, places.points, lsm_column(found, 1),
                                  lsm_column(found, 2)));
    }
    LSM_TRY(write_columns(job, &model->frame, &places, found, *curve));
out:
    lsm_pool_free(&places.pool);
    return lsm_call_end(&call, lsm_result_deliver(curve, status));
}
