#include "model/model.h"

#include "model/groups/groups.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

lissom_status lsm_model_create(const lsm_job *job, lissom_model **self)
{
    *self = LSM_NEW_OWNER(lissom_model);
    if (*self == NULL) {
        return lsm_fail_memory(job->error);
    }
    return LISSOM_OK;
}

void lissom_model_free(lissom_model *model)
{
    if (model != NULL) {
        lsm_fit_close(model->pilot_fit != model->fit ? model->pilot_fit : NULL);
        lsm_fit_close(model->fit);
        if (model->working != model->store) {
            lsm_store_free(model->working);
        }
        lsm_store_free(model->store);
        lsm_groups_close(model->groups);
        lsm_plugin_close(&model->plugin);
        lsm_pool_free_owner(&model->pool);
    }
}

lissom_status lsm_model_plug_in(lsm_job *job, lissom_model *self, const lsm_plugin_source *source)
{
    const lissom_status status = lsm_plugin_open(job, source, &self->plugin);
    lsm_plugin_confine(&self->plugin, job);
    return status;
}

lsm_call lsm_model_call(const lissom_model *self, const lissom_options *options,
                        lissom_error *error)
{
    lsm_call call = lsm_call_begin(options, error);
    lsm_plugin_confine(&self->plugin, &call.job);
    return call;
}

lissom_status lsm_model_own_names(const lsm_job *job, lissom_model *self)
{
    lsm_frame *frame = &self->frame;
    frame->response = lsm_pool_copy_text(&self->pool, frame->response);
    for (size_t j = 0; j < frame->inputs; j++) {
        frame->input[j].name = lsm_pool_copy_text(&self->pool, frame->input[j].name);
    }
    return lsm_pool_check(&self->pool, job);
}

lissom_status lsm_model_specify(const lsm_job *job, lissom_model *self, const char *smoother,
                                const char *kernel, lsm_spec *spec)
{
    lissom_status status = LISSOM_OK;
    const char *plugged = self->plugin.smoother.name;
    spec->smoother = plugged != NULL && strcmp(smoother, plugged) == 0
                         ? &self->plugin.smoother
                         : lsm_smoother_find(smoother);
    spec->ensemble = self->ensemble.count > 0 ? &self->ensemble : NULL;
    spec->kernel = lsm_pool_copy_text(&self->pool, kernel);
    LSM_TRY(lsm_pool_check(&self->pool, job));
    if (spec->smoother == NULL) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "there is no smoother '%s'", smoother);
    }
    if (self->frame.additive && spec->smoother != &lsm_lssvm) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE, "option 'additive' does not apply to %s",
                        smoother);
    }
    if (self->frame.additive && strcmp(kernel, lsm_gauss.name) != 0) {
        return lsm_fail(job->error, LISSOM_ERROR_USAGE,
                        "option 'additive' does not apply to the %s kernel", kernel);
    }
    LSM_TRY(spec->smoother->check(job, spec, &self->frame));
out:
    return status;
}

size_t lissom_model_inputs(const lissom_model *model)
{
    return model->frame.inputs;
}

const char *lissom_model_input_name(const lissom_model *model, size_t input)
{
    return input < model->frame.inputs ? model->frame.input[input].name : NULL;
}

lissom_time lissom_model_input_time(const lissom_model *model, size_t input)
{
    return input < model->frame.inputs ? model->frame.input[input].time : LISSOM_TIME_NONE;
}

const char *lissom_model_response_name(const lissom_model *model)
{
    return model->frame.response;
}

lissom_status lsm_model_complete(const lsm_job *job, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const lsm_fit *fit = self->fit;
    const bool binned = fit->approximate && fit->summary->tally->grain.form == LSM_BINS;

    self->traits = (lsm_traits){.df = fit->df,
                                .sigma = lsm_fit_sigma(fit),
                                .rank = fit->approximate ? (double)fit->rank : 0,
                                .bins = binned ? (double)fit->summary->points : 0};
    LSM_TRY(lsm_model_rank_inputs(job, self));
    if (self->spec.smoother == &lsm_average) {
        self->pilot_fit = self->fit;
    } else {
        LSM_TRY(lsm_fit_solve(job, &self->pilot.spec, self->working, &self->pilot.setting,
                              LSM_FOR_BAND, &self->pilot_fit));
    }
out:
    return status;
}

lissom_status lsm_model_weigh(const lsm_job *job, const void *model, const lsm_rows_block *block)
{
    const lissom_model *self = model;
    const lsm_noise *noise = &self->noise;
    double fitted[LSM_BLOCK_ROWS], per_scale[LSM_BLOCK_ROWS];

    if (noise->robust.function == NULL) {
        return LISSOM_OK;
    }
    const lissom_status status = lsm_fit_values(job, self->fit, block->x, LSM_NO_SLOPE, fitted);
    lsm_variance_at(&noise->variance, block->x, noise->scale_is_local ? -0.5 : 0, per_scale);
    for (size_t i = 0; status == LISSOM_OK && i < block->x.rows; i++) {
        const double r =
            sqrt(block->w[i]) * (block->y[i] - fitted[i]) * per_scale[i] / noise->robust.scale;
        block->w[i] *= isnan(r) ? 1 : lsm_robust_weight(&noise->robust, r);
    }
    return status;
}

double lsm_model_bandwidth(const lissom_model *self, size_t input)
{
    const lsm_axis *axis = &self->frame.input[input];
    return self->setting.bandwidth[input] * lsm_axis_pace(axis, axis->mean) / lsm_axis_unit(axis);
}

double lsm_model_gamma(const lissom_model *self)
{
    return self->setting.gamma / self->spec.smoother->gamma_unit(&self->spec, &self->frame);
}

double lsm_model_sigma(const lissom_model *self)
{
    const lsm_robust *robust = &self->noise.robust;
    return (robust->function != NULL                           ? robust->scale
            : self->noise.series_points > 0 || self->automatic ? self->noise.row_sigma
                                                               : self->traits.sigma) *
           self->frame.unit * sqrt(self->frame.weight_unit);
}

void lissom_text_free(char *text)
{
    free(text);
}

lissom_status lsm_model_deliver(lissom_model **model, lissom_status status)
{
    if (status != LISSOM_OK) {
        lissom_model_free(*model);
        *model = NULL;
    }
    return status;
}
