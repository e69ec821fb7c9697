#include "model/document.h"
#include "model/format.h"
#include "model/groups/groups.h"
#include "model/packed.h"
#include "model/summary.h"

static json_t *fit_json(const lsm_spec *spec, const lsm_setting *setting, size_t inputs)
{
    return json_pack("{ss ss si so sf}", "smoother", spec->smoother->name, "kernel", spec->kernel,
                     "degree", spec->degree, "bandwidth",
                     lsm_json_numbers(inputs, setting->bandwidth), "gamma", setting->gamma);
}

static json_t *add_sums(json_t *root, const char *key, const lsm_fit *fit)
{
    lsm_list sums = {.size = sizeof(double)};
    const bool written = fit->methods->write_sums == NULL || fit->methods->write_sums(fit, &sums);
    if (!written || sums.count > 0) {
        root = lsm_json_set(root, key, written ? lsm_packed_json(sums.count, sums.items) : NULL);
    }
    free(sums.items);
    return root;
}

static json_t *frame_json(const lsm_frame *frame)
{
    return json_pack("{sI sI so ss sf sf sf sb sb}", "rows", (json_int_t)frame->rows, "dropped",
                     (json_int_t)frame->dropped, "inputs", lsm_inputs_json(frame), "response",
                     frame->response, "origin", frame->origin, "unit", frame->unit, "weight_unit",
                     frame->weight_unit, "weighted", frame->weighted, "additive", frame->additive);
}

static json_t *model_json(const lissom_model *model)
{
    const size_t inputs = model->frame.inputs;
    json_t *root = json_pack(
        "{so so so so so sb sI so so}", "frame", frame_json(&model->frame), "fit",
        fit_json(&model->spec, &model->setting, inputs), "pilot",
        fit_json(&model->pilot.spec, &model->pilot.setting, inputs), "slope_pilot",
        fit_json(&model->slope_pilot.spec, &model->slope_pilot.setting, inputs), "noise",
        lsm_noise_json(&model->noise), "automatic", model->automatic, "repeats",
        (json_int_t)model->repeats, "tallies", lsm_tallies_json(model->store), "working_tallies",
        model->working != model->store ? lsm_tallies_json(model->working) : json_null());
    if (model->criterion != NULL) {
        root =
            lsm_json_set(root, "criterion",
                         json_pack("{ss so sb sb sb}", "name", model->criterion->name, "value",
                                   lsm_json_number(model->criterion_value), "tuned", model->tuned,
                                   "at_edge", model->at_edge, "unsettled", model->unsettled));
    } else {
        root = lsm_json_set(root, "members", lsm_ensemble_json(&model->ensemble));
        root = lsm_json_set(root, "claims", lsm_claims_json(&model->claims));
    }
    if (model->criterion != NULL && model->criterion->takes_lag) {
        root = lsm_json_set(root, "lag", json_integer((json_int_t)model->lag));
    }
    if (model->plugin.smoother.name != NULL) {
        root = lsm_json_set(root, "plugin", json_string(model->plugin.smoother.name));
    }
    return add_sums(add_sums(root, "sums", model->fit), "pilot_sums", model->pilot_fit);
}

lissom_status lsm_model_to_json(const lsm_job *job, const lissom_model *model, json_t **json)
{
    const lissom_status status = lsm_json_check_names(job, &model->frame);
    *json = status == LISSOM_OK ? model_json(model) : NULL;
    return status == LISSOM_OK && *json == NULL ? lsm_fail_memory(job->error) : status;
}

lissom_status lissom_model_save(const lissom_model *model, const lissom_options *options,
                                char **json, lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_call_begin(options, error);
    json_t *body = NULL;

    *json = NULL;
    LSM_TRY(lsm_job_report(&call.job, "saving"));
    LSM_TRY(
        (model->groups != NULL ? lsm_groups_to_json : lsm_model_to_json)(&call.job, model, &body));
    LSM_TRY(lsm_document_write(&call.job, body, json));
out:
    return lsm_text_deliver(json, lsm_call_end(&call, status));
}
