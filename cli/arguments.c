/* getopt_long is no use here: it takes abbreviations, which each new option could break. */
#include "arguments.h"

#include "bar.h"
#include "failure.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const lissom_option_info command_options[ARGUMENT_COUNT] = {
    [ARGUMENT_X] = {"x", "A[,B...]",
                    "The inputs, by name or by number from 1. Default: every other column of "
                    "numbers.",
                    LISSOM_STAGE_FIT},
    [ARGUMENT_Y] = {"y", "COLUMN",
                    "The response. A table with just two columns of numbers needs neither -x nor "
                    "-y: the second is the response.",
                    LISSOM_STAGE_FIT},
    [ARGUMENT_W] = {"w", "COLUMN", "Precision weights: a row's noise variance is sigma^2 / w.",
                    LISSOM_STAGE_FIT},
    [ARGUMENT_BY] =
        {"by", "COLUMN",
         "One fit for each group. A group that fails is named, and the others are still written.",
         LISSOM_STAGE_FIT},
    [ARGUMENT_TRUTH] = {"truth", "COLUMN", "The true curve, to draw beside the fit.",
                        LISSOM_STAGE_FIT},
    [ARGUMENT_MEMORY] = {"memory", "MB",
                         "Hold at most this much of the table's values in memory, and stream the "
                         "rest from a temporary file. Default: 100.",
                         LISSOM_STAGE_FIT},
    [ARGUMENT_SKIP] = {"skip", "N", "Pass over N lines above the table.", LISSOM_STAGE_BOTH},
    [ARGUMENT_HEADER] =
        {"header", "yes|no",
         "Whether the first line names the columns, where it holds numbers such as years.",
         LISSOM_STAGE_BOTH},
    [ARGUMENT_NA] = {"na", "TEXT", "One more spelling of a missing value, such as -99.99.",
                     LISSOM_STAGE_BOTH},
    [ARGUMENT_DECIMAL] = {"decimal", "point|comma",
                          "The decimal mark, where the numbers cannot tell.", LISSOM_STAGE_BOTH},
    [ARGUMENT_DATES] = {"dates", "dmy|mdy|ymd",
                        "The order of day, month and year, where the dates cannot tell.",
                        LISSOM_STAGE_BOTH},
    [ARGUMENT_ENCODING] = {"encoding", "NAME", "The table's text encoding, such as windows-1252.",
                           LISSOM_STAGE_BOTH},
    [ARGUMENT_AT] = {"at", "FILE",
                     "Evaluate at the rows of this table, whose columns are matched by name. With "
                     "no output option, the curve goes to standard output.",
                     LISSOM_STAGE_BAND},
    [ARGUMENT_CURVE] = {"curve", "FILE",
                        "Write the curve and its band as CSV. With -, it takes standard output and "
                        "the summary moves to standard error.",
                        LISSOM_STAGE_BAND},
    [ARGUMENT_TERMS] = {"terms", "FILE",
                        "Write each centred term of an additive model, with its band, as CSV.",
                        LISSOM_STAGE_BAND},
    [ARGUMENT_RESIDUALS] = {"residuals", "FILE",
                            "Write each row's fit, residual and final weight as CSV. For predict, "
                            "the rows are those of --at.",
                            LISSOM_STAGE_BAND},
    [ARGUMENT_PLOT] = {"plot", "FILE",
                       "Draw to a .png, .svg or .pdf file, or with - in the terminal. Needs "
                       "gnuplot.",
                       LISSOM_STAGE_BAND},
    [ARGUMENT_STYLE] =
        {"style", "contour|surface|slices",
         "How two inputs are drawn; contour by default. More inputs are drawn as slices.",
         LISSOM_STAGE_BAND},
    [ARGUMENT_SAVE] = {"save", "FILE", "Save the model as JSON, for predict.", LISSOM_STAGE_BAND},
    [ARGUMENT_JSON] = {"json", NULL, "Print the summary as JSON in place of text.",
                       LISSOM_STAGE_BAND},
    [ARGUMENT_HELP] = {"help", NULL, "Print this help.", LISSOM_STAGE_BOTH},
    [ARGUMENT_VERSION] = {"version", NULL, "Print the version.", LISSOM_STAGE_BOTH},
};

const char *option_dashes(const lissom_option_info *option)
{
    return option->name[1] == '\0' ? "-" : "--";
}

/* Whether `word` is this option; if so, `attached` is the value in "--name=value" or "-xvalue". */
static bool spells(const char *word, const lissom_option_info *option, const char **attached)
{
    const size_t dashes = strspn(word, "-");
    const size_t length = strlen(option->name);
    if (dashes != strlen(option_dashes(option)) ||
        strncmp(word + dashes, option->name, length) != 0) {
        return false;
    }
    const char *rest = word + dashes + length;
    if (dashes == 2 && *rest != '\0' && *rest != '=') {
        return false;
    }
    *attached = *rest == '\0' ? NULL : rest + (*rest == '=');
    return true;
}

/* `own` is the option's place in command_options, or ARGUMENT_COUNT for one of the library's. */
static const lissom_option_info *find_option(const char *word, size_t *own, const char **attached)
{
    for (*own = 0; *own < ARGUMENT_COUNT; ++*own) {
        if (spells(word, &command_options[*own], attached)) {
            return &command_options[*own];
        }
    }
    const lissom_option_info *option = lissom_option_at(0);
    for (size_t next = 1; option && !spells(word, option, attached); next++) {
        option = lissom_option_at(next);
    }
    return option;
}

/* "-99.99" and "-" can be values; "--json" after "--curve" means that one was forgotten. */
static bool is_long_option(const char *word)
{
    return strncmp(word, "--", 2) == 0 && isalpha((unsigned char)word[2]);
}

static bool parse_count(const char *text, size_t *count)
{
    char *end = NULL;
    errno = 0;
    *count = strtoul(text, &end, 10);
    return isdigit((unsigned char)text[0]) && *end == '\0' && errno == 0;
}

/* Take the option at words[*at], and move `at` on if its value is the next word. */
static lissom_status take_option(arguments *self, int count, char **words, int *at,
                                 lissom_error *error)
{
    const char *word = words[*at];
    const char *value = NULL;
    size_t own = 0;
    const lissom_option_info *option = find_option(word, &own, &value);
    if (!option) {
        return FAIL(error, LISSOM_ERROR_USAGE, "unknown option '%.*s'", (int)strcspn(word, "="),
                    word);
    }
    const char *dashes = option_dashes(option);
    /* A saved model needs its plug-in named again; the library refuses any other smoother. */
    if (self->command == COMMAND_PREDICT && option->stage == LISSOM_STAGE_FIT &&
        strcmp(option->name, "smoother") != 0) {
        return FAIL(error, LISSOM_ERROR_USAGE,
                    "%s%s belongs to 'lissom fit'; 'predict' takes the band and output options",
                    dashes, option->name);
    }
    if (option->argument && !value) {
        if (*at + 1 == count || is_long_option(words[*at + 1])) {
            return FAIL(error, LISSOM_ERROR_USAGE, "%s needs a value: %s %s", word, word,
                        option->argument);
        }
        value = words[++*at];
    }
    if (own == ARGUMENT_COUNT) {
        if (value && strcmp(option->name, "threads") == 0 &&
            !parse_count(value, &self->reading.threads)) {
            self->reading.threads = 0; /* The library judges the value. */
        }
        self->grid = strcmp(option->name, "grid") == 0 ? value : self->grid;
        if (value && strcmp(option->name, "deriv") == 0) {
            self->has_slope = strtod(value, NULL) > 0;
        }
        self->has_time_unit = self->has_time_unit || strcmp(option->name, "time-unit") == 0;
        if (strcmp(option->name, "additive") == 0) {
            self->is_additive = !value || strcasecmp(value, "true") == 0;
        }
        return lissom_options_set(self->options, option->name, value ? value : "true", error);
    }
    if (value && !option->argument) {
        return FAIL(error, LISSOM_ERROR_USAGE, "%s%s takes no value", dashes, option->name);
    }
    if (value && self->value[own]) {
        return FAIL(error, LISSOM_ERROR_USAGE, "%s%s is given twice; it takes one %s", dashes,
                    option->name, option->argument);
    }
    self->value[own] = value ? value : "true";
    return LISSOM_OK;
}

static lissom_status take_command(arguments *self, const char *word, lissom_error *error)
{
    if (strcmp(word, "fit") == 0) {
        self->command = COMMAND_FIT;
    } else if (strcmp(word, "predict") == 0) {
        self->command = COMMAND_PREDICT;
    } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 ||
               strcmp(word, "help") == 0) {
        self->command = COMMAND_HELP;
    } else if (strcmp(word, "--version") == 0) {
        self->command = COMMAND_VERSION;
    } else {
        return FAIL(error, LISSOM_ERROR_USAGE,
                    "unknown command '%s'; use 'lissom fit FILE' or 'lissom predict MODEL'", word);
    }
    return LISSOM_OK;
}

/* The rules that join several options, once all are known. */
static lissom_status reconcile(arguments *self, lissom_error *error)
{
    const char *const *value = self->value;
    const bool predicting = self->command == COMMAND_PREDICT;
    if (!self->file) {
        return FAIL(error, LISSOM_ERROR_USAGE, "%s",
                    predicting ? "'predict' needs a model: lissom predict MODEL"
                               : "'fit' needs a table: lissom fit FILE");
    }
    if (value[ARGUMENT_AT] && strcmp(value[ARGUMENT_AT], "-") == 0 &&
        strcmp(self->file, "-") == 0) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--at -: standard input can be read only once");
    }
    if (value[ARGUMENT_AT] && self->grid) {
        return FAIL(error, LISSOM_ERROR_USAGE,
                    "--grid and --at both say where to evaluate; give one of them");
    }
    if (value[ARGUMENT_TRUTH] && self->has_slope) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--truth is not drawn with a slope (--deriv 1)");
    }
    if (predicting && self->has_time_unit && !self->has_slope) {
        return FAIL(error, LISSOM_ERROR_USAGE, "with 'predict', --time-unit needs --deriv 1");
    }
    const argument need_a_table[] = {ARGUMENT_SKIP,     ARGUMENT_HEADER, ARGUMENT_NA,
                                     ARGUMENT_DECIMAL,  ARGUMENT_DATES,  ARGUMENT_ENCODING,
                                     ARGUMENT_RESIDUALS};
    for (size_t i = 0; i < sizeof need_a_table / sizeof *need_a_table; i++) {
        if (predicting && value[need_a_table[i]] && !value[ARGUMENT_AT]) {
            return FAIL(error, LISSOM_ERROR_USAGE, "with 'predict', --%s needs --at FILE",
                        command_options[need_a_table[i]].name);
        }
    }
    return LISSOM_OK;
}

static lissom_status settle_reading(arguments *self, lissom_error *error)
{
    const char *const *value = self->value;
    const char *decimal = value[ARGUMENT_DECIMAL];
    if (decimal && strcmp(decimal, "point") != 0 && strcmp(decimal, "comma") != 0) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--decimal is point or comma, not '%s'", decimal);
    }
    if (decimal) {
        self->reading.decimal = strcmp(decimal, "point") == 0 ? '.' : ',';
    }
    const char *header = value[ARGUMENT_HEADER];
    if (header && strcmp(header, "yes") != 0 && strcmp(header, "no") != 0) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--header is yes or no, not '%s'", header);
    }
    if (header) {
        self->reading.header = strcmp(header, "yes") == 0 ? HEADER_YES : HEADER_NO;
    }
    static const char *const orders[] = {[DATES_DMY] = "dmy", "mdy", "ymd"};
    for (date_order order = DATES_DMY; value[ARGUMENT_DATES] && order <= DATES_YMD; order++) {
        if (strcasecmp(value[ARGUMENT_DATES], orders[order]) == 0) {
            self->reading.dates = order;
        }
    }
    if (value[ARGUMENT_DATES] && self->reading.dates == DATES_UNSTATED) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--dates is dmy, mdy or ymd, not '%s'",
                    value[ARGUMENT_DATES]);
    }
    self->reading.progress = bar_progress();
    lissom_options_set_progress(self->options, self->reading.progress);
    self->reading.missing = value[ARGUMENT_NA];
    self->reading.encoding = value[ARGUMENT_ENCODING];
    const char *memory = value[ARGUMENT_MEMORY];
    if (memory && (!parse_count(memory, &self->memory) || self->memory == 0 ||
                   __builtin_mul_overflow(self->memory, 1000000, &self->memory))) {
        return FAIL(error, LISSOM_ERROR_USAGE,
                    "--memory needs a whole number of megabytes above 0, not '%s'", memory);
    }
    self->reading.has_skip = value[ARGUMENT_SKIP] != NULL;
    if (value[ARGUMENT_SKIP] && !parse_count(value[ARGUMENT_SKIP], &self->reading.skip)) {
        return FAIL(error, LISSOM_ERROR_USAGE, "--skip needs a number of lines, not '%s'",
                    value[ARGUMENT_SKIP]);
    }
    return LISSOM_OK;
}

lissom_status arguments_parse(arguments *self, int count, char **words, lissom_error *error)
{
    *self = (arguments){0};
    if (count < 2) {
        return FAIL(error, LISSOM_ERROR_USAGE,
                    "no command; use 'lissom fit FILE' or 'lissom predict MODEL'");
    }
    lissom_status status = take_command(self, words[1], error);
    if (status || self->command == COMMAND_HELP || self->command == COMMAND_VERSION) {
        return status;
    }
    status = lissom_options_create(&self->options, error);
    bool options_ended = false;
    for (int at = 2; at < count && !status; at++) {
        const char *word = words[at];
        if (options_ended || word[0] != '-' || word[1] == '\0') {
            if (self->file) {
                return FAIL(error, LISSOM_ERROR_USAGE,
                            "one file is expected, but '%s' follows '%s'", word, self->file);
            }
            self->file = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            status = take_option(self, count, words, &at, error);
        }
        if (self->value[ARGUMENT_HELP] || self->value[ARGUMENT_VERSION]) {
            self->command = self->value[ARGUMENT_HELP] ? COMMAND_HELP : COMMAND_VERSION;
            return status;
        }
    }
    if (!status) {
        status = reconcile(self, error);
    }
    return status ? status : settle_reading(self, error);
}

void arguments_free(arguments *self)
{
    lissom_options_free(self->options);
}
