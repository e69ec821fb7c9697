/* A grouped model: a colour a group for a few, a panel each for more, and for many the curves
 * alone. */
#ifndef LISSOM_CLI_PLOT_GROUP_PANELS_H
#define LISSOM_CLI_PLOT_GROUP_PANELS_H

#include "dataset.h"
#include "plot/format.h"

#include <stdio.h>

/* `data` may be NULL. */
lissom_status group_panels_write(FILE *script, const plot_format *format, const lissom_model *model,
                                 const dataset *data, const lissom_options *options,
                                 lissom_error *error);

#endif
