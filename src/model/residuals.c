/* Each row's fit, residual and final weight. */
#include "base/vector.h"
#include "model/groups/groups.h"
#include "model/model.h"
#include "model/places.h"
#include "model/result.h"

#include <math.h>

/* Rows are taken a stretch at a time, so that only the result grows with their number. */
enum { STRETCH = 16384 };

typedef struct residual_columns {
    const lissom_model *model;
    const lissom_data *data;
    double *fit, *residual, *weight, *aside;
} residual_columns;

static lissom_status fill_stretch(const lsm_job *job, void *context, size_t index)
{
    lissom_status status = LISSOM_OK;
    const residual_columns *self = context;
    const lissom_data *data = self->data;
    const lsm_frame *frame = &self->model->frame;
    const size_t first = index * STRETCH, count = lsm_min(STRETCH, data->rows - first);
    lsm_places places = {0};

    LSM_TRY(lsm_places_of_rows(job, frame, data, first, count, &places));
    double *values = LSM_NEW(&places.pool, double, places.points.rows);
    LSM_TRY(lsm_pool_check(&places.pool, job));
    LSM_TRY(lsm_fit_values(job, self->model->fit, places.points, LSM_NO_SLOPE, values));
    for (size_t i = 0; i < places.points.rows; i++) {
        self->fit[first + places.row[i]] = frame->origin + frame->unit * values[i];
    }
    for (size_t row = first; row < first + count; row++) {
        const double given = data->weights.values != NULL ? lsm_data_value(&data->weights, row) : 1;
        self->residual[row] = lsm_data_value(&data->response, row) - self->fit[row];
        self->weight[row] = isnan(self->residual[row]) || isnan(given) ? 0 : given;
    }
out:
    lsm_pool_free(&places.pool);
    return status;
}

static lissom_status note_weights(const lsm_job *job, void *context, size_t part,
                                  const lsm_rows_block *block, bool *enough)
{
    const residual_columns *self = context;
    (void)part;
    (void)enough;
    const lissom_status status = lsm_model_weigh(job, self->model, block);
    for (size_t i = 0; status == LISSOM_OK && i < block->x.rows; i++) {
        const size_t row = block->row[i];
        const double weight = block->w[i] * self->model->frame.weight_unit;
        self->aside[row] = weight < LSM_ASIDE * self->weight[row];
        self->weight[row] = fmin(self->weight[row], weight);
    }
    return status;
}

lissom_status lissom_model_residuals(const lissom_model *model, const lissom_data *data,
                                     const lissom_options *options, lissom_result **residuals,
                                     lissom_error *error)
{
    if (model->groups != NULL) {
        return lsm_groups_residuals(model, data, options, residuals, error);
    }

    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_model_call(model, options, error);
    const lsm_job *job = &call.job;
    residual_columns work = {.model = model, .data = data};

    *residuals = NULL;
    LSM_TRY(lsm_data_check(job, data, true));
    LSM_TRY(lsm_result_create(job, data->rows, residuals));
    work.fit = lsm_result_add(*residuals, "fit");
    work.residual = lsm_result_add(*residuals, "residual");
    work.weight = lsm_result_add(*residuals, "weight");
    work.aside = model->noise.robust.function != NULL ? lsm_result_add(*residuals, "aside") : NULL;
    LSM_TRY(lsm_pool_check(&(*residuals)->pool, job));
    LSM_TRY(lsm_job_count(job, "finding the residuals", lsm_pieces(data->rows, STRETCH),
                          fill_stretch, &work));
    if (work.aside != NULL) {
        lsm_fill(data->rows, 0, work.aside);
        LSM_TRY(lsm_sample_visit(job, &(lsm_sample){.data = data, .frame = &model->frame},
                                 note_weights, &work));
    }
out:
    return lsm_result_deliver(residuals, lsm_call_end(&call, status));
}
