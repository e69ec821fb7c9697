/* gnuplot's SVG, painted as a PNG. */
#ifndef LISSOM_CLI_PLOT_PNG_SVG_H
#define LISSOM_CLI_PLOT_PNG_SVG_H

#include <stdbool.h>
#include <stdio.h>

/*
 * A gnuplot_reader. It gives up if a library is missing,
 * and at any element or attribute that it does not know.
 */
bool svg_to_png(int drawing, size_t threads, FILE *png);

#endif
