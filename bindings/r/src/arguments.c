#include "arguments.h"

#include <stdio.h>
#include <string.h>

typedef struct rows_call {
    SEXP function;
    const lissom_design *design;
    size_t count;
    const double *at;
    double *rows;
} rows_call;

static SEXP numbers_to_r(const double *values, size_t count)
{
    SEXP numbers = Rf_allocVector(REALSXP, (R_xlen_t)count);
    memcpy(REAL(numbers), values, count * sizeof *values);
    return numbers;
}

/* The function is that of as_plugin() in R/options.R, which checks the shape of the answer. */
static SEXP call_smoother(void *context)
{
    const rows_call *self = context;
    const lissom_design *design = self->design;
    SEXP x = PROTECT(numbers_to_r(design->x, design->points * design->inputs));
    SEXP at = PROTECT(numbers_to_r(self->at, self->count * design->inputs));
    SEXP bandwidth = PROTECT(numbers_to_r(design->bandwidth, design->inputs));
    SEXP weights = PROTECT(numbers_to_r(design->weights, design->points));
    SEXP call = PROTECT(Rf_lang5(self->function, x, at, bandwidth, weights));
    SEXP rows = PROTECT(Rf_eval(call, R_BaseEnv));
    memcpy(self->rows, REAL_RO(rows), self->count * design->points * sizeof *self->rows);
    UNPROTECT(6);
    return R_NilValue;
}

static lissom_status smoother_rows(void *context, const lissom_design *design, size_t count,
                                   const double *at, double *rows, lissom_error *error)
{
    if (session_call_back(call_smoother, &(rows_call){context, design, count, at, rows})) {
        return LISSOM_OK;
    }
    snprintf(error->message, sizeof error->message, "the function did not return");
    return LISSOM_ERROR_CANCELLED;
}

static lissom_status set_smoother(session *self, SEXP smoother)
{
    const lissom_plugin plugin = {.version = LISSOM_PLUGIN_VERSION,
                                  .name = text_from_r(list_field(smoother, "name"), 0),
                                  .context = list_field(smoother, "rows"),
                                  .rows = smoother_rows};
    return lissom_options_set_plugin(self->options, &plugin, &self->error);
}

void set_options(session *self, SEXP options)
{
    SEXP names = Rf_getAttrib(options, R_NamesSymbol);
    for (R_xlen_t i = 0; i < Rf_xlength(options); i++) {
        SEXP value = VECTOR_ELT(options, i);
        session_check(self, Rf_isString(value)
                                ? lissom_options_set(self->options, text_from_r(names, i),
                                                     text_from_r(value, 0), &self->error)
                                : set_smoother(self, value));
    }
}

static const double *values_of(SEXP column, R_xlen_t rows)
{
    if (Rf_xlength(column) != rows) {
        Rf_error("the columns differ in length");
    }
    return REAL_RO(column);
}

static lissom_status view_groups(SEXP groups, R_xlen_t rows, lissom_data *data, lissom_error *error)
{
    SEXP labels = list_field(groups, "labels");
    const size_t count = (size_t)Rf_xlength(labels);
    const char **texts = (const char **)R_alloc(count + 1, sizeof *texts);
    for (size_t g = 0; g < count; g++) {
        texts[g] = text_from_r(labels, (R_xlen_t)g);
    }
    return lissom_data_set_groups(data, text_from_r(list_field(groups, "name"), 0), texts, count,
                                  values_of(list_field(groups, "numbers"), rows), 1, error);
}

void view_columns(session *self, SEXP view, lissom_data **data)
{
    if (Rf_isNull(view)) {
        return;
    }
    lissom_error *error = &self->error;
    SEXP inputs = list_field(view, "inputs"), names = Rf_getAttrib(inputs, R_NamesSymbol);
    SEXP response = list_field(view, "response"), weights = list_field(view, "weights");
    SEXP groups = list_field(view, "groups");
    const R_xlen_t count = Rf_xlength(inputs), rows = Rf_xlength(list_field(view, "rows"));

    session_check(self, lissom_data_create((size_t)rows, (size_t)count, data, error));
    for (R_xlen_t j = 0; j < count; j++) {
        const lissom_time kind = (lissom_time)INTEGER_ELT(list_field(view, "times"), j);
        const double *values = values_of(VECTOR_ELT(inputs, j), rows);
        const char *name = text_from_r(names, j);
        session_check(self, lissom_data_set_input(*data, (size_t)j, name, values, 1, error));
        session_check(self, lissom_data_set_time(*data, (size_t)j, kind, error));
    }
    if (!Rf_isNull(response)) {
        const double *values = values_of(response, rows);
        const char *name = text_from_r(list_field(view, "response_name"), 0);
        session_check(self, lissom_data_set_response(*data, name, values, 1, error));
    }
    if (!Rf_isNull(weights)) {
        const double *values = values_of(weights, rows);
        session_check(self, lissom_data_set_weights(*data, "weights", values, 1, error));
    }
    if (!Rf_isNull(groups)) {
        session_check(self, view_groups(groups, rows, *data, error));
    }
}
