/* A picture of a model, drawn by gnuplot. */
#ifndef LISSOM_CLI_PLOT_PLOT_H
#define LISSOM_CLI_PLOT_PLOT_H

#include "arguments.h"
#include "dataset.h"
#include "plot/format.h"
#include "plot/gnuplot.h"

typedef struct plot_style plot_style;

/* All zeros when no plot is wanted. It must not move once it has started. */
typedef struct plotter {
    const plot_format *format;
    const plot_style *style;
    gnuplot running;
} plotter;

/* Whether --style, if it is given, names a style that goes with the rest of the call. */
lissom_status plot_style_check(const arguments *call, lissom_error *error);

/* After that check: the style that the call names, or else the default for such a model. */
lissom_status plot_style_choose(const arguments *call, size_t inputs, bool additive, bool grouped,
                                const plot_style **style, lissom_error *error);

/* Get ready to draw, in the background. Any failure waits for plot_draw. */
void plot_start(plotter *self, const plot_format *format, size_t threads);
void plot_stop(plotter *self);

/* Draw the model, over the rows of `data` unless that is NULL. The caller frees `drawn->bytes`. */
lissom_status plot_draw(plotter *self, const lissom_model *model, const dataset *data,
                        const lissom_options *options, picture *drawn, lissom_error *error);

#endif
