/* A picture of a model, drawn by gnuplot. */
#ifndef LISSOM_CLI_PLOT_PLOT_H
#define LISSOM_CLI_PLOT_PLOT_H

#include "arguments.h"
#include "dataset.h"
#include "plot/format.h"
#include "plot/gnuplot.h"

typedef struct plot_style plot_style;

/* Whether --style, if it is given, names a style that goes with the rest of the call. */
lissom_status plot_style_check(const arguments *call, lissom_error *error);

/* After that check: the style that the call names, or else the default for such a model. */
lissom_status plot_style_choose(const arguments *call, size_t inputs, bool additive, bool grouped,
                                const plot_style **style, lissom_error *error);

/* Draw the model, over the rows of `data` unless that is NULL. The caller frees `drawn->bytes`. */
lissom_status plot_draw(const plot_format *format, const plot_style *style,
                        const lissom_model *model, const dataset *data,
                        const lissom_options *options, picture *drawn, lissom_error *error);

#endif
