/*
 * The gateway from Octave and MATLAB to the library:
 *
 *     [...] = lissom_mex(command, saved, plugin, options, data, at)
 *
 * `saved` is a model's JSON as uint8; `plugin` a path or {name, function}; `options` a cell of
 * names and values; `data` and `at` the structs of private/make_data.m. Any of them may be empty.
 * The host's errors do not return, so one is raised only when all else has been released.
 */
#include "mex.h"

#include <lissom/lissom.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COMMAND, SAVED, PLUGIN, OPTIONS, DATA, AT, ARGUMENTS };
enum { MOST_RESULTS = 3, KEPT_MODELS = 4, NUMBER_LETTERS = 26 };

static const double WATCH_SECONDS = 0.1;

/* What one call holds. Memory from mxMalloc and its kin is the host's to release. */
typedef struct call {
    const mxArray *const *in;
    mxArray *out[MOST_RESULTS];
    int wanted;
    lissom_error error;
    lissom_options *options;
    lissom_progress *progress;
    lissom_data *data, *at;
    lissom_model *model, *own_model;
    lissom_result *result;
    char *text;
} call;

#define TRY(expression)                                                                            \
    do {                                                                                           \
        const lissom_status tried = (expression);                                                  \
        if (tried != LISSOM_OK) {                                                                  \
            return tried;                                                                          \
        }                                                                                          \
    } while (0)

static lissom_status refuse(call *self, const char *subject, const char *cause)
{
    snprintf(self->error.message, sizeof self->error.message, "'%s' %s", subject, cause);
    return LISSOM_ERROR_USAGE;
}

/* The models last used, newest first, by their saved text: opening one would solve it again. */
static struct kept {
    char *text;
    size_t length;
    lissom_model *model;
} kept[KEPT_MODELS];

static void forget_models(void)
{
    for (struct kept *entry = kept; entry < kept + KEPT_MODELS; entry++) {
        free(entry->text);
        lissom_model_free(entry->model);
        *entry = (struct kept){0};
    }
}

static void bring_forward(size_t place)
{
    const struct kept entry = kept[place];
    memmove(kept + 1, kept, place * sizeof *kept);
    kept[0] = entry;
}

/* A plug-in's function lives no longer than the call, so its model is never kept. */
static void keep_model(call *self, const char *text, size_t length)
{
    char *copy = mxIsEmpty(self->in[PLUGIN]) ? malloc(length) : NULL;
    self->model = self->own_model;
    if (copy != NULL) {
        bring_forward(KEPT_MODELS - 1);
        free(kept[0].text);
        lissom_model_free(kept[0].model);
        kept[0] = (struct kept){memcpy(copy, text, length), length, self->own_model};
        self->own_model = NULL;
    }
}

static lissom_status open_model(call *self)
{
    if (!mxIsUint8(self->in[SAVED])) {
        return refuse(self, "model", "is not one that lissom or lissom_load made");
    }
    const size_t length = mxGetNumberOfElements(self->in[SAVED]);
    const char *text = length > 0 ? mxGetData(self->in[SAVED]) : "";
    for (size_t place = 0; place < KEPT_MODELS && kept[place].model != NULL; place++) {
        if (kept[place].length == length && memcmp(kept[place].text, text, length) == 0) {
            bring_forward(place);
            self->model = kept[0].model;
            return LISSOM_OK;
        }
    }
    TRY(lissom_model_load(text, length, self->options, &self->own_model, &self->error));
    keep_model(self, text, length);
    return LISSOM_OK;
}

/* The host would unwind through the library on Ctrl-C, so the signal is held until the end. */
static volatile sig_atomic_t interrupted;

/* Octave's own count of interrupts, which its window raises without a signal. MATLAB has none. */
extern volatile sig_atomic_t octave_interrupt_state __attribute__((weak));

static bool octave_is_interrupted(void)
{
    return &octave_interrupt_state != NULL && octave_interrupt_state > 0;
}

static void note_interrupt(int number)
{
    (void)number;
    interrupted = 1;
}

/* The bar goes past the host, so that neither evalc nor a diary keeps it. */
static void watch(lissom_progress *progress, void *context)
{
    (void)context;
    if (interrupted || octave_is_interrupted()) {
        lissom_progress_stop(progress);
    }
    fputs(lissom_progress_draw(progress, STDERR_FILENO), stderr);
}

static bool is_numbers(const mxArray *array)
{
    return array != NULL && mxIsDouble(array) && !mxIsComplex(array) && !mxIsSparse(array);
}

static const char *text_or_null(const mxArray *array)
{
    return array != NULL && mxIsChar(array) ? mxArrayToString(array) : NULL;
}

static mxArray *matrix_of(size_t rows, size_t columns, const double *values)
{
    mxArray *array = mxCreateDoubleMatrix((mwSize)rows, (mwSize)columns, mxREAL);
    if (rows * columns > 0) {
        memcpy(mxGetPr(array), values, rows * columns * sizeof *values);
    }
    return array;
}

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

static const struct command {
    const char *name;
    lissom_status (*run)(call *self);
    bool needs_model, needs_data;
} commands[] = {
    {"fit", fit, false, true},
    {"facts", facts, true, false},
    {"summary", summary, true, false},
    {"curve", curve, true, false},
    {"terms", terms, true, false},
    {"residuals", residuals, true, true},
    {"rows", rows, true, true},
    {"dual", dual, true, true},
    {"options", list_options, false, false},
};

static lissom_status run(call *self, const struct command *command)
{
    TRY(read_options(self, command->needs_model ? LISSOM_STAGE_BAND : LISSOM_STAGE_FIT));
    TRY(read_data(self, self->in[DATA], &self->data));
    TRY(read_data(self, self->in[AT], &self->at));
    if (command->needs_data && self->data == NULL) {
        return refuse(self, "X", "and 'y' are needed: a model from a file holds no rows");
    }
    if (command->needs_model) {
        TRY(open_model(self));
    }
    return command->run(self);
}

static lissom_status run_and_release(call *self, const struct command *command)
{
    struct sigaction hosts, own = {.sa_handler = note_interrupt};
    sigset_t interrupt, hosts_mask;
    sigemptyset(&own.sa_mask);
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigaction(SIGINT, &own, &hosts);
    /* Octave blocks it here and waits for it on another thread, where no handler would run. */
    pthread_sigmask(SIG_UNBLOCK, &interrupt, &hosts_mask);
    const lissom_status status = run(self, command);
    sigaction(SIGINT, &hosts, NULL);

    if (self->progress != NULL) {
        fputs(lissom_progress_erase(self->progress), stderr);
    }
    lissom_progress_free(self->progress);
    lissom_text_free(self->text);
    lissom_result_free(self->result);
    lissom_model_free(self->own_model);
    lissom_data_free(self->at);
    lissom_data_free(self->data);
    lissom_options_free(self->options);
    if (interrupted) {
        interrupted = 0;
        raise(SIGINT);
    }
    pthread_sigmask(SIG_SETMASK, &hosts_mask, NULL);
    return status;
}

void mexFunction(int nlhs, mxArray *plhs[], int nrhs, const mxArray *prhs[])
{
    static const char *const identifiers[] = {"",
                                              "lissom:usage",
                                              "lissom:data",
                                              "lissom:model",
                                              "lissom:numeric",
                                              "lissom:memory",
                                              "lissom:cancelled"};
    const char *name = nrhs == ARGUMENTS && nlhs <= MOST_RESULTS ? text_or_null(prhs[0]) : NULL;
    call self = {.in = prhs, .wanted = nlhs > 0 ? nlhs : 1};
    lissom_status status = refuse(&self, "lissom_mex", "is not for direct use; see help lissom");

    mexAtExit(forget_models);
    for (size_t k = 0; name != NULL && k < sizeof commands / sizeof commands[0]; k++) {
        if (strcmp(commands[k].name, name) == 0) {
            status = run_and_release(&self, &commands[k]);
        }
    }
    /* Octave stops at its next statement. An error could be caught, and the interrupt with it. */
    if (status != LISSOM_OK && !octave_is_interrupted()) {
        mexErrMsgIdAndTxt(identifiers[status], "%s", self.error.message);
    }
    for (int k = 0; k < self.wanted; k++) {
        plhs[k] = self.out[k] != NULL ? self.out[k] : matrix_of(0, 0, NULL);
    }
}
