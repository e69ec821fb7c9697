/* Which columns of a table play which part. */
#ifndef LISSOM_CLI_COLUMNS_H
#define LISSOM_CLI_COLUMNS_H

#include "arguments.h"

#include <lissom/groups.h>

#define NO_COLUMN ((size_t)-1)

typedef struct columns {
    size_t inputs;
    size_t input[LISSOM_MAX_INPUTS];
    size_t response, weights, truth, groups; /* each may be NO_COLUMN */
} columns;

/* Follow -x, -y, -w, --by and --truth, and fill in what they leave open. `file` is for messages. */
lissom_status columns_choose(columns *self, const table *source, const char *file,
                             const arguments *call, lissom_error *error);

/* Find a model's inputs, and its response if asked, by their names; its groups too, if the table
 * has them. */
lissom_status columns_match(columns *self, const table *source, const char *file,
                            const lissom_model *model, bool with_response, lissom_error *error);

#endif
