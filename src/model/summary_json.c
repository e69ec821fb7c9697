#include "model/summary.h"
#include "model/times.h"

#include <math.h>

json_t *lsm_inputs_json(const lsm_frame *frame)
{
    json_t *inputs = json_array();
    for (const lsm_axis *axis = frame->input; axis < frame->input + frame->inputs; axis++) {
        json_t *own = json_pack("{ss sf sf sf sf}", "name", axis->name, "min", axis->min, "max",
                                axis->max, "mean", axis->mean, "deviation", axis->deviation);
        if (axis->width > 0) {
            own = lsm_json_set(own, "asinh",
                               json_pack("{sf sf sf}", "centre", axis->centre, "width", axis->width,
                                         "spread", axis->spread));
        }
        if (axis->time != LISSOM_TIME_NONE) {
            own = lsm_json_set(own, "time", lsm_time_json(axis));
        }
        inputs = lsm_json_append(inputs, own);
    }
    return inputs;
}

static json_t *add_band(json_t *root, const lsm_frame *frame, const lsm_band_facts *band)
{
    const lsm_tube *tube = &band->tube;

    root = lsm_json_set(root, "outside", json_integer((json_int_t)band->outside));
    root = lsm_json_set(root, "unsupported", json_integer((json_int_t)band->unsupported));
    if (band->slope != LSM_NO_SLOPE) {
        root = lsm_json_set(root, "deriv",
                            json_pack("{ss ss*}", "input", frame->input[band->slope].name, "unit",
                                      band->slope_unit != NULL ? band->slope_unit->name : NULL));
    }
    if (band->interval == LSM_NO_INTERVAL) {
        return root;
    }
    root = lsm_json_set(root, "band",
                        json_pack("{ss sf ss sf}", "interval", lsm_interval_names[band->interval],
                                  "level", band->level, "bias", band->bias->name, "critical",
                                  band->critical));
    if (band->interval == LSM_SIMULTANEOUS) {
        json_t *facts = json_pack("{sf sf sb}", "nu", tube->nu, "critical", tube->critical,
                                  "simulated", tube->simulated);
        static const char *const names[] = {"kappa0", "zeta0", "kappa2", "zeta1", "m0"};
        const double constants[] = {tube->kappa0, tube->zeta0, tube->kappa2, tube->zeta1, tube->m0};
        for (size_t k = 0; k < sizeof names / sizeof names[0]; k++) {
            facts = isfinite(constants[k]) ? lsm_json_set(facts, names[k], json_real(constants[k]))
                                           : facts;
        }
        root = lsm_json_set(root, "tube", facts);
    }
    return root;
}

static json_t *noise_json(const lissom_model *model)
{
    const lsm_noise *noise = &model->noise;
    const lsm_weight_function *function = noise->robust.function;
    json_t *json =
        json_pack("{ss ss ss}", "variance", noise->variance.count > 0 ? "varying" : "constant",
                  "correlation", noise->series_points > 0 ? "serial" : "none", "robust",
                  function != NULL ? function->name : "none");

    if (noise->series_points > 0) {
        json = lsm_json_set(json, "rho", json_real(noise->lag_one));
    }
    if (function != NULL) {
        json = lsm_json_set(json, "aside", json_integer((json_int_t)noise->aside));
        json = lsm_json_set(json, "converged", json_boolean(!model->unsettled));
    }
    return function != NULL && function->most > 0
               ? lsm_json_set(json, "constant", json_real(noise->robust.constant))
               : json;
}

static json_t *terms_json(const lsm_frame *frame, const lsm_term_facts *terms)
{
    json_t *list = json_array();
    for (size_t j = 0; j < terms->count; j++) {
        list = lsm_json_append(list,
                               json_pack("{ss so sb so}", "name", frame->input[j].name, "df",
                                         lsm_json_number(terms->df[j]), "effect", terms->effect[j],
                                         "critical", lsm_json_number(terms->critical[j])));
    }
    return list;
}

static json_t *relevance_json(const lissom_model *model)
{
    json_t *list = json_array();
    for (const size_t *j = model->ranking; j < model->ranking + model->ranked; j++) {
        list = lsm_json_append(list, json_pack("{ss so}", "name", model->frame.input[*j].name,
                                               "share", lsm_json_number(model->relevance[*j])));
    }
    return list;
}

static json_t *add_parameters(json_t *root, const lissom_model *model)
{
    double bandwidth[LISSOM_MAX_INPUTS];
    for (size_t j = 0; j < model->frame.inputs; j++) {
        bandwidth[j] = lsm_model_bandwidth(model, j);
    }
    root = lsm_json_set(root, "kernel", json_string(model->spec.kernel));
    root = lsm_json_set(root, "bandwidth", lsm_json_numbers(model->frame.inputs, bandwidth));
    if (model->spec.smoother->gamma_unit != NULL) {
        root = lsm_json_set(root, "gamma", lsm_json_number(lsm_model_gamma(model)));
    }
    if (model->spec.degree >= 0) {
        root = lsm_json_set(root, "degree", json_integer(model->spec.degree));
    }
    root = lsm_json_set(root, "criterion",
                        json_pack("{ss so sb sb}", "name", model->criterion->name, "value",
                                  lsm_json_number(model->criterion_value), "tuned", model->tuned,
                                  "at_edge", model->at_edge));
    return model->criterion->takes_lag
               ? lsm_json_set(root, "lag", json_integer((json_int_t)model->lag))
               : root;
}

static json_t *place_json(const lsm_axis *axis, double share)
{
    const double x = lsm_axis_unscale(axis, share);
    return axis->time != LISSOM_TIME_NONE ? json_string(lsm_time_show(axis, x).text) : json_real(x);
}

static json_t *ranges_json(const lissom_model *model, double sign)
{
    json_t *ranges = json_array();
    for (const lsm_trend *trend = model->claims.trends;
         trend < model->claims.trends + model->claims.count; trend++) {
        if (trend->sign == sign) {
            const lsm_axis *axis = &model->frame.input[0];
            ranges = lsm_json_append(ranges, json_pack("[oo]", place_json(axis, trend->from),
                                                       place_json(axis, trend->to)));
        }
    }
    return ranges;
}

json_t *lsm_summary_json(const lissom_model *model, const lsm_band_facts *band,
                         const lsm_term_facts *terms)
{
    const lsm_frame *frame = &model->frame;
    json_t *root = json_pack(
        "{sI sI ss so ss so so}", "rows", (json_int_t)frame->rows, "dropped",
        (json_int_t)frame->dropped, "response", frame->response, "inputs", lsm_inputs_json(frame),
        "smoother", model->automatic ? "auto" : model->spec.smoother->name, "df",
        lsm_json_number(model->traits.df), "sigma", lsm_json_number(lsm_model_sigma(model)));

    root = model->criterion != NULL ? add_parameters(root, model) : root;
    if (model->repeats > 0) {
        root = lsm_json_set(root, "repeats", json_integer((json_int_t)model->repeats));
    }
    if (model->claims.made) {
        root = lsm_json_set(root, "shape",
                            json_pack("{sb sb so so}", "rules_out_flat", model->claims.not_flat,
                                      "rules_out_line", model->claims.not_straight, "rising",
                                      ranges_json(model, 1), "falling", ranges_json(model, -1)));
    }
    root = lsm_json_set(root, "noise", noise_json(model));
    if (model->traits.rank > 0) {
        root = lsm_json_set(root, "approximation",
                            json_pack("{sI}", "rank", (json_int_t)model->traits.rank));
    }
    if (model->ranked > 0) {
        root = lsm_json_set(root, "relevance", relevance_json(model));
    }
    if (terms->count > 0) {
        root = lsm_json_set(root, "terms", terms_json(frame, terms));
    }
    return band != NULL ? add_band(root, frame, band) : root;
}
