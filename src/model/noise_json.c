/* The noise in a saved model. */
#include "model/format.h"

#include <math.h>

json_t *lsm_noise_json(const lsm_noise *noise)
{
    json_t *terms = json_array();
    for (size_t k = 0; k < noise->variance.count; k++) {
        const lsm_variance_term *term = &noise->variance.terms[k];
        terms = lsm_json_append(
            terms, json_pack("{si sf so so}", "input", (int)term->input, "df", term->df, "centre",
                             lsm_json_numbers(term->count, term->centre), "log_variance",
                             lsm_json_numbers(term->count, term->log_variance)));
    }
    const lsm_robust *robust = &noise->robust;
    json_t *json = json_pack("{sf sf sf so so sI sf}", "sigma", noise->sigma, "nu", noise->nu,
                             "row_sigma", noise->row_sigma, "variance", terms, "shape",
                             lsm_json_numbers(LSM_SHAPE_POINTS, noise->shape.quantile),
                             "series_points", (json_int_t)noise->series_points, "rho", noise->rho);
    if (noise->series_points > 0) {
        json = lsm_json_set(json, "neighbours", json_integer((json_int_t)noise->neighbours));
        json = lsm_json_set(json, "lag_one", json_real(noise->lag_one));
        json = lsm_json_set(json, "white", json_real(noise->white));
    }
    if (lsm_outcomes_are_two(noise->outcomes)) {
        json = lsm_json_set(json, "outcomes",
                            json_pack("[ff]", noise->outcomes.low, noise->outcomes.high));
    }
    return robust->function == NULL
               ? json
               : lsm_json_set(json, "robust",
                              json_pack("{ss sf sf sf sf sb sI}", "function",
                                        robust->function->name, "constant", robust->constant,
                                        "scale", robust->scale, "reject", robust->reject,
                                        "mean_weight", robust->mean_weight, "scale_is_local",
                                        noise->scale_is_local, "aside", (json_int_t)noise->aside));
}

static bool read_robust(json_t *json, lsm_noise *noise)
{
    lsm_robust *robust = &noise->robust;
    const char *function = "";
    json_int_t aside = 0;
    int local = 0;
    const bool whole = json_unpack(json, "{ss sF sF sF sF sb sI}", "function", &function,
                                   "constant", &robust->constant, "scale", &robust->scale, "reject",
                                   &robust->reject, "mean_weight", &robust->mean_weight,
                                   "scale_is_local", &local, "aside", &aside) == 0;

    robust->function = lsm_weight_function_find(function);
    noise->scale_is_local = local != 0;
    noise->aside = (size_t)aside;
    return whole && robust->function != NULL && robust->scale > 0 && robust->mean_weight >= 0 &&
           aside >= 0;
}

static bool read_outcomes(json_t *json, lsm_outcomes *outcomes)
{
    return json_unpack(json, "[FF!]", &outcomes->low, &outcomes->high) == 0 &&
           lsm_outcomes_are_two(*outcomes);
}

static bool read_series(json_t *json, lsm_noise *noise)
{
    json_int_t neighbours = 0;
    const bool whole = json_unpack(json, "{sI sF sF}", "neighbours", &neighbours, "lag_one",
                                   &noise->lag_one, "white", &noise->white) == 0;

    noise->neighbours = (size_t)neighbours;
    return whole && neighbours >= 0 && fabs(noise->lag_one) <= 1 && noise->white >= 0 &&
           noise->white < 1;
}

static bool read_term(json_t *json, size_t inputs, lsm_variance_term *term)
{
    json_t *centre = NULL, *log_variance = NULL;
    int input = -1;
    bool valid = json_unpack(json, "{si sF so so}", "input", &input, "df", &term->df, "centre",
                             &centre, "log_variance", &log_variance) == 0;

    term->input = (size_t)input;
    term->count = json_array_size(centre);
    valid = valid && term->input < inputs && term->count >= 2 && term->count <= LSM_MAX_GROUPS &&
            lsm_json_read_numbers(centre, term->count, term->centre) &&
            lsm_json_read_numbers(log_variance, term->count, term->log_variance);
    for (size_t k = 1; valid && k < term->count; k++) {
        valid = term->centre[k] > term->centre[k - 1];
    }
    return valid;
}

bool lsm_noise_read(json_t *json, size_t inputs, lsm_noise *noise)
{
    json_t *terms = NULL, *shape = NULL, *robust = NULL, *outcomes = NULL;
    json_int_t points = 0;
    bool valid = json_unpack(json, "{sF sF sF so so sI sF s?o s?o}", "sigma", &noise->sigma, "nu",
                             &noise->nu, "row_sigma", &noise->row_sigma, "variance", &terms,
                             "shape", &shape, "series_points", &points, "rho", &noise->rho,
                             "robust", &robust, "outcomes", &outcomes) == 0 &&
                 (outcomes == NULL || read_outcomes(outcomes, &noise->outcomes)) && points >= 0 &&
                 fabs(noise->rho) < 1 && (robust == NULL || read_robust(robust, noise)) &&
                 noise->sigma >= 0 && noise->nu > 0 && json_is_array(terms) &&
                 json_array_size(terms) <= LSM_MAX_VARIANCE_TERMS &&
                 lsm_json_read_numbers(shape, LSM_SHAPE_POINTS, noise->shape.quantile);
    noise->series_points = (size_t)points;
    valid = valid && (points == 0 || read_series(json, noise));
    for (size_t k = 0; valid && k < json_array_size(terms); k++) {
        valid = read_term(json_array_get(terms, k), inputs, &noise->variance.terms[k]);
        noise->variance.count++;
    }
    return valid;
}
