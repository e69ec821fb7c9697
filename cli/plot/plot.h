/* A picture of a model, drawn by gnuplot. */
#ifndef LISSOM_CLI_PLOT_PLOT_H
#define LISSOM_CLI_PLOT_PLOT_H

#include "dataset.h"
#include "plot/format.h"
#include "plot/gnuplot.h"

/* Draw the model, over the rows of `data` unless that is NULL. The caller frees `drawn->bytes`. */
lissom_status plot_draw(const plot_format *format, const lissom_model *model, const dataset *data,
                        const lissom_options *options, picture *drawn, lissom_error *error);

#endif
