/* Opening a saved model. Nothing in the file is trusted. */
#include "model/document.h"
#include "model/format.h"
#include "model/groups/groups.h"
#include "model/model.h"
#include "model/times.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { MAX_TALLIES = 8 };

/* json_unpack allocates, and fails alike for want of memory and for a wrong part. */
static lissom_status damaged(const lsm_job *job, const char *part)
{
    if (errno == ENOMEM) {
        return lsm_fail_memory(job->error);
    }
    return lsm_fail(job->error, LISSOM_ERROR_MODEL, "the model is damaged: its '%s' is not valid",
                    part);
}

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
    return valid ? lsm_model_own_names(job, self) : damaged(job, "frame");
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
    return status == LISSOM_ERROR_USAGE ? damaged(job, key) : status;
}

static lissom_status read_list(const lsm_job *job, const json_t *array, lsm_list *list)
{
    const size_t width = list->size / sizeof(double), count = json_array_size(array) / width;
    if (lsm_list_extend(list, count) == NULL) {
        return lsm_fail_memory(job->error);
    }
    return lsm_json_read_numbers(array, count * width, list->items) ? LISSOM_OK
                                                                    : damaged(job, "tallies");
}

/* No more rows than the frame has, each with a weight, inside the box; a series in its order. */
static bool is_sound(const lsm_tally *tally, const lsm_frame *frame)
{
    double rows = 0;
    bool sound = true;
    for (size_t i = 0; i < tally->points.count; i++) {
        const lsm_point *point = lsm_list_at(&tally->points, i);
        rows += point->count;
        sound = sound && point->count >= 1 && point->weight > 0 && point->scatter >= 0;
        if (i > 0 && tally->grain.form == LSM_SERIES) {
            sound = sound &&
                    ((const lsm_point *)lsm_list_at(&tally->points, i - 1))->x[0] <= point->x[0];
        }
        for (size_t j = 0; j < tally->inputs; j++) {
            sound = sound && point->x[j] >= 0 && point->x[j] <= 1;
        }
    }
    for (size_t i = 0; i < tally->cells.count; i++) {
        const lsm_cell *cell = lsm_list_at(&tally->cells, i);
        rows += cell->count;
        sound = sound && tally->grain.form == LSM_CELLS && cell->count >= 1 && cell->moments[0] > 0;
    }
    return sound && rows >= 2 && rows <= (double)frame->rows;
}

static lissom_status read_axes(const lsm_job *job, const json_t *json, const lsm_frame *frame,
                               lsm_tally *tally)
{
    lissom_status status = LISSOM_OK;
    lsm_axes *axes = &tally->axes;

    *tally = lsm_tally_start(frame->inputs, (lsm_grain){.form = LSM_AXES});
    axes->count = json_number_value(json_object_get(json, "count"));
    axes->squares = json_number_value(json_object_get(json, "squares"));
    LSM_TRY(read_list(job, json_object_get(json, "cuts"), &axes->cuts));
    LSM_TRY(read_list(job, json_object_get(json, "segments"), &axes->segments));
    LSM_TRY(read_list(job, json_object_get(json, "pairs"), &axes->pairs));
    status = lsm_axes_are_sound(axes, frame) ? LISSOM_OK : damaged(job, "tallies");
out:
    return status;
}

static lissom_status read_tally(const lsm_job *job, const json_t *json, const lsm_frame *frame,
                                lsm_tally *tally)
{
    lissom_status status = LISSOM_OK;
    const json_t *levels = json_object_get(json, "levels");
    const char *form = json_string_value(json_object_get(json, "form"));
    lsm_grain grain = {.form = LSM_CELLS, .rho = json_number_value(json_object_get(json, "rho"))};
    double level[LSM_CELL_INPUTS];

    const bool on_axes = frame->additive && frame->inputs > 1;
    if (on_axes && form != NULL && strcmp(form, lsm_form_names[LSM_AXES]) == 0) {
        return read_axes(job, json, frame, tally);
    }
    while (form != NULL && grain.form <= LSM_BINS &&
           strcmp(form, lsm_form_names[grain.form]) != 0) {
        grain.form++;
    }
    const size_t count = lsm_form_has_levels(grain.form) ? frame->inputs : 0;
    if (form == NULL || fabs(grain.rho) >= 1 || grain.form > LSM_BINS ||
        count > (on_axes ? 0 : LSM_CELL_INPUTS) || !lsm_json_read_numbers(levels, count, level)) {
        return damaged(job, "tallies");
    }
    for (size_t j = 0; j < count; j++) {
        if (level[j] < 0 || level[j] > LSM_MAX_LEVEL) {
            return damaged(job, "tallies");
        }
        grain.level[j] = (int)level[j];
    }
    *tally = lsm_tally_start(frame->inputs, grain);
    LSM_TRY(read_list(job, json_object_get(json, "points"), &tally->points));
    LSM_TRY(read_list(job, json_object_get(json, "cells"), &tally->cells));
    status = is_sound(tally, frame) ? LISSOM_OK : damaged(job, "tallies");
out:
    return status;
}

static lissom_status read_store(const lsm_job *job, const json_t *array, const lsm_frame *frame,
                                lsm_store **store)
{
    lissom_status status = LISSOM_OK;
    const size_t count = json_array_size(array);
    lsm_tally tallies[MAX_TALLIES] = {{0}};

    if (count == 0 || count > MAX_TALLIES) {
        return damaged(job, "tallies");
    }
    for (size_t i = 0; i < count; i++) {
        LSM_TRY(read_tally(job, json_array_get(array, i), frame, &tallies[i]));
    }
    LSM_TRY(lsm_store_adopt(job, frame, tallies, count, store));
out:
    for (size_t i = 0; i < count; i++) {
        lsm_tally_free(&tallies[i]);
    }
    return status;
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
    return self->criterion != NULL ? LISSOM_OK : damaged(job, "criterion");
}

static lissom_status read_lag(const lsm_job *job, json_t *json, lissom_model *self)
{
    self->lag = (size_t)json_integer_value(json);
    return !self->criterion->takes_lag || (json_is_integer(json) && json_integer_value(json) >= 0)
               ? LISSOM_OK
               : damaged(job, "lag");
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
        return damaged(job, "automatic");
    }
    self->automatic = automatic != 0;
    self->repeats = (size_t)repeats;
    if (members != NULL) {
        return !lsm_ensemble_read(members, &self->ensemble) ? damaged(job, "members")
               : !lsm_claims_read(json_object_get(root, "claims"), &self->claims)
                   ? damaged(job, "claims")
                   : LISSOM_OK;
    }
    LSM_TRY(read_criterion(job, json_object_get(root, "criterion"), self));
    LSM_TRY(read_lag(job, json_object_get(root, "lag"), self));
out:
    return status;
}

static lissom_status read_model(lsm_job *job, json_t *root, const lissom_options *options,
                                bool solves, lissom_model *self)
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
        return damaged(job, "fit");
    }
    if (!lsm_noise_read(json_object_get(root, "noise"), self->frame.inputs, &self->noise)) {
        return damaged(job, "noise");
    }
    if (!solves) {
        return LISSOM_OK;
    }
    LSM_TRY(read_store(job, json_object_get(root, "tallies"), &self->frame, &self->store));
    if (json_is_null(json_object_get(root, "working_tallies"))) {
        self->working = self->store;
    } else {
        LSM_TRY(read_store(job, json_object_get(root, "working_tallies"), &self->frame,
                           &self->working));
    }
    LSM_TRY(lsm_fit_solve(job, &self->spec, self->store, &self->setting, lsm_model_accuracy(self),
                          &self->fit));
    LSM_TRY(lsm_model_solve_pilot(job, self));
    LSM_TRY(lsm_model_rank_inputs(job, self));
out:
    /* A plug-in can fail for reasons of its own, which it has given. */
    return status == LISSOM_ERROR_NUMERIC && !lsm_plugin_is_given(&options->plugin)
               ? damaged(job, "fit")
               : status;
}

static lissom_status make_model(const lsm_job *job, json_t *json, const lissom_options *options,
                                bool solves, lissom_model **model)
{
    lissom_status status = LISSOM_OK;
    lsm_job own = *job; /* which a plug-in may confine to one thread */

    *model = NULL;
    LSM_TRY(lsm_model_create(job, model));
    LSM_TRY(read_model(&own, json, options, solves, *model));
out:
    return lsm_model_deliver(model, status);
}

lissom_status lsm_model_from_json(const lsm_job *job, json_t *json, const lissom_options *options,
                                  lissom_model **model)
{
    return make_model(job, json, options, true, model);
}

lissom_status lsm_outline_from_json(const lsm_job *job, json_t *json, const lissom_options *options,
                                    lissom_model **model)
{
    return make_model(job, json, options, false, model);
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
    const bool grouped = json_object_get(body, "groups") != NULL;
    LSM_TRY((grouped ? lsm_groups_from_json : lsm_model_from_json)(&call.job, body, call.options,
                                                                   model));
out:
    json_decref(body);
    return lsm_model_deliver(model, lsm_call_end(&call, status));
}
