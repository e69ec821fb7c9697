/* The host's options, plug-in and data, as the library takes them. */
#ifndef LISSOM_MEX_ARGUMENTS_H
#define LISSOM_MEX_ARGUMENTS_H

#include "call.h"
#include "interrupts.h"

enum { NUMBER_LETTERS = 26 };

/* The function is private/plugin_rows.m around the user's: it gives the rows, or a message. */
static lissom_status ask_host(void *function, const lissom_design *design, size_t count,
                              const double *at, double *rows, lissom_error *error)
{
    mxArray *in[] = {function, matrix_of(design->inputs, design->points, design->x),
                     matrix_of(design->points, 1, design->weights),
                     matrix_of(design->inputs, count, at),
                     matrix_of(1, design->inputs, design->bandwidth)};
    const int given = sizeof in / sizeof in[0];
    mxArray *answer = NULL;
    const bool answered = mexCallMATLABWithTrap(1, &answer, given, in, "feval") == NULL;
    const bool sound =
        answered && is_numbers(answer) && mxGetNumberOfElements(answer) == count * design->points;

    if (sound) {
        memcpy(rows, mxGetPr(answer), count * design->points * sizeof *rows);
    } else if (answered && mxIsChar(answer)) {
        snprintf(error->message, sizeof error->message, "%s", text_or_null(answer));
    }
    for (int k = 1; k < given; k++) {
        mxDestroyArray(in[k]);
    }
    if (answered) {
        mxDestroyArray(answer);
    }
    return interrupted ? LISSOM_ERROR_CANCELLED : sound ? LISSOM_OK : LISSOM_ERROR_USAGE;
}

static lissom_status read_plugin(call *self)
{
    const mxArray *given = self->in[PLUGIN];
    if (mxIsEmpty(given)) {
        return LISSOM_OK;
    }
    if (mxIsChar(given)) {
        return lissom_options_set(self->options, "smoother", text_or_null(given), &self->error);
    }
    if (!mxIsCell(given) || mxGetNumberOfElements(given) != 2) {
        return refuse(self, "smoother", "must be a name, a path or a function handle");
    }
    const lissom_plugin plugin = {.version = LISSOM_PLUGIN_VERSION,
                                  .name = text_or_null(mxGetCell(given, 0)),
                                  .context = mxGetCell(given, 1),
                                  .rows = ask_host};
    return lissom_options_set_plugin(self->options, &plugin, &self->error);
}

/* As the command line would have it; NULL if it has no such form. */
static const char *value_as_text(const mxArray *value)
{
    if (value != NULL && mxIsLogicalScalar(value)) {
        return mxIsLogicalScalarTrue(value) ? "true" : "false";
    }
    if (!is_numbers(value) || mxIsEmpty(value)) {
        return text_or_null(value);
    }
    const size_t count = mxGetNumberOfElements(value);
    char *text = mxMalloc(count * NUMBER_LETTERS), *end = text;
    for (size_t k = 0; k < count; k++) {
        end += snprintf(end, NUMBER_LETTERS, "%s%.17g", k > 0 ? "," : "", mxGetPr(value)[k]);
    }
    return text;
}

static lissom_status read_options(call *self, lissom_stage stage)
{
    const mxArray *pairs = self->in[OPTIONS];
    const mwIndex count = mxIsCell(pairs) ? (mwIndex)mxGetNumberOfElements(pairs) : 0;

    TRY(lissom_options_create(&self->options, &self->error));
    TRY(lissom_progress_create(&self->progress, &self->error));
    lissom_progress_watch(self->progress, watch, NULL, WATCH_SECONDS);
    lissom_options_set_progress(self->options, self->progress);
    for (mwIndex k = 0; k + 1 < count; k += 2) {
        const char *name = text_or_null(mxGetCell(pairs, k));
        const char *value = value_as_text(mxGetCell(pairs, k + 1));
        if (name == NULL || value == NULL) {
            return refuse(self, name != NULL ? name : "options",
                          "takes text, numbers or a logical");
        }
        const lissom_option_info *info = NULL;
        for (size_t row = 0; (info = lissom_option_at(row)) != NULL; row++) {
            if (strcmp(info->name, name) == 0 && info->stage != stage &&
                info->stage != LISSOM_STAGE_BOTH) {
                return refuse(self, name,
                              stage == LISSOM_STAGE_FIT ? "is an option of the band, not the fit"
                                                        : "is an option of the fit, not the band");
            }
        }
        TRY(lissom_options_set(self->options, name, value, &self->error));
    }
    return read_plugin(self);
}

/* A field's values, or NULL if it is empty. */
static lissom_status read_column(call *self, const mxArray *data, const char *field, size_t count,
                                 const double **values)
{
    const mxArray *column = mxGetField(data, 0, field);
    *values = NULL;
    if (column == NULL || mxIsEmpty(column)) {
        return LISSOM_OK;
    }
    if (!is_numbers(column) || mxGetNumberOfElements(column) != count) {
        return refuse(self, field, "does not match the size of X");
    }
    *values = mxGetPr(column);
    return LISSOM_OK;
}

/* A field's cell of strings, followed by NULL up to `least`. */
static const char **read_texts(const mxArray *data, const char *field, size_t least, size_t *count)
{
    const mxArray *cell = mxGetField(data, 0, field);
    *count = cell != NULL && mxIsCell(cell) ? mxGetNumberOfElements(cell) : 0;
    const char **texts = mxCalloc(*count + least + 1, sizeof *texts);
    for (size_t k = 0; k < *count; k++) {
        const char *text = text_or_null(mxGetCell(cell, (mwIndex)k));
        texts[k] = text != NULL ? text : "";
    }
    return texts;
}

static lissom_status read_data(call *self, const mxArray *given, lissom_data **data)
{
    if (!mxIsStruct(given) || mxIsEmpty(given)) {
        return LISSOM_OK;
    }
    static const double no_rows[1];
    const mxArray *x = mxGetField(given, 0, "x");
    if (!is_numbers(x)) {
        return refuse(self, "X", "must be a real matrix");
    }
    lissom_error *error = &self->error;
    const size_t rows = mxGetM(x), inputs = mxGetN(x);
    const double *values = NULL;
    size_t count = 0;

    TRY(lissom_data_create(rows, inputs, data, error));
    const char **names = read_texts(given, "names", inputs, &count);
    TRY(read_column(self, given, "times", inputs, &values));
    for (size_t j = 0; j < inputs; j++) {
        TRY(lissom_data_set_input(*data, j, names[j], rows > 0 ? mxGetPr(x) + j * rows : no_rows, 1,
                                  error));
        if (values != NULL && values[j] > LISSOM_TIME_NONE && values[j] <= LISSOM_TIME_OF_DAY) {
            TRY(lissom_data_set_time(*data, j, (lissom_time)values[j], error));
        }
    }
    TRY(read_column(self, given, "y", rows, &values));
    if (values != NULL) {
        TRY(lissom_data_set_response(*data, text_or_null(mxGetField(given, 0, "response")), values,
                                     1, error));
    }
    TRY(read_column(self, given, "weights", rows, &values));
    if (values != NULL) {
        TRY(lissom_data_set_weights(*data, NULL, values, 1, error));
    }
    TRY(read_column(self, given, "groups", rows, &values));
    if (values != NULL) {
        const char **labels = read_texts(given, "labels", 0, &count);
        const char *name = text_or_null(mxGetField(given, 0, "by_name"));
        TRY(lissom_data_set_groups(*data, name, labels, count, values, 1, error));
    }
    return LISSOM_OK;
}

#endif
