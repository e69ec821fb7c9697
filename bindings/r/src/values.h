/* From what the library gives to R's lists. */
#ifndef LISSOM_R_VALUES_H
#define LISSOM_R_VALUES_H

#include "session.h"

/* A named list of columns, with NA for NaN. */
SEXP result_to_r(const lissom_result *result);

/* Objects and arrays become lists, except that an array of numbers or of strings is a vector. */
SEXP json_to_r(json_t *json);

/* The names and kinds of the model's columns, and its groups with the cause of each failure. */
SEXP outline_to_r(const lissom_model *model);

/* The columns of the table of options. */
SEXP option_table_to_r(void);

#endif
