/* From R's lists to the library's options and data. */
#ifndef LISSOM_R_ARGUMENTS_H
#define LISSOM_R_ARGUMENTS_H

#include "session.h"

/* A named list of strings, except that a user's smoother is a list of its `name` and `rows`. */
void set_options(session *self, SEXP options);

/* What view_of() in R/columns.R makes, or NULL. No values are copied. */
void view_columns(session *self, SEXP view, lissom_data **data);

#endif
