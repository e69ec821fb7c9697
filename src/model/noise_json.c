/* The noise in a saved model. */
#include "model/format.h"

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
    return json_pack("{sf sf so so}", "sigma", noise->sigma, "nu", noise->nu, "variance", terms,
                     "shape", lsm_json_numbers(LSM_SHAPE_POINTS, noise->shape.quantile));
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
    json_t *terms = NULL, *shape = NULL;
    bool valid = json_unpack(json, "{sF sF so so}", "sigma", &noise->sigma, "nu", &noise->nu,
                             "variance", &terms, "shape", &shape) == 0 &&
                 noise->sigma >= 0 && noise->nu > 0 && json_is_array(terms) &&
                 json_array_size(terms) <= LSM_MAX_VARIANCE_TERMS &&
                 lsm_json_read_numbers(shape, LSM_SHAPE_POINTS, noise->shape.quantile);
    for (size_t k = 0; valid && k < json_array_size(terms); k++) {
        valid = read_term(json_array_get(terms, k), inputs, &noise->variance.terms[k]);
        noise->variance.count++;
    }
    return valid;
}
