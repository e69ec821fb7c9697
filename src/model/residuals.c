/* Each row's fit, residual and final weight. */
#include "model/model.h"
#include "model/places.h"
#include "model/result.h"

#include <math.h>

lissom_status lissom_model_residuals(const lissom_model *model, const lissom_data *data,
                                     const lissom_options *options, lissom_result **residuals,
                                     lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_call_begin(options, error);
    const lsm_job *job = &call.job;
    const lsm_frame *frame = &model->frame;
    lsm_places places = {0};

    *residuals = NULL;
    LSM_TRY(lsm_data_check(job, data, true));
    LSM_TRY(lsm_places_gather(job, frame, data, 0, &places));
    LSM_TRY(lsm_result_create(job, places.rows, residuals));
    double *values = LSM_NEW(&places.pool, double, places.points.rows);
    double *fit = lsm_result_add(*residuals, "fit");
    double *residual = lsm_result_add(*residuals, "residual");
    double *weight = lsm_result_add(*residuals, "weight");
    LSM_TRY(lsm_pool_check(&places.pool, job));
    LSM_TRY(lsm_pool_check(&(*residuals)->pool, job));
    LSM_TRY(lsm_fit_values(job, model->fit, places.points, LSM_NO_SLOPE, values));
    for (size_t i = 0; i < places.points.rows; i++) {
        fit[places.row[i]] = frame->origin + frame->unit * values[i];
    }
    for (size_t row = 0; row < places.rows; row++) {
        const double given = data->weights.values != NULL ? lsm_data_value(&data->weights, row) : 1;
        residual[row] = lsm_data_value(&data->response, row) - fit[row];
        weight[row] = isnan(residual[row]) || isnan(given) ? 0 : given;
    }
out:
    lsm_pool_free(&places.pool);
    return lsm_call_end(&call, lsm_result_deliver(residuals, status));
}
