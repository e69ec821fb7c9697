/* The table of options: their names, values and help, for every front end. */
#include "model/options.h"

#include "base/distribution.h"
#include "base/parallel.h"
#include "linalg/matrix.h"

#include <lissom/lissom.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct option option;

struct option {
    lissom_option_info info;
    lissom_status (*parse)(const option *self, const char *text, void *field, lissom_error *error);
    size_t offset;
    double low, high; /* a whole number may equal them; other numbers lie strictly between */
};

/* One of the words of the option's argument, in any letter case. */
static lissom_status parse_word(const option *self, const char *text, void *field,
                                lissom_error *error)
{
    lsm_word *word = field;
    for (const char *choice = self->info.argument; *choice != '\0';) {
        const size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncasecmp(text, choice, length) == 0) {
            snprintf(word->text, sizeof word->text, "%.*s", (int)length, choice);
            return LISSOM_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return lsm_fail(error, LISSOM_ERROR_USAGE, "option '%s': '%s' is not one of %s",
                    self->info.name, text, self->info.argument);
}

static lissom_status parse_text(const option *self, const char *text, void *field,
                                lissom_error *error)
{
    lsm_text *own = field;
    if (snprintf(own->text, sizeof own->text, "%s", text) >= (int)sizeof own->text) {
        return lsm_fail(error, LISSOM_ERROR_USAGE, "option '%s': the value is over %zu bytes long",
                        self->info.name, sizeof own->text - 1);
    }
    return LISSOM_OK;
}

static lissom_status parse_switch(const option *self, const char *text, void *field,
                                  lissom_error *error)
{
    bool *on = field;
    *on = strcasecmp(text, "true") == 0;
    return *on || strcasecmp(text, "false") == 0
               ? LISSOM_OK
               : lsm_fail(error, LISSOM_ERROR_USAGE, "option '%s': '%s' is not true or false",
                          self->info.name, text);
}

/* A smoother's name or a plug-in's path, either of which replaces the other. */
static lissom_status parse_smoother(const option *self, const char *text, void *field,
                                    lissom_error *error)
{
    lissom_options *options = (lissom_options *)((char *)field - self->offset);
    options->smoother = (lsm_word){0};
    options->plugin = (lsm_plugin_source){0};
    return lsm_plugin_is_path(text) ? lsm_plugin_from_path(&options->plugin, text, error)
                                    : parse_word(self, text, field, error);
}

static lissom_status read_number(const option *self, const char *text, size_t length,
                                 double *number, lissom_error *error)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || end + strspn(end, " ") != text + length || !isfinite(value)) {
        return lsm_fail(error, LISSOM_ERROR_USAGE, "option '%s': '%.*s' is not a number",
                        self->info.name, (int)length, text);
    }
    *number = value;
    return LISSOM_OK;
}

static lissom_status read_real(const option *self, const char *text, size_t length, double *number,
                               lissom_error *error)
{
    lissom_status status = read_number(self, text, length, number, error);
    if (status == LISSOM_OK && !(*number > self->low && *number < self->high)) {
        status = lsm_fail(error, LISSOM_ERROR_USAGE, "option '%s': %g must be %s %g",
                          self->info.name, *number, *number > self->low ? "below" : "above",
                          *number > self->low ? self->high : self->low);
    }
    return status;
}

static lissom_status parse_real(const option *self, const char *text, void *field,
                                lissom_error *error)
{
    return read_real(self, text, strlen(text), field, error);
}

static lissom_status parse_whole(const option *self, const char *text, void *field,
                                 lissom_error *error)
{
    double *number = field;
    lissom_status status = read_number(self, text, strlen(text), number, error);
    if (status == LISSOM_OK &&
        (*number != floor(*number) || *number < self->low || *number > self->high)) {
        status = lsm_fail(error, LISSOM_ERROR_USAGE,
                          "option '%s': %s must be a whole number from %.0f to %.0f",
                          self->info.name, text, self->low, self->high);
    }
    return status;
}

static lissom_status parse_list(const option *self, const char *text, void *field,
                                lissom_error *error)
{
    lissom_status status = LISSOM_OK;
    lsm_numbers *list = field;
    list->count = 0;
    do {
        const size_t length = strcspn(text, ",");
        if (list->count == LISSOM_MAX_INPUTS) {
            return lsm_fail(error, LISSOM_ERROR_USAGE, "option '%s': over %d values",
                            self->info.name, LISSOM_MAX_INPUTS);
        }
        LSM_TRY(read_real(self, text, length, &list->values[list->count++], error));
        text += length;
    } while (*text++ == ',');
out:
    return status;
}

#define FIELD(name) offsetof(lissom_options, name)
#define FIT LISSOM_STAGE_FIT
#define BAND LISSOM_STAGE_BAND

// clang-format off
static const option table[] = {
    {{"smoother", "auto|lssvm|nadaraya-watson|local-poly|priestley-chao",
      "What to fit. The default, auto, averages LS-SVM fits and finds the noise. A path, such as ./pspline.so, loads a plug-in; "
      "give it again to open a model saved with one.", FIT},
     parse_smoother, FIELD(smoother), 0, 0},
    {{"kernel", "gauss|gauss4|rbf|linear|matern32|matern52|epanechnikov|biweight|tricube",
      "The kernel; gauss by default. LS-SVM takes the first six, and the local smoothers the first "
      "two and the last three.", FIT},
     parse_word, FIELD(kernel), 0, 0},
    {{"additive", NULL,
      "Fit a sum of one function for each input, by LS-SVM with the gauss kernel.", FIT},
     parse_switch, FIELD(additive), 0, 0},
    {{"degree", "P",
      "The degree of local-poly; 1 by default.", FIT},
     parse_whole, FIELD(degree), 0, 5},
    {{"bandwidth", "H[,H...]",
      "Fix the bandwidths, each in its input's own units, or for dates in time-unit; one value "
      "serves every input. What is not fixed is tuned.", FIT},
     parse_list, FIELD(bandwidth), 0, 1e150},
    {{"gamma", "G",
      "Fix LS-SVM's regularisation: a larger gamma follows the data more closely.", FIT},
     parse_real, FIELD(gamma), 0, 1e150},
    {{"bandwidths", "each|shared",
      "Tune a bandwidth for each input (the default), or one multiple of each input's standard "
      "deviation.", FIT},
     parse_word, FIELD(bandwidths), 0, 0},
    {{"tune", "reml|loo|gcv|aicc|cv|robust-cv|block-cv|plugin",
      "The criterion to tune by: reml by default for LS-SVM, and aicc for the others. It is "
      "reported even if nothing is tuned.", FIT},
     parse_word, FIELD(tune), 0, 0},
    {{"folds", "V",
      "The folds of cv and robust-cv; 10 by default.", FIT},
     parse_whole, FIELD(folds), 2, 10000},
    {{"lag", "L",
      "block-cv leaves out L values of the first input on each side of a row; found from the "
      "residuals by default.", FIT},
     parse_whole, FIELD(lag), 0, 1e9},
    {{"loss", "mse|mae|huber",
      "The loss that cross-validation takes of each error; mse by default, and mae for "
      "robust-cv.", FIT},
     parse_word, FIELD(loss), 0, 0},
    {{"search", "auto|csa",
      "How the criterion is minimised: a scan and gradients (auto, the default), or coupled "
      "simulated annealing and a simplex.", FIT},
     parse_word, FIELD(search), 0, 0},
    {{"variance", "auto|constant|varying",
      "Whether the noise's variance changes with the inputs; by default (auto) the data decide.", FIT},
     parse_word, FIELD(variance), 0, 0},
    {{"correlation", "auto|none|serial",
      "Whether the errors of rows that are neighbours in the first input are correlated; by default "
      "(auto) the data decide, if there is one input.", FIT},
     parse_word, FIELD(correlation), 0, 0},
    {{"robust", "auto|none|huber|hampel|logistic|myriad",
      "Reweight the rows to resist outliers. The default is auto for the auto smoother, which "
      "reweights when it finds outliers, and none for the others.", FIT},
     parse_word, FIELD(robust), 0, 0},
    {{"robust-constant", "C",
      "Fix the constant of huber or myriad, in robust scales; it is tuned by default.", FIT},
     parse_real, FIELD(robust_constant), 0, 1e6},
    {{"interval", "simultaneous|pointwise|prediction|none",
      "A band that holds the whole curve at once (the default), each point on its own, or a new "
      "row.", BAND},
     parse_word, FIELD(interval), 0, 0},
    {{"level", "P",
      "The band's confidence level; 0.95 by default.", BAND},
     parse_real, FIELD(level), 0, 1},
    {{"bias", "auto|none|double-smooth|undersmooth",
      "The default, auto, allows for the bias of smoothing and widens away from the data; none "
      "gives the textbook band. The others are those of StatLSSVM and NPRLab.", BAND},
     parse_word, FIELD(bias), 0, 0},
    {{"tube-terms", "1|2|3",
      "For several inputs, measure this many terms of the tube formula, however many inputs there "
      "are. The band never narrows for it.", BAND},
     parse_whole, FIELD(tube_terms), 1, 3},
    {{"deriv", "0|1",
      "With 1, give the slope and its band in place of the curve.", BAND},
     parse_whole, FIELD(deriv), 0, 1},
    {{"along", "INPUT",
      "The input, by name or number, along which the slope is taken; the first by default.", BAND},
     parse_text, FIELD(along), 0, 0},
    {{"grid", "N",
      "Points of the grid along each input: 200 by default for one input, fewer for more.", BAND},
     parse_whole, FIELD(grid), 2, 1e7},
    {{"time-unit", "second|minute|hour|day|week|year",
      "For inputs that are dates or times, the unit of bandwidths and slopes; day by default. A "
      "year is 365.25 days.", LISSOM_STAGE_BOTH},
     parse_word, FIELD(time_unit), 0, 0},
    {{"seed", "N",
      "The seed of folds, annealing and simulated bands; 0 by default.", LISSOM_STAGE_BOTH},
     parse_whole, FIELD(seed), 0, 9007199254740992.0},
    {{"threads", "N",
      "How many threads to use; every core by default. Results do not depend on it.",
      LISSOM_STAGE_BOTH},
     parse_whole, FIELD(threads), 1, 256},
};
// clang-format on

static const lissom_options defaults = {.degree = -1, .lag = -1, .level = 0.95};

const lissom_option_info *lissom_option_at(size_t index)
{
    return index < sizeof table / sizeof table[0] ? &table[index].info : NULL;
}

lissom_status lissom_options_create(lissom_options **options, lissom_error *error)
{
    *options = malloc(sizeof **options);
    if (*options == NULL) {
        return lsm_fail_memory(error);
    }
    **options = defaults;
    return LISSOM_OK;
}

void lissom_options_free(lissom_options *options)
{
    free(options);
}

lissom_status lissom_options_set(lissom_options *options, const char *name, const char *value,
                                 lissom_error *error)
{
    for (const option *row = table; row < table + sizeof table / sizeof table[0]; row++) {
        if (strcmp(row->info.name, name) == 0) {
            lsm_call call = lsm_call_begin(options, error);
            lissom_options changed = *options;
            const lissom_status status =
                row->parse(row, value, (char *)&changed + row->offset, error);
            if (status == LISSOM_OK) {
                *options = changed;
            }
            return lsm_call_end(&call, status);
        }
    }
    return lsm_fail(error, LISSOM_ERROR_USAGE, "there is no option '%s'", name);
}

lissom_status lissom_options_set_plugin(lissom_options *options, const lissom_plugin *plugin,
                                        lissom_error *error)
{
    const lissom_status status = lsm_plugin_from_descriptor(&options->plugin, plugin, error);
    if (status == LISSOM_OK) {
        options->smoother = (lsm_word){0};
    }
    return status;
}

void lissom_options_set_progress(lissom_options *options, lissom_progress *progress)
{
    options->progress = progress;
}

bool lsm_word_is(const lsm_word *self, const char *text)
{
    return strcmp(self->text, text) == 0;
}

const char *lsm_word_or(const lsm_word *self, const char *otherwise)
{
    return self->text[0] != '\0' ? self->text : otherwise;
}

lsm_call lsm_call_begin(const lissom_options *options, lissom_error *error)
{
    options = options != NULL ? options : &defaults;
    lsm_call self = {
        .job = {options->threads > 0 ? (size_t)options->threads : lsm_parallel_cores(),
                options->progress, error},
        .options = options,
        .plain = newlocale(LC_ALL_MASK, "C", (locale_t)0),
    };
    self.callers = uselocale(self.plain);
    lsm_gsl_start();
    lsm_blas_hold();
    lsm_parallel_hold();
    return self;
}

lissom_status lsm_call_end(lsm_call *self, lissom_status status)
{
    if (lsm_job_check(&self->job) != LISSOM_OK) {
        status = LISSOM_ERROR_CANCELLED;
    }
    lsm_parallel_release();
    lsm_blas_release();
    uselocale(self->callers);
    if (self->plain != (locale_t)0) {
        freelocale(self->plain);
    }
    return status;
}

const char *lissom_version(void)
{
    return LISSOM_VERSION;
}
