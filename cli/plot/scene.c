#include "plot/scene.h"

#include "failure.h"
#include "plot/median.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CURVE_POINTS = 1000, SLICE_POINTS = 200, POINTS_A_BEND = 4, MOST_POINTS = 20000 };

static lissom_status read_summary(const lissom_model *model, const lissom_result *curve,
                                  json_t **summary, lissom_error *error)
{
    char *text = NULL;
    lissom_status status =
        lissom_model_summary(model, curve, LISSOM_FORMAT_JSON, NULL, &text, error);
    if (!status) {
        *summary = json_loads(text, 0, NULL);
        status = *summary ? LISSOM_OK : FAIL_MEMORY(error);
    }
    lissom_text_free(text);
    return status;
}

/* Each input's extent, its mean as `centre`, and the curve's degrees of freedom. */
static lissom_status read_inputs(scene *self, double *centre, double *df, lissom_error *error)
{
    json_t *summary = NULL;
    lissom_status status = read_summary(self->model, NULL, &summary, error);
    for (size_t i = 0; i < self->inputs && !status; i++) {
        self->extent[i].time = lissom_model_input_time(self->model, i);
        if (json_unpack(json_array_get(json_object_get(summary, "inputs"), i), "{s:F, s:F, s:F}",
                        "min", &self->extent[i].low, "max", &self->extent[i].high, "mean",
                        &centre[i]) != 0) {
            status = FAIL(error, LISSOM_ERROR_MODEL, "the model does not give its inputs' ranges");
        }
    }
    *df = json_number_value(json_object_get(summary, "df"));
    json_decref(summary);
    return status;
}

static lissom_status name_curve(scene *self, lissom_error *error)
{
    json_t *summary = NULL;
    lissom_status status = read_summary(self->model, self->curve, &summary, error);
    const char *interval = NULL;
    double level = 0;
    if (!status &&
        json_unpack(summary, "{s:{s:s, s:F}}", "band", "interval", &interval, "level", &level) ==
            0 &&
        strcmp(interval, "none") != 0) {
        snprintf(self->band, sizeof self->band, "%.10g%% %s %s", 100 * level, interval,
                 strcmp(interval, "prediction") == 0 ? "interval" : "band");
    }
    const char *response = lissom_model_response_name(self->model);
    const char *along =
        json_string_value(json_object_get(json_object_get(summary, "deriv"), "input"));
    const char *unit =
        json_string_value(json_object_get(json_object_get(summary, "deriv"), "unit"));
    if (along) {
        self->is_slope = true;
        self->response = self->truth = NULL;
    }
    if (!status && (along ? asprintf(&self->quantity, "slope of %s along %s%s%s", response, along,
                                     unit ? ", per " : "", unit ? unit : "")
                          : asprintf(&self->quantity, "%s", response)) < 0) {
        self->quantity = NULL;
        status = FAIL_MEMORY(error);
    }
    json_decref(summary);
    return status;
}

static lissom_status take_rows(scene *self, const dataset *data, size_t group, lissom_error *error)
{
    self->rows = data->rows;
    self->is_thinned = data->rows < table_rows(data->table);
    self->response = dataset_values(data, data->columns.response);
    self->truth = dataset_values(data, data->columns.truth);
    for (size_t i = 0; i < self->inputs; i++) {
        self->input[i] = dataset_values(data, data->columns.input[i]);
    }
    self->used = calloc(self->rows, sizeof *self->used);
    if (!self->used) {
        return FAIL_MEMORY(error);
    }
    const double *weights = dataset_values(data, data->columns.weights);
    const double *groups = dataset_values(data, data->columns.groups);
    for (size_t row = 0; row < self->rows; row++) {
        bool used = (!groups || groups[row] == (double)group) && isfinite(self->response[row]) &&
                    (!weights || weights[row] > 0);
        for (size_t i = 0; i < self->inputs; i++) {
            used = used && isfinite(self->input[i][row]);
        }
        self->used[row] = used;
        self->rows_used += used;
    }
    return LISSOM_OK;
}

static lissom_status find_aside(scene *self, const dataset *data, const lissom_options *options,
                                lissom_error *error)
{
    self->kept = calloc(self->rows, sizeof *self->kept);
    self->aside = calloc(self->rows, sizeof *self->aside);
    if (!self->kept || !self->aside) {
        return FAIL_MEMORY(error);
    }
    json_t *summary = NULL;
    lissom_result *own = NULL;
    lissom_status status = read_summary(self->model, NULL, &summary, error);
    const char *robust =
        json_string_value(json_object_get(json_object_get(summary, "noise"), "robust"));
    if (!status && self->response && !self->residuals && robust && strcmp(robust, "none") != 0) {
        status = lissom_model_residuals(self->model, data->view, options, &own, error);
    }
    const lissom_result *residuals = own ? own : self->residuals;
    const double *flags = residuals ? lissom_result_find(residuals, "aside") : NULL;
    for (size_t row = 0; row < self->rows; row++) {
        self->aside[row] = self->used[row] && flags && flags[row] > 0;
        self->kept[row] = self->used[row] && !self->aside[row];
        self->rows_aside += self->aside[row];
    }
    lissom_result_free(own);
    json_decref(summary);
    return status;
}

static lissom_status find_medians(const scene *self, double *centre, lissom_error *error)
{
    double *values = calloc(self->rows_used, sizeof *values);
    if (!values) {
        return FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < self->inputs; i++) {
        size_t count = 0;
        for (size_t row = 0; row < self->rows; row++) {
            if (self->used[row]) {
                values[count++] = self->input[i][row];
            }
        }
        centre[i] = median_in_place(values, count);
    }
    free(values);
    return LISSOM_OK;
}

static lissom_status set_input(const scene *self, lissom_data *at, size_t input,
                               const double *values, lissom_error *error)
{
    const lissom_status status = lissom_data_set_input(
        at, input, lissom_model_input_name(self->model, input), values, 1, error);
    return status ? status : lissom_data_set_time(at, input, self->extent[input].time, error);
}

/* A grid, or slices through `centre`: all in one call, so that the critical value is found once. */
static lissom_status evaluate(scene *self, bool is_grid, const double *centre,
                              const lissom_options *options, lissom_error *error)
{
    const size_t length = self->steps;
    const size_t rows = (is_grid ? length : self->inputs) * length;
    lissom_data *at = NULL;
    double *points = calloc(self->inputs * rows, sizeof *points);
    lissom_status status =
        points ? lissom_data_create(rows, self->inputs, &at, error) : FAIL_MEMORY(error);
    for (size_t i = 0; i < self->inputs && !status; i++) {
        double *column = points + i * rows;
        const range extent = self->extent[i];
        for (size_t row = 0; row < rows; row++) {
            const size_t step = is_grid && i == 1 ? row / length : row % length;
            const double share = (double)step / (double)(length - 1);
            column[row] = is_grid || row / length == i
                              ? fmin(extent.low + share * (extent.high - extent.low), extent.high)
                              : centre[i];
        }
        status = set_input(self, at, i, column, error);
    }
    if (!status) {
        status = lissom_model_curve(self->model, at, options, &self->curve, error);
    }
    lissom_data_free(at);
    free(points);
    return status;
}

/* A band that terms do not have, such as a slope's or a new row's, stays that of the whole curve.
 */
static lissom_status take_term_bands(scene *self, const lissom_options *options,
                                     lissom_error *error)
{
    enum { NAME, FIT, SE, LOWER, UPPER, COLUMNS };
    const size_t rows = lissom_result_rows(self->curve);
    const double *fit = lissom_result_find(self->curve, "fit");
    lissom_data *at = NULL;
    lissom_result *terms = NULL;
    lissom_status status = lissom_data_create(self->steps, self->inputs, &at, error);
    for (size_t i = 0; i < self->inputs && !status; i++) {
        status =
            set_input(self, at, i, lissom_result_values(self->curve, i) + i * self->steps, error);
    }
    if (!status) {
        status = lissom_model_terms(self->model, at, options, &terms, error);
    }
    if (!status) {
        self->lower = calloc(rows, sizeof *self->lower);
        self->upper = calloc(rows, sizeof *self->upper);
        status = self->lower && self->upper ? LISSOM_OK : FAIL_MEMORY(error);
    }
    for (size_t row = 0; row < rows && !status; row++) {
        const size_t first = row / self->steps * COLUMNS, step = row % self->steps;
        const double shift = fit[row] - lissom_result_values(terms, first + FIT)[step];
        self->lower[row] = shift + lissom_result_values(terms, first + LOWER)[step];
        self->upper[row] = shift + lissom_result_values(terms, first + UPPER)[step];
    }
    lissom_result_free(terms);
    lissom_data_free(at);
    return status == LISSOM_ERROR_USAGE ? LISSOM_OK : status;
}

lissom_status scene_create(scene *self, const lissom_model *model, const scene_request *asked,
                           const lissom_options *options, lissom_error *error)
{
    const dataset *data = asked->data;
    const size_t grid_steps = asked->grid_steps;
    *self = (scene){.model = model, .inputs = lissom_model_inputs(model)};
    self->steps = grid_steps > 0                          ? grid_steps
                  : self->inputs == 1 && !asked->is_small ? CURVE_POINTS
                                                          : SLICE_POINTS;
    const bool by_terms = lissom_model_is_additive(model) && self->inputs > 1 && grid_steps == 0;
    double centre[LISSOM_MAX_INPUTS] = {0};
    double df = 0;
    lissom_status status = read_inputs(self, centre, &df, error);
    if (self->inputs == 1) {
        self->steps = (size_t)fmin(fmax((double)self->steps, POINTS_A_BEND * df), MOST_POINTS);
    }
    if (!status && data) {
        status = take_rows(self, data, asked->group, error);
    }
    if (!status && self->rows_used > 0 && self->inputs > 1 && grid_steps == 0 && !by_terms) {
        status = find_medians(self, centre, error);
    }
    if (!status) {
        status = evaluate(self, grid_steps > 0, centre, options, error);
    }
    if (!status) {
        status = name_curve(self, error);
    }
    if (!status && by_terms) {
        status = take_term_bands(self, options, error);
    }
    if (!status && by_terms && data && !self->is_slope) {
        self->partial = calloc(self->rows + 1, sizeof *self->partial);
        status = self->partial
                     ? lissom_model_residuals(model, data->view, options, &self->residuals, error)
                     : FAIL_MEMORY(error);
    }
    if (!status && data) {
        status = find_aside(self, data, options, error);
    }
    if (!status) {
        status = lissom_model_summary(model, self->curve, LISSOM_FORMAT_CAPTION, NULL,
                                      &self->caption, error);
    }
    return status;
}

void scene_free(scene *self)
{
    free(self->used);
    free(self->partial);
    free(self->lower);
    free(self->upper);
    lissom_result_free(self->residuals);
    free(self->kept);
    free(self->aside);
    free(self->quantity);
    lissom_result_free(self->curve);
    lissom_text_free(self->caption);
}
