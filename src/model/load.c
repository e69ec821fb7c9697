/* Opening a saved model. Nothing in the file is trusted. */
#include "model/document.h"
#include "model/format.h"
#include "model/groups/groups.h"
#include "model/model.h"
#include "model/packed.h"
#include "model/times.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static lissom_status read_frame(const lsm_job *job, json_t *json, lissom_model *self)
{
    lsm_frame *frame = &self->frame;
    json_t *inputs = NULL;
    json_int_t rows = 0, dropped = 0;
    int weighted = 0;
    bool valid =
        json_unpack(json, "{sI sI so ss sF sF sF sb}", "rows", &rows, "dropped", &dropped, "inputs",
                    &inputs, "response", &frame->response, "origin", &frame->origin, "unit",
                    &frame->unit, "weight_unit", &frame->weight_unit, "weighted", &weighted) == 0 &&
        rows > 1 && dropped >= 0 && frame->unit > 0 && frame->weight_unit > 0 &&
        json_array_size(inputs) > 0 && json_array_size(inputs) <= LISSOM_MAX_INPUTS;

    frame->rows = (size_t)rows;
    frame->dropped = (size_t)dropped;
    frame->weighted = weighted != 0;
    frame->additive = json_is_true(json_object_get(json, "additive"));
    frame->inputs = json_array_size(inputs);
    for (size_t j = 0; valid && j < frame->inputs; j++) {
        lsm_axis *axis = &frame->input[j];
        valid = json_unpack(json_array_get(inputs, j), "{ss sF sF sF sF s?{sF sF sF}}", "name",
                            &axis->name, "min", &axis->min, "max", &axis->max, "mean", &axis->mean,
                            "deviation", &axis->deviation, "asinh", "centre", &axis->centre,
                            "width", &axis->width, "spread", &axis->spread) == 0 &&
                axis->width >= 0 && lsm_axis_pace(axis, axis->mean) > 0 &&
                lsm_axis_spread(axis) > 0 && axis->min < axis->max &&
                isfinite(lsm_axis_range(axis)) && axis->deviation > 0 &&
                lsm_time_read(json_object_get(json_array_get(inputs, j), "time"), axis);
    }
    return valid ? lsm_model_own_names(job, self) : lsm_json_damaged(job, "frame");
}

static lissom_status read_fit(const lsm_job *job, json_t *root, const char *key, lissom_model *self,
                              lsm_spec *spec, lsm_setting *setting)
{
    const char *smoother = NULL, *kernel = NULL;
    json_t *bandwidth = NULL;
    bool valid = json_unpack(json_object_get(root, key), "{ss ss si so sF}", "smoother", &smoother,
                             "kernel", &kernel, "degree", &spec->degree, "bandwidth", &bandwidth,
                             "gamma", &setting->gamma) == 0 &&
                 setting->gamma >= 0 &&
                 lsm_json_read_numbers(bandwidth, self->frame.inputs, setting->bandwidth);
    for (size_t j = 0; valid && j < self->frame.inputs; j++) {
        valid = setting->bandwidth[j] > 0;
    }
    const lissom_status status =
        valid ? lsm_model_specify(job, self, smoother, kernel, spec) : LISSOM_ERROR_USAGE;
    return status == LISSOM_ERROR_USAGE ? lsm_json_damaged(job, key) : status;
}

static lissom_status read_criterion(const lsm_job *job, json_t *json, lissom_model *self)
{
    const char *name = NULL;
    json_t *value = NULL;
    int tuned = 0, at_edge = 0, unsettled = 0;

    if (json_unpack(json, "{ss so sb sb sb}", "name", &name, "value", &value, "tuned", &tuned,
                    "at_edge", &at_edge, "unsettled", &unsettled) == 0) {
        self->criterion = lsm_criterion_find(name);
    }
    self->criterion_value = json_is_number(value) ? json_number_value(value) : INFINITY;
    self->tuned = tuned != 0;
    self->at_edge = at_edge != 0;
    self->unsettled = unsettled != 0;
    return self->criterion != NULL ? LISSOM_OK : lsm_json_damaged(job, "criterion");
}

static lissom_status read_lag(const lsm_job *job, json_t *json, lissom_model *self)
{
    self->lag = (size_t)json_integer_value(json);
    return !self->criterion->takes_lag || (json_is_integer(json) && json_integer_value(json) >= 0)
               ? LISSOM_OK
               : lsm_json_damaged(job, "lag");
}

/* The file holds only a plug-in's name. The code comes from the caller's options, or not at all. */
static lissom_status read_plugin(lsm_job *job, const json_t *root, const lissom_options *options,
                                 lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    const char *name = json_string_value(json_object_get(root, "plugin"));
    const bool given = lsm_plugin_is_given(&options->plugin);

    if (name == NULL) {
        return given || options->smoother.text[0] != '\0'
                   ? lsm_fail(job->error, LISSOM_ERROR_USAGE,
                              "option 'smoother' applies only to a model fitted with a plug-in")
                   : LISSOM_OK;
    }
    if (!given) {
        return lsm_fail(
            job->error, LISSOM_ERROR_USAGE,
            "the model was fitted with the plug-in '%s', and never loads code by itself: "
            "give the plug-in's path again as the option 'smoother'",
            name);
    }
    LSM_TRY(lsm_model_plug_in(job, self, &options->plugin));
    if (strcmp(name, self->plugin.smoother.name) != 0) {
        status = lsm_fail(job->error, LISSOM_ERROR_USAGE,
                          "the model was fitted with the plug-in '%s', not '%s'", name,
                          self->plugin.smoother.name);
    }
out:
    return status;
}

/* How the curve was chosen: by a criterion, or as an average. */
static lissom_status read_choice(const lsm_job *job, json_t *root, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    json_t *members = NULL;
    json_int_t repeats = 0;
    int automatic = 0;

    if (json_unpack(root, "{sb sI s?o}", "automatic", &automatic, "repeats", &repeats, "members",
                    &members) != 0 ||
        repeats < 0) {
        return lsm_json_damaged(job, "automatic");
    }
    self->automatic = automatic != 0;
    self->repeats = (size_t)repeats;
    if (members != NULL) {
        return !lsm_ensemble_read(members, &self->ensemble) ? lsm_json_damaged(job, "members")
               : !lsm_claims_read(json_object_get(root, "claims"), &self->claims)
                   ? lsm_json_damaged(job, "claims")
                   : LISSOM_OK;
    }
    LSM_TRY(read_criterion(job, json_object_get(root, "criterion"), self));
    LSM_TRY(read_lag(job, json_object_get(root, "lag"), self));
out:
    return status;
}

static lissom_status read_sums(const lsm_job *job, const json_t *root, const char *key,
                               lsm_list *sums, lsm_spec *spec)
{
    const json_t *json = json_object_get(root, key);
    spec->sums = json != NULL ? sums : NULL;
    return json != NULL ? lsm_packed_read(job, json, key, sums) : LISSOM_OK;
}

static lissom_status solve(const lsm_job *job, const json_t *root, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    lsm_list sums = {.size = sizeof(double)}, pilot_sums = sums;

    LSM_TRY(read_sums(job, root, "sums", &sums, &self->spec));
    LSM_TRY(read_sums(job, root, "pilot_sums", &pilot_sums, &self->pilot.spec));
    LSM_TRY(lsm_fit_solve(job, &self->spec, self->store, &self->setting, lsm_model_accuracy(self),
                          &self->fit));
    LSM_TRY(lsm_model_complete(job, self));
out:
    self->spec.sums = self->pilot.spec.sums = NULL;
    free(sums.items);
    free(pilot_sums.items);
    return status;
}

static lissom_status read_model(lsm_job *job, json_t *root, const lissom_options *options,
                                lsm_depth depth, lissom_model *self)
{
    lissom_status status = LISSOM_OK;
    errno = 0;
    LSM_TRY(read_plugin(job, root, options, self));
    LSM_TRY(read_frame(job, json_object_get(root, "frame"), self));
    LSM_TRY(read_choice(job, root, self));
    LSM_TRY(read_fit(job, root, "fit", self, &self->spec, &self->setting));
    LSM_TRY(read_fit(job, root, "pilot", self, &self->pilot.spec, &self->pilot.setting));
    LSM_TRY(read_fit(job, root, "slope_pilot", self, &self->slope_pilot.spec,
                     &self->slope_pilot.setting));
    if ((self->criterion == NULL) != (self->spec.smoother == &lsm_average)) {
        return lsm_json_damaged(job, "fit");
    }
    if (!lsm_noise_read(json_object_get(root, "noise"), self->frame.inputs, &self->noise)) {
        return lsm_json_damaged(job, "noise");
    }
    if (depth == LSM_OUTLINE) {
        return LISSOM_OK;
    }
    LSM_TRY(lsm_tallies_read(job, json_object_get(root, "tallies"), &self->frame, &self->store));
    if (json_is_null(json_object_get(root, "working_tallies"))) {
        self->working = self->store;
    } else {
        LSM_TRY(lsm_tallies_read(job, json_object_get(root, "working_tallies"), &self->frame,
                                 &self->working));
    }
    LSM_TRY(solve(job, root, self));
out:
    /* A plug-in can fail for reasons of its own, which it has given. */
    return status == LISSOM_ERROR_NUMERIC && !lsm_plugin_is_given(&options->plugin)
               ? lsm_json_damaged(job, "fit")
               : status;
}

lissom_status lsm_model_from_json(const lsm_job *job, json_t *json, const lissom_options *options,
                                  lsm_depth depth, lissom_model **model)
{
    lissom_status status = LISSOM_OK;
    lsm_job own = *job; /* which a plug-in may confine to one thread */

    *model = NULL;
    LSM_TRY(lsm_model_create(job, model));
    LSM_TRY(read_model(&own, json, options, depth, *model));
out:
    return lsm_model_deliver(model, status);
}

lissom_status lissom_model_load(const char *json, size_t length, const lissom_options *options,
                                lissom_model **model, lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_call call = lsm_call_begin(options, error);
    json_t *body = NULL;

    *model = NULL;
    LSM_TRY(lsm_job_report(&call.job, "opening the model"));
    LSM_TRY(lsm_document_read(&call.job, json, length, &body));
    LSM_TRY(json_object_get(body, "groups") != NULL
                ? lsm_groups_from_json(&call.job, body, call.options, model)
                : lsm_model_from_json(&call.job, body, call.options, LSM_SOLVED, model));
out:
    json_decref(body);
    return lsm_model_deliver(model, lsm_call_end(&call, status));
}
