/* The words of the call. Options that are not listed here go to the library's table. */
#ifndef LISSOM_CLI_ARGUMENTS_H
#define LISSOM_CLI_ARGUMENTS_H

#include "table/table.h"

#include <lissom/options.h>

typedef enum command { COMMAND_FIT, COMMAND_PREDICT, COMMAND_HELP, COMMAND_VERSION } command;

typedef enum argument {
    ARGUMENT_X,
    ARGUMENT_Y,
    ARGUMENT_W,
    ARGUMENT_BY,
    ARGUMENT_TRUTH,
    ARGUMENT_MEMORY,
    ARGUMENT_SKIP,
    ARGUMENT_HEADER,
    ARGUMENT_NA,
    ARGUMENT_DECIMAL,
    ARGUMENT_DATES,
    ARGUMENT_ENCODING,
    ARGUMENT_AT,
    ARGUMENT_CURVE,
    ARGUMENT_TERMS,
    ARGUMENT_RESIDUALS,
    ARGUMENT_PLOT,
    ARGUMENT_STYLE,
    ARGUMENT_SAVE,
    ARGUMENT_JSON,
    ARGUMENT_HELP,
    ARGUMENT_VERSION,
    ARGUMENT_COUNT
} argument;

/* The command's own options. A name of one letter takes one dash. */
extern const lissom_option_info command_options[ARGUMENT_COUNT];

typedef struct arguments {
    command command;
    const char *file;                  /* the table or the model */
    const char *value[ARGUMENT_COUNT]; /* NULL when not given */

    /* Of the library's options, those that bear on the command's. */
    const char *grid;
    bool has_slope, is_additive, has_time_unit;

    size_t memory; /* in bytes; 0 unless --memory is given */
    table_settings reading;
    lissom_options *options;
} arguments;

/* The strings point into `words`. Call arguments_free whatever the status. */
lissom_status arguments_parse(arguments *self, int count, char **words, lissom_error *error);
void arguments_free(arguments *self);

/* "-" or "--", as the option is typed. */
const char *option_dashes(const lissom_option_info *option);

#endif
