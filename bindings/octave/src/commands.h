/* What the gateway can be asked, and the table of it. */
#ifndef LISSOM_MEX_COMMANDS_H
#define LISSOM_MEX_COMMANDS_H

#include "call.h"
#include "kept_models.h"
#include "whole_file.h"

/* What the .m files need to know of a model. */
static mxArray *facts_of(const lissom_model *model)
{
    const char *fields[] = {"names", "response", "times", "labels", "additive"};
    const mwSize inputs = (mwSize)lissom_model_inputs(model);
    const mwSize groups = (mwSize)lissom_model_groups(model);
    mxArray *facts = mxCreateStructMatrix(1, 1, sizeof fields / sizeof fields[0], fields);
    mxArray *names = mxCreateCellMatrix(1, inputs), *labels = mxCreateCellMatrix(groups, 1);
    mxArray *times = mxCreateDoubleMatrix(1, inputs, mxREAL);

    for (mwSize j = 0; j < inputs; j++) {
        mxSetCell(names, j, mxCreateString(lissom_model_input_name(model, (size_t)j)));
        mxGetPr(times)[j] = lissom_model_input_time(model, (size_t)j);
    }
    for (mwSize g = 0; g < groups; g++) {
        mxSetCell(labels, g, mxCreateString(lissom_model_group_label(model, (size_t)g)));
    }
    mxSetField(facts, 0, "names", names);
    mxSetField(facts, 0, "response", mxCreateString(lissom_model_response_name(model)));
    mxSetField(facts, 0, "times", times);
    mxSetField(facts, 0, "labels", labels);
    mxSetField(facts, 0, "additive", mxCreateLogicalScalar(lissom_model_is_additive(model) != 0));
    return facts;
}

/* [facts, saved] */
static lissom_status fit(call *self)
{
    TRY(lissom_fit(self->data, self->options, &self->own_model, &self->error));
    TRY(lissom_model_save(self->own_model, self->options, &self->text, &self->error));
    const size_t length = strlen(self->text);
    keep_model(self, self->text, length);
    self->out[0] = facts_of(self->model);
    self->out[1] = mxCreateNumericMatrix(1, (mwSize)length, mxUINT8_CLASS, mxREAL);
    memcpy(mxGetData(self->out[1]), self->text, length);
    return LISSOM_OK;
}

static lissom_status facts(call *self)
{
    self->out[0] = facts_of(self->model);
    return LISSOM_OK;
}

static lissom_status describe(call *self, lissom_format format, mxArray **text)
{
    lissom_text_free(self->text);
    self->text = NULL;
    TRY(lissom_model_summary(self->model, self->result, format, self->options, &self->text,
                             &self->error));
    *text = mxCreateString(self->text);
    return LISSOM_OK;
}

/* [json, text, caption], of the model and of the band that any options ask for */
static lissom_status summary(call *self)
{
    static const lissom_format formats[MOST_RESULTS] = {LISSOM_FORMAT_JSON, LISSOM_FORMAT_TEXT,
                                                        LISSOM_FORMAT_CAPTION};
    if (!mxIsEmpty(self->in[OPTIONS])) {
        TRY(lissom_model_curve(self->model, NULL, self->options, &self->result, &self->error));
    }
    for (int k = 0; k < self->wanted && k < MOST_RESULTS; k++) {
        TRY(describe(self, formats[k], &self->out[k]));
    }
    return LISSOM_OK;
}

/* [columns, names], both cells */
static lissom_status give_result(call *self)
{
    const size_t columns = lissom_result_columns(self->result);
    self->out[0] = mxCreateCellMatrix(1, (mwSize)columns);
    self->out[1] = mxCreateCellMatrix(1, (mwSize)columns);
    for (size_t j = 0; j < columns; j++) {
        mxSetCell(
            self->out[0], (mwIndex)j,
            matrix_of(lissom_result_rows(self->result), 1, lissom_result_values(self->result, j)));
        mxSetCell(self->out[1], (mwIndex)j, mxCreateString(lissom_result_name(self->result, j)));
    }
    return LISSOM_OK;
}

/* [columns, names, json] */
static lissom_status curve(call *self)
{
    TRY(lissom_model_curve(self->model, self->at, self->options, &self->result, &self->error));
    TRY(give_result(self));
    return self->wanted > 2 ? describe(self, LISSOM_FORMAT_JSON, &self->out[2]) : LISSOM_OK;
}

static lissom_status terms(call *self)
{
    TRY(lissom_model_terms(self->model, self->at, self->options, &self->result, &self->error));
    return give_result(self);
}

static lissom_status residuals(call *self)
{
    TRY(lissom_model_residuals(self->model, self->data, self->options, &self->result,
                               &self->error));
    return give_result(self);
}

static mwSize rows_in(const mxArray *data)
{
    return (mwSize)mxGetM(mxGetField(data, 0, "x"));
}

/* A column for each point. */
static lissom_status rows(call *self)
{
    self->out[0] = mxCreateDoubleMatrix(rows_in(self->in[DATA]),
                                        rows_in(self->in[self->at != NULL ? AT : DATA]), mxREAL);
    return lissom_model_rows(self->model, self->data, self->at, self->options,
                             mxGetPr(self->out[0]), &self->error);
}

/* [alpha, b] */
static lissom_status dual(call *self)
{
    self->out[0] = mxCreateDoubleMatrix(rows_in(self->in[DATA]), 1, mxREAL);
    self->out[1] = mxCreateDoubleScalar(0);
    return lissom_model_dual(self->model, self->data, self->options, mxGetPr(self->out[0]),
                             mxGetPr(self->out[1]), &self->error);
}

/* A cell with a column for each option: its name, argument, stage and help. */
static lissom_status list_options(call *self)
{
    static const char *const stages[] = {"fit", "band", "both"};
    enum { FACTS = 4 };
    size_t count = 0;
    while (lissom_option_at(count) != NULL) {
        count++;
    }
    self->out[0] = mxCreateCellMatrix(FACTS, (mwSize)count);
    for (size_t k = 0; k < FACTS * count; k++) {
        const lissom_option_info *info = lissom_option_at(k / FACTS);
        const char *texts[FACTS] = {info->name, info->argument != NULL ? info->argument : "",
                                    stages[info->stage], info->help};
        mxSetCell(self->out[0], (mwIndex)k, mxCreateString(texts[k % FACTS]));
    }
    return LISSOM_OK;
}

/* [cause], which is empty unless the writing failed. The path stands in place of the data. */
static lissom_status write_file(call *self)
{
    const char *path = text_or_null(self->in[DATA]);
    if (path == NULL || !mxIsUint8(self->in[SAVED])) {
        return refuse(self, "lissom_save", "takes a model and a path");
    }
    const int cause =
        write_whole_file(path, mxGetData(self->in[SAVED]), mxGetNumberOfElements(self->in[SAVED]));
    self->out[0] = mxCreateString(cause != 0 ? strerror(cause) : "");
    return LISSOM_OK;
}

static const struct command {
    const char *name;
    lissom_status (*run)(call *self);
    bool needs_model, needs_data;
} commands[] = {
    {"fit", fit, false, true},           {"facts", facts, true, false},
    {"summary", summary, true, false},   {"curve", curve, true, false},
    {"terms", terms, true, false},       {"residuals", residuals, true, true},
    {"rows", rows, true, true},          {"dual", dual, true, true},
    {"write", write_file, false, false}, {"options", list_options, false, false},
};

#endif
