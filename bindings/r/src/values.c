#include "values.h"

#include <math.h>

static void set_text(SEXP strings, size_t index, const char *text)
{
    SET_STRING_ELT(strings, (R_xlen_t)index, text != NULL ? Rf_mkCharCE(text, CE_UTF8) : NA_STRING);
}

/* The list protects the new vector. */
static SEXP add_vector(SEXP list, size_t index, SEXPTYPE type, size_t length)
{
    return SET_VECTOR_ELT(list, (R_xlen_t)index, Rf_allocVector(type, (R_xlen_t)length));
}

SEXP result_to_r(const lissom_result *result)
{
    const size_t rows = lissom_result_rows(result), count = lissom_result_columns(result);
    SEXP columns = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, (R_xlen_t)count));
    const double missing = NA_REAL;
    for (size_t c = 0; c < count; c++) {
        const double *from = lissom_result_values(result, c);
        double *to = REAL(add_vector(columns, c, REALSXP, rows));
        for (size_t i = 0; i < rows; i++) {
            to[i] = isnan(from[i]) ? missing : from[i];
        }
        set_text(names, c, lissom_result_name(result, c));
    }
    Rf_setAttrib(columns, R_NamesSymbol, names);
    UNPROTECT(2);
    return columns;
}

static SEXP object_to_r(json_t *object)
{
    SEXP list = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)json_object_size(object)));
    SEXP names = PROTECT(Rf_allocVector(STRSXP, Rf_xlength(list)));
    size_t index = 0;
    for (void *at = json_object_iter(object); at != NULL; at = json_object_iter_next(object, at)) {
        SET_VECTOR_ELT(list, (R_xlen_t)index, json_to_r(json_object_iter_value(at)));
        set_text(names, index++, json_object_iter_key(at));
    }
    Rf_setAttrib(list, R_NamesSymbol, names);
    UNPROTECT(2);
    return list;
}

static SEXP array_to_r(json_t *array)
{
    const size_t count = json_array_size(array);
    SEXP list = PROTECT(Rf_allocVector(VECSXP, (R_xlen_t)count));
    bool numbers = count > 0, strings = count > 0;
    for (size_t i = 0; i < count; i++) {
        json_t *item = json_array_get(array, i);
        numbers = numbers && (json_is_number(item) || json_is_null(item));
        strings = strings && json_is_string(item);
        SET_VECTOR_ELT(list, (R_xlen_t)i, json_to_r(item));
    }
    SEXP value = Rf_coerceVector(list, numbers ? REALSXP : strings ? STRSXP : VECSXP);
    UNPROTECT(1);
    return value;
}

SEXP json_to_r(json_t *json)
{
    switch (json_typeof(json)) {
    case JSON_OBJECT:
        return object_to_r(json);
    case JSON_ARRAY:
        return array_to_r(json);
    case JSON_STRING:
        return text_to_r(json_string_value(json));
    case JSON_TRUE:
    case JSON_FALSE:
        return Rf_ScalarLogical(json_is_true(json));
    case JSON_NULL:
        return Rf_ScalarReal(NA_REAL);
    default:
        return Rf_ScalarReal(json_number_value(json));
    }
}

SEXP outline_to_r(const lissom_model *model)
{
    const char *fields[] = {"inputs",   "times", "groups",   "failures",
                            "response", "by",    "additive", ""};
    const size_t inputs = lissom_model_inputs(model), groups = lissom_model_groups(model);
    SEXP outline = PROTECT(Rf_mkNamed(VECSXP, fields));
    SEXP names = add_vector(outline, 0, STRSXP, inputs);
    SEXP times = add_vector(outline, 1, INTSXP, inputs);
    SEXP labels = add_vector(outline, 2, STRSXP, groups);
    SEXP failures = add_vector(outline, 3, STRSXP, groups);
    for (size_t j = 0; j < inputs; j++) {
        set_text(names, j, lissom_model_input_name(model, j));
        INTEGER(times)[j] = (int)lissom_model_input_time(model, j);
    }
    for (size_t g = 0; g < groups; g++) {
        lissom_error error;
        const bool failed = lissom_model_group_status(model, g, &error) != LISSOM_OK;
        set_text(labels, g, lissom_model_group_label(model, g));
        set_text(failures, g, failed ? error.message : NULL);
    }
    SET_VECTOR_ELT(outline, 4, text_to_r(lissom_model_response_name(model)));
    SET_VECTOR_ELT(outline, 5, text_to_r(lissom_model_groups_name(model)));
    SET_VECTOR_ELT(outline, 6, Rf_ScalarLogical(lissom_model_is_additive(model) != 0));
    UNPROTECT(1);
    return outline;
}

SEXP option_table_to_r(void)
{
    static const char *const stages[] = {
        [LISSOM_STAGE_FIT] = "fit", [LISSOM_STAGE_BAND] = "band", [LISSOM_STAGE_BOTH] = "both"};
    const char *fields[] = {"name", "values", "stage", "help", ""};
    size_t count = 0;
    while (lissom_option_at(count) != NULL) {
        count++;
    }
    SEXP table = PROTECT(Rf_mkNamed(VECSXP, fields));
    SEXP names = add_vector(table, 0, STRSXP, count), values = add_vector(table, 1, STRSXP, count);
    SEXP stage = add_vector(table, 2, STRSXP, count), help = add_vector(table, 3, STRSXP, count);
    for (size_t i = 0; i < count; i++) {
        const lissom_option_info *option = lissom_option_at(i);
        set_text(names, i, option->name);
        set_text(values, i, option->argument != NULL ? option->argument : "TRUE|FALSE");
        set_text(stage, i, stages[option->stage]);
        set_text(help, i, option->help);
    }
    UNPROTECT(1);
    return table;
}
