/* Fitting a table of any length. If it is spooled, each of the fit's questions is one walk over it.
 */
#ifndef LISSOM_CLI_STREAMING_H
#define LISSOM_CLI_STREAMING_H

#include "dataset.h"

/* The columns must have been chosen. */
lissom_status read_and_fit(dataset *data, const arguments *call, lissom_model **model,
                           lissom_error *error);

#endif
